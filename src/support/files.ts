import { readFileSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { codeOf, InputError, messageOf } from './errors.js';

export const MEGABYTE = 2 ** 20;

/** The path of something that ships with the package, such as `worlds`. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

/** Reads a user's file, or refuses it by its size before any of it is in memory. */
export function readBytes(path: string, mostBytes: number): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is a folder or a device. Name a regular file');
    if (stats.size > mostBytes) {
      throw new Error(`it has ${stats.size} bytes, and the limit is ${mostBytes / MEGABYTE} MB`);
    }
    return readFileSync(path);
  } catch (error) {
    const reason = codeOf(error) === 'ENOENT' ? 'there is no such file. Check the path' : messageOf(error);
    throw new InputError(`${path}: cannot be read: ${reason}.`);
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
