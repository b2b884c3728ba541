import { basename } from 'node:path';
import type { RecordingState } from '../bridge/recording-state.js';
import type { StateSource } from '../bridge/source.js';
import type { ArenaEvent } from '../bridge/state.js';
import { type Clock, systemClock, within } from '../support/clock.js';
import type { Log } from '../support/log.js';
import { cannotRecord, isDiskFull, reasonOf } from './create-file.js';
import { destinationOf, type StorageOptions } from './destination.js';
import { withoutFolders } from './encode.js';
import { FileSeries } from './file-series.js';
import { Timeline } from './format.js';
import { type Layout, Sampler } from './sampler.js';

/** Seconds between chunks. Each ends on a sample, so a crash loses this and the time that a write takes. */
const CHUNK_PERIOD = 0.5;
/** A disk that falls further behind than either of these is given up. */
const LONGEST_BACKLOG = 60;
const MOST_WAITING_MESSAGES = 100_000;
/**
 * Seconds. In a busy process each pause and each write takes a long turn. So a recording that is this far behind
 * stops pausing, and writes longer chunks.
 */
const HURRY_BEYOND = 3;
const HURRIED_CHUNK_PERIOD = 2;
/** `drain` lets this many wait, so that the arena runs on while the disk works. */
const FEW_MESSAGES = 2000;
/** Seconds for which a disk may hold up the start or the end of a run, without taking a single chunk. */
const LONGEST_WAIT = 30;

export interface RecordingOptions extends StorageOptions {
  /** It is asked again at each restart. */
  readonly seed: () => number;
  readonly noise: boolean;
  /** Of robobridge. */
  readonly version: string;
  readonly log: Log;
  /** Each physical robot's profile, by the robot's name. It is asked again as the run goes on. */
  readonly profiles: () => Record<string, object>;
  /** Without it, the number of robots decides. */
  readonly layout?: Layout;
  /** Arena time outruns every disk, so the caller awaits `drain`, and a backlog is no fault. */
  readonly lockstep?: boolean;
  readonly clock?: Clock;
}

export interface Recording {
  /** Of the newest file. */
  readonly path: string;
  readonly status: RecordingState;
  /** In lockstep, await this between advances. It waits for the disk only when much is still to be written. */
  drain(): Promise<void>;
  /** Writes the last moment and the index. It never rejects: a fault is in the log and the status. */
  close(): Promise<void>;
}

/** Records into a new file, or into a folder. A fault after the start ends the recording, never the run. */
export async function startRecording(
  target: string,
  source: StateSource,
  options: RecordingOptions,
): Promise<Recording> {
  const recorder = new Recorder(target, source, options);
  await recorder.start();
  return recorder;
}

class Recorder implements Recording {
  readonly #source: StateSource;
  readonly #options: RecordingOptions;
  readonly #sampler: Sampler;
  readonly #files: FileSeries;
  #state: 'recording' | 'closing' | 'failed' = 'recording';
  #fault: string | null = null;
  #writing = Promise.resolve();
  #closed: Promise<void> | undefined;
  #waitingMessages = 0;
  #queuedUntil: number;
  #writtenUntil: number;

  constructor(target: string, source: StateSource, options: RecordingOptions) {
    const { version, seed, noise, profiles, layout, log } = options;
    const destination = destinationOf(target, options);
    if (destination.warning) log.warn(destination.warning);
    const timeline = new Timeline(new Date(), source.time);
    this.#source = source;
    this.#options = options;
    this.#sampler = new Sampler(source, profiles, layout);
    this.#files = new FileSeries(destination, timeline, { version, seed: seed(), noise }, options);
    this.#queuedUntil = this.#writtenUntil = source.time;
  }

  get path(): string {
    return this.#files.path;
  }

  get status(): RecordingState {
    const state = this.#state === 'failed' ? 'failed' : 'recording';
    return { state, file: basename(this.path), bytes: this.#files.size, fault: this.#fault };
  }

  async start(): Promise<void> {
    try {
      await this.#files.createFile();
    } catch (error) {
      if (this.#options.unattended && isDiskFull(error)) return this.#fail(error);
      throw cannotRecord(this.path, error);
    }
    this.#listen('on');
    this.#onWorld();
    this.#flushWithSample();
    await this.#awaitDisk();
  }

  async drain(): Promise<void> {
    if (this.#waitingMessages > FEW_MESSAGES && this.#state === 'recording') await this.#awaitDisk();
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#finish());
  }

  readonly #onEvent = (event: ArenaEvent): void => this.#sampler.noteEvent(event);

  readonly #onWorld = (): void => this.#guarded(() => this.#sampler.noteWorld());

  readonly #onRestart = (): void => this.#guarded(() => this.#sampler.noteRestart(this.#options.seed()));

  readonly #onTick = (): void =>
    this.#guarded(() => {
      this.#sampler.tick();
      const period = this.#isInHurry ? HURRIED_CHUNK_PERIOD : CHUNK_PERIOD;
      if (this.#sampler.hasBegun(period, this.#queuedUntil)) this.#flush();
    });

  get #isInHurry(): boolean {
    return !this.#options.lockstep && this.#source.time - this.#writtenUntil > HURRY_BEYOND;
  }

  #listen(change: 'on' | 'off'): void {
    this.#source[change]('tick', this.#onTick);
    this.#source[change]('event', this.#onEvent);
    this.#source[change]('world', this.#onWorld);
    this.#source[change]('restart', this.#onRestart);
  }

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
    const backlog = this.#source.time - this.#writtenUntil;
    const isFarBehind = backlog > LONGEST_BACKLOG || this.#waitingMessages > MOST_WAITING_MESSAGES;
    if (isFarBehind && !this.#options.lockstep)
      throw new Error('the disk is too slow, or the machine too busy');
    const entries = this.#sampler.take();
    const messages = entries.reduce((sum, { weight = 1 }) => sum + weight, 0);
    const until = (this.#queuedUntil = this.#source.time);
    this.#waitingMessages += messages;
    this.#enqueue(async () => {
      await this.#files.write(entries, this.#isInHurry);
      this.#waitingMessages -= messages;
      this.#writtenUntil = until;
    });
  }

  #enqueue(write: () => Promise<void>): void {
    this.#writing = this.#writing
      .then(() => (this.#state === 'failed' ? undefined : write()))
      .catch((error: unknown) => this.#fail(error));
  }

  async #awaitDisk(): Promise<void> {
    const { clock = systemClock, lockstep } = this.#options;
    const written = this.#writing.then(() => true);
    for (let before = this.#writtenUntil; !(await within(clock, LONGEST_WAIT, written));) {
      if (!lockstep || this.#writtenUntil === before)
        return this.#fail(new Error('the disk does not answer'));
      before = this.#writtenUntil;
    }
  }

  async #finish(): Promise<void> {
    this.#flushWithSample();
    if (this.#state === 'failed') return;
    this.#state = 'closing';
    this.#enqueue(() => this.#files.end());
    this.#letGo();
    await this.#awaitDisk();
  }

  #fail(error: unknown): void {
    if (this.#state === 'failed') return;
    this.#state = 'failed';
    this.#fault = withoutFolders(reasonOf(error));
    this.#letGo();
    this.#options.log.error(
      `The recording ${this.path} has ended: ${this.#fault}. The run is not affected, and what was recorded ` +
        `up to ${this.#writtenUntil.toFixed(1)} s can be replayed.`,
    );
  }

  /** Leaves the source at once, and the files when the last write has ended. */
  #letGo(): void {
    this.#listen('off');
    this.#writing = this.#writing.then(() => this.#files.close());
  }
}
