import { randomUUID } from 'node:crypto';
import { type FileHandle, mkdir, open, stat, unlink } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { codeOf, InputError, messageOf } from '../support/errors.js';

export interface NewFile {
  readonly path: string;
  readonly file: FileHandle;
  /** Scratch space on the same disk. It has no name, so it goes when the process does. */
  readonly spool: FileHandle;
}

const REASONS: Record<string, string> = {
  EEXIST: 'it exists already, and a recording is never overwritten. Choose another name, or a folder',
  ENOENT: 'its folder does not exist. Make the folder first',
  EACCES: 'this user may not write there. Choose another folder',
  EROFS: 'that place is read-only. Choose another folder',
  ENOSPC: 'the disk is full. Make room, or choose another disk',
};

/** `target` is a new file, or a folder in which the file is named by `start`. */
export async function createFile(target: string, start: Date): Promise<NewFile> {
  let created: Omit<NewFile, 'spool'> | undefined;
  try {
    if (target.endsWith('/') || target.endsWith(sep)) await mkdir(target, { recursive: true });
    const isFolder = (await stat(target).catch(() => undefined))?.isDirectory();
    created = isFolder ? await createIn(target, start) : { path: target, file: await open(target, 'ax') };
    const spoolPath = join(dirname(created.path), `.robobridge-${randomUUID()}`);
    const spool = await open(spoolPath, 'ax+');
    await unlink(spoolPath);
    return { ...created, spool };
  } catch (error) {
    await created?.file.close();
    throw new InputError(
      `${target}: cannot record there: ${REASONS[codeOf(error) ?? ''] ?? messageOf(error)}.`,
    );
  }
}

async function createIn(folder: string, start: Date): Promise<Omit<NewFile, 'spool'>> {
  // Memory sticks and Windows take no colon in a name.
  const stamp = start.toISOString().replace(/\.\d+/, '').replaceAll(':', '-');
  for (let attempt = 1; ; attempt++) {
    const path = join(folder, `${stamp}${attempt > 1 ? `_${attempt}` : ''}.mcap`);
    try {
      return { path, file: await open(path, 'ax') };
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}
