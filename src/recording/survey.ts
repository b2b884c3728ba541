import { InputError } from '../support/errors.js';
import { MEGABYTE } from '../support/files.js';
import type { Log } from '../support/log.js';
import { nothingRecorded } from './open-file.js';
import { BEGINNING, type Mark, type Place, type RecordingReader, type Sample } from './reader.js';

/** A seek reads about this much at most. */
const CHECKPOINT_SPACING = MEGABYTE / 4;
/** Of marks, and of safety stops. */
const MOST_FLAGS = 1000;

export interface Checkpoint {
  /** Of the first sample after the place. */
  readonly time: number;
  readonly place: Place;
}

export interface Survey {
  readonly first: Sample;
  readonly end: number;
  readonly marks: readonly Mark[];
  /** Stops for safety. The robot is null for the emergency stop. */
  readonly stops: readonly {
    readonly time: number;
    readonly robot: string | null;
    readonly reason: string;
  }[];
  readonly checkpoints: readonly Checkpoint[];
}

/** Reads a recording through once, to learn how far it can be played and where a seek can start. */
export async function survey(reader: RecordingReader, log: Log): Promise<Survey> {
  const { path, complete } = reader.opened;
  const marks = new Flags<Mark>('marks');
  const stops = new Flags<Survey['stops'][number]>('safety stops');
  const checkpoints: Checkpoint[] = [];
  let first: Sample | undefined;
  let end = 0;
  try {
    for await (const { place, samples, marks: found, events } of reader.chunks(BEGINNING)) {
      for (const mark of found) marks.add(mark);
      for (const { kind, time, robot = null, reason = '' } of events) {
        if (kind === 'safety') stops.add({ time, robot, reason });
      }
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
  for (const { name, count } of [marks, stops]) {
    if (count > MOST_FLAGS) log.warn(`${path}: the first ${MOST_FLAGS} of ${count} ${name} are shown.`);
  }
  return { first, end, marks: marks.shown, stops: stops.shown, checkpoints };
}

/** One kind of thing on the timeline. */
class Flags<Flag> {
  readonly shown: Flag[] = [];
  count = 0;

  constructor(readonly name: string) {}

  add(flag: Flag): void {
    if (++this.count <= MOST_FLAGS) this.shown.push(flag);
  }
}

export function unfinished(path: string): string {
  return `${path}: this recording was cut off, or is still being written. It is read as far as it goes.`;
}
