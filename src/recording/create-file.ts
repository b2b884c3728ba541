import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { codeOf, InputError, messageOf } from '../support/errors.js';

export interface NewFile {
  readonly path: string;
  readonly file: FileHandle;
  /** Scratch space on the same disk. It has no name, so it goes when the process does. */
  readonly spool: FileHandle;
}

const OTHER_FOLDER = 'Choose another folder; the service may write only in /var/lib/robobridge';
const FAULTS: Record<string, readonly [reason: string, cure: string]> = {
  EEXIST: ['it exists already, and a recording is never overwritten', 'Choose another name, or a folder'],
  ENOENT: ['its folder does not exist', 'Make the folder first'],
  ENOTDIR: ['a part of that path is a file', 'Choose another folder'],
  EACCES: ['this user may not write there', OTHER_FOLDER],
  EROFS: ['that place is read-only', OTHER_FOLDER],
  ENOSPC: ['the disk is full', 'Make room, or choose another disk'],
  EDQUOT: ['the disk quota is used up', 'Make room, or choose another disk'],
};

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '');

export function reasonOf(error: unknown): string {
  return FAULTS[codeOf(error) ?? '']?.[0] ?? messageOf(error);
}

export function cannotRecord(target: string, error: unknown): InputError {
  const fault = FAULTS[codeOf(error) ?? '']?.join('. ') ?? messageOf(error);
  return new InputError(`${target}: cannot record there: ${fault}.`);
}

export async function createFile(path: string): Promise<NewFile> {
  const file = await open(path, 'ax');
  try {
    const spoolPath = join(dirname(path), `.robobridge-${randomUUID()}`);
    const spool = await open(spoolPath, 'ax+');
    await unlink(spoolPath);
    return { path, file, spool };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Tries run.mcap, run_2.mcap, run_3.mcap and so on, from the number `first`. */
export async function createNumberedFile(path: string, first = 1): Promise<NewFile & { number: number }> {
  const extension = extname(path);
  const stem = path.slice(0, path.length - extension.length);
  for (let number = first; ; number++) {
    try {
      return { ...(await createFile(number > 1 ? `${stem}_${number}${extension}` : path)), number };
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}
