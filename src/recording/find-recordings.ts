import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { InputError } from '../support/errors.js';
import { unreadable } from '../support/files.js';
import { recordingsIn, TRIAL_NAME } from './folder.js';
import { type OpenFile, openFile } from './open-file.js';
import { BEGINNING, RecordingReader } from './reader.js';

/** A recording by itself, or those in a folder from the oldest, and then those of trials by their seeds. */
export async function findRecordings(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const found = await Promise.all([recordingsIn(path), recordingsIn(path, TRIAL_NAME)]).catch(
    (error: unknown) => Promise.reject(unreadable(path, error)),
  );
  const filled: string[] = [];
  for (const file of found.flat()) if (!(await isEmpty(file))) filled.push(file);
  if (filled.length > 0) return filled;
  throw new InputError(
    `${path}: it is a folder, with no recording that is named by its start or its seed. Name a file.`,
  );
}

/** A sentence that says that this file is one part of a run, if it is. Only its successor can tell that of the first. */
export async function describePart({ path, part, timeline }: OpenFile): Promise<string | undefined> {
  const names = await recordingsIn(dirname(path)).catch(() => []);
  const following = names.find((_, at) => basename(names[at - 1] ?? '') === basename(path));
  const next = following === undefined ? undefined : await openFile(following).catch(() => undefined);
  await next?.file.close();
  // The files of one run tie arena time to UTC alike, but for the rounding to milliseconds.
  const goesOn = next?.part === part + 1 && Math.abs(+next.timeline.toUtc(0) - +timeline.toUtc(0)) <= 2;
  if (goesOn) return `This is part ${part} of a longer run, which goes on in ${basename(next.path)}.`;
  return part > 1 ? `This is part ${part} of a longer run. What came before is in earlier files.` : undefined;
}

/** A daemon that was killed just as it began a file, or whose disk was full, leaves one without a moment. */
async function isEmpty(path: string): Promise<boolean> {
  const opened = await openFile(path).catch(() => undefined);
  if (!opened) return (await stat(path).catch(() => undefined))?.size === 0;
  try {
    return !opened.complete && (await new RecordingReader(opened).samples(BEGINNING).next()).done === true;
  } catch {
    // Damage is reported by whoever reads it.
    return false;
  } finally {
    await opened.file.close();
  }
}
