import { existsSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, Failure, InputError, messageOf } from './errors.js';

export const MEGABYTE = 2 ** 20;
const NOT_A_FILE = 'it is a folder or a device. Name a regular file';

/** The path of something that ships with the package, such as `worlds`. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

/** The first of these paths that names a file. A folder of the same name does not hide it. */
export function firstFile(candidates: string[]): string | undefined {
  return candidates.find((path) => existsSync(path) && statSync(path).isFile());
}

/** The size of a user's file. A pipe or a device is refused, since opening one can wait for ever. */
export function sizeOfFile(path: string): number {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(NOT_A_FILE);
  return stats.size;
}

export function unreadable(path: string, cause: unknown): InputError {
  const reason = codeOf(cause) === 'ENOENT' ? 'there is no such file. Check the path' : messageOf(cause);
  return new InputError(`${path}: cannot be read: ${reason}.`);
}

/** Reads a user's file, or refuses it by its size before any of it is in memory. */
export function readBytes(path: string, mostBytes: number): Buffer {
  try {
    const size = sizeOfFile(path);
    if (size > mostBytes)
      throw new Error(`it has ${size} bytes, and the limit is ${mostBytes / MEGABYTE} MB`);
    return readFileSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function readText(path: string, mostBytes: number): string {
  const bytes = readBytes(path, mostBytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${path}: this is not UTF-8 text. Save it again with the encoding UTF-8.`);
  }
}

/** Whatever happens meanwhile, the file holds either all of its old text or all of the new. */
export function writeAtomically(path: string, text: string): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const draft = join(dirname(target), `.robobridge-${process.pid}.tmp`);
  try {
    const old = exists ? statSync(target) : undefined;
    if (old && !old.isFile()) throw new Error(NOT_A_FILE);
    writeFileSync(draft, text, { flush: true, mode: old?.mode });
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    const reason =
      codeOf(error) === 'ENOENT' ? 'its folder does not exist. Check the path' : messageOf(error);
    throw new Failure(`${path}: cannot be written: ${reason}.`);
  }
}
