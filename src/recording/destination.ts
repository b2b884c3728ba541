import { type Stats, statSync } from 'node:fs';
import { extname } from 'node:path';
import { InputError } from '../support/errors.js';

export interface StorageOptions {
  /** Bytes that a folder's recordings may take together. Without it, none is ever deleted. */
  readonly limit?: number;
  /** Seconds of arena time in each of a folder's files. */
  readonly rotate?: number;
  /** Nobody may be there to help. So a name that is taken gets a number, and a full disk ends only the recording. */
  readonly unattended?: boolean;
}

export interface Destination {
  readonly kind: 'file' | 'folder';
  readonly path: string;
  /** Why this is not the path that was asked for. */
  readonly warning?: string;
}

/** What a target stands for: a name without an extension is a folder. It changes nothing on the disk. */
export function destinationOf(target: string, { limit, rotate }: StorageOptions): Destination {
  const path = target.replace(/(?<=.)\/+$/, '');
  const found = statsOf(path);
  const meansFolder = path !== target || extname(path) === '';
  if (found?.isDirectory() || (meansFolder && !found)) return { kind: 'folder', path };
  // Release 0.1.0 took such a name for a file's, and that file is somebody's recording.
  if (meansFolder && found?.isFile()) {
    const warning = `${path} is a file, and stays as it is. Until it is moved away, recordings go into ${path}.d.`;
    return { kind: 'folder', path: `${path}.d`, warning };
  }
  if (limit === undefined && rotate === undefined) return { kind: 'file', path };
  throw new InputError(
    `record-${limit === undefined ? 'rotate' : 'limit'} is for a folder of recordings, but ${target} is one ` +
      'file. Name a folder, such as runs.',
  );
}

/** Whatever keeps a path from being looked at is reported when the file is made. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
