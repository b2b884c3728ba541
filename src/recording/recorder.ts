import { basename } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RecordingState } from '../bridge/recording-state.js';
import type { StateSource } from '../bridge/source.js';
import type { ArenaEvent } from '../bridge/state.js';
import { type Clock, systemClock, within } from '../support/clock.js';
import { codeOf, messageOf } from '../support/errors.js';
import type { Log } from '../support/log.js';
import { encodePng } from '../world/encode-png.js';
import { createFile, type NewFile } from './create-file.js';
import { FORMAT_VERSION, RUN_METADATA, Timeline, TOPICS } from './format.js';
import { McapWriter } from './mcap-writer.js';
import { type Entry, Sampler } from './sampler.js';

/** Seconds between chunks. Each ends on a sample, so a crash loses this and the time that a write takes. */
const CHUNK_PERIOD = 0.5;
/** A disk that falls further behind than either of these is given up. */
const LONGEST_BACKLOG = 60;
const MOST_WAITING_MESSAGES = 100_000;
/** Seconds for which a disk may hold up the start or the end of a run. */
const LONGEST_WAIT = 30;
/** About a millisecond's work, after which ports, sockets and the control loop are served. */
const MESSAGES_PER_TURN = 64;

export interface RecordingOptions {
  readonly seed: number;
  readonly noise: boolean;
  /** Of robobridge. */
  readonly version: string;
  readonly log: Log;
  /** Each physical robot's profile, by the robot's name. It is asked again as the run goes on. */
  readonly profiles: () => Record<string, object>;
  readonly clock?: Clock;
  /** Arena time outruns every disk, so the caller awaits `drain`, and a backlog is no fault. */
  readonly lockstep?: boolean;
}

export interface Recording {
  readonly path: string;
  readonly status: RecordingState;
  /** In lockstep, await this between advances. It waits for the disk only when much is still to be written. */
  drain(): Promise<void>;
  /** Writes the last moment and the index. It never rejects: a fault is in the log. */
  close(): Promise<void>;
}

/** Records into a new file, or into a folder. A fault after the start ends the recording, never the run. */
export async function startRecording(
  target: string,
  source: StateSource,
  options: RecordingOptions,
): Promise<Recording> {
  const recorder = new Recorder(await createFile(target, new Date()), source, options);
  await recorder.start();
  return recorder;
}

class Recorder implements Recording {
  readonly path: string;
  readonly #files: NewFile;
  readonly #source: StateSource;
  readonly #options: RecordingOptions;
  readonly #timeline: Timeline;
  readonly #sampler: Sampler;
  readonly #writer: McapWriter;
  #state: 'recording' | 'closing' | 'failed' = 'recording';
  #writing = Promise.resolve();
  #closed: Promise<void> | undefined;
  #fault: string | null = null;
  #waitingMessages = 0;
  #queuedUntil: number;
  #writtenUntil: number;

  constructor(files: NewFile, source: StateSource, options: RecordingOptions) {
    this.path = files.path;
    this.#files = files;
    this.#source = source;
    this.#options = options;
    this.#timeline = new Timeline(new Date(), source.time);
    this.#sampler = new Sampler(source, options.profiles);
    this.#writer = new McapWriter(files);
    this.#queuedUntil = this.#writtenUntil = source.time;
  }

  async start(): Promise<void> {
    const { seed, noise, version } = this.#options;
    const { startUtc, startTime } = this.#timeline;
    const run = { format: FORMAT_VERSION, version, seed, noise, startUtc: startUtc.toISOString(), startTime };
    const metadata = new Map(Object.entries(run).map(([key, value]) => [key, String(value)]));
    this.#enqueue(() => this.#writer.start(`robobridge ${version}`, { name: RUN_METADATA, metadata }));
    this.#source.on('tick', this.#onTick).on('event', this.#onEvent).on('world', this.#onWorld);
    this.#onWorld();
    this.#flushWithSample();
    await this.#awaitDisk();
  }

  get status(): RecordingState {
    const fault = this.#fault;
    return {
      state: fault ? 'failed' : 'recording',
      file: basename(this.path),
      bytes: this.#writer.size,
      fault,
    };
  }

  async drain(): Promise<void> {
    if (this.#waitingMessages > MOST_WAITING_MESSAGES / 50) await this.#writing;
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#finish());
  }

  readonly #onEvent = (event: ArenaEvent): void => this.#sampler.noteEvent(event);

  readonly #onWorld = (): void => this.#guarded(() => this.#sampler.noteWorld());

  readonly #onTick = (): void =>
    this.#guarded(() => {
      this.#sampler.tick();
      if (this.#sampler.hasBegun(CHUNK_PERIOD, this.#queuedUntil)) this.#flush();
    });

  #guarded(action: () => void): void {
    try {
      if (this.#state === 'recording') action();
    } catch (error) {
      this.#fail(error);
    }
  }

  #flushWithSample(): void {
    this.#guarded(() => {
      this.#sampler.sample();
      this.#flush();
    });
  }

  #flush(): void {
    const backlog = this.#queuedUntil - this.#writtenUntil;
    if (
      !this.#options.lockstep &&
      (backlog > LONGEST_BACKLOG || this.#waitingMessages > MOST_WAITING_MESSAGES)
    ) {
      throw new Error('the disk is too slow');
    }
    const entries = this.#sampler.take();
    const until = (this.#queuedUntil = this.#source.time);
    this.#waitingMessages += entries.length;
    this.#enqueue(async () => {
      await this.#writeChunk(entries);
      this.#waitingMessages -= entries.length;
      this.#writtenUntil = until;
    });
  }

  async #writeChunk(entries: readonly Entry[]): Promise<void> {
    for (const [count, { topic, time, message, image }] of entries.entries()) {
      if (count % MESSAGES_PER_TURN === 0) await nextTurn();
      const logTime = this.#timeline.toLogTime(time);
      if (image) await this.#writer.attach(image.name, 'image/png', await encodePng(image.pixels), logTime);
      // What the schemas leave open, a railway's layout and a profile, is kept as it is.
      const verbatim = topic === TOPICS.world || topic === TOPICS.profiles;
      this.#writer.add(topic, logTime, JSON.stringify(message, verbatim ? undefined : withoutNulls));
    }
    await this.#writer.endChunk();
  }

  #enqueue(write: () => Promise<void>): void {
    this.#writing = this.#writing
      .then(() => (this.#state === 'failed' ? undefined : write()))
      .catch((error: unknown) => this.#fail(error));
  }

  async #awaitDisk(): Promise<void> {
    const written = this.#writing.then(() => true);
    if (await within(this.#options.clock ?? systemClock, LONGEST_WAIT, written)) return;
    this.#fail(new Error('the disk does not answer'));
  }

  async #finish(): Promise<void> {
    this.#flushWithSample();
    if (this.#state === 'failed') return;
    this.#state = 'closing';
    this.#enqueue(() => this.#writer.end());
    this.#letGo();
    await this.#awaitDisk();
  }

  #fail(error: unknown): void {
    if (this.#state === 'failed') return;
    this.#state = 'failed';
    this.#letGo();
    const reason = codeOf(error) === 'ENOSPC' ? 'the disk is full' : messageOf(error);
    this.#fault = reason;
    this.#options.log.error(
      `The recording ${this.path} has ended: ${reason}. The run is not affected, and the file can be ` +
        `replayed up to ${this.#writtenUntil.toFixed(1)} s.`,
    );
  }

  /** Leaves the source at once, and the files when the last write has ended. */
  #letGo(): void {
    this.#source.off('tick', this.#onTick).off('event', this.#onEvent).off('world', this.#onWorld);
    const { file, spool } = this.#files;
    this.#writing = this.#writing.then(async () => {
      await Promise.allSettled([file.close(), spool.close()]);
    });
  }
}

function withoutNulls(_key: string, value: unknown): unknown {
  return value ?? undefined;
}
