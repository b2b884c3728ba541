import { InputError } from '../support/errors.js';
import { MEGABYTE } from '../support/files.js';
import type { Log } from '../support/log.js';
import { BEGINNING, type Mark, type Place, type RecordingReader, type Sample } from './reader.js';

/** A seek reads about this much at most. */
const CHECKPOINT_SPACING = 2 * MEGABYTE;
const MOST_MARKS = 1000;

export interface Checkpoint {
  /** Of the first sample after the place. */
  readonly time: number;
  readonly place: Place;
}

export interface Survey {
  readonly first: Sample;
  readonly end: number;
  readonly marks: readonly Mark[];
  readonly checkpoints: readonly Checkpoint[];
}

/** Reads a recording through once, to learn how far it can be played and where a seek can start. */
export async function survey(reader: RecordingReader, log: Log): Promise<Survey> {
  const { path, complete } = reader.opened;
  const marks: Mark[] = [];
  const checkpoints: Checkpoint[] = [];
  let first: Sample | undefined;
  let end = 0;
  let markCount = 0;
  try {
    for await (const { place, samples, marks: found } of reader.chunks(BEGINNING)) {
      markCount += found.length;
      marks.push(...found.slice(0, MOST_MARKS - marks.length));
      const [sample] = samples;
      first ??= sample;
      end = samples.at(-1)?.time ?? end;
      const distance = place.offset - (checkpoints.at(-1)?.place.offset ?? -Infinity);
      if (sample && distance >= CHECKPOINT_SPACING) checkpoints.push({ time: sample.time, place });
    }
    if (first && !complete) log.warn(unfinished(path));
  } catch (error) {
    if (!first || !(error instanceof InputError)) throw error;
    log.warn(error.message);
  }
  if (!first) throw nothingRecorded(path);
  if (markCount > MOST_MARKS) log.warn(`${path}: the first ${MOST_MARKS} of ${markCount} marks are shown.`);
  return { first, end, marks, checkpoints };
}

export function unfinished(path: string): string {
  return `${path}: this recording was cut off, or is still being written. It is read as far as it goes.`;
}

export function nothingRecorded(path: string): InputError {
  return new InputError(`${path}: this recording was cut off before its first moment, and holds nothing.`);
}
