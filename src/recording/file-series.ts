import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Log } from '../support/log.js';
import { encodePng } from '../world/encode-png.js';
import { createFile, createNumberedFile, type NewFile } from './create-file.js';
import type { Destination, StorageOptions } from './destination.js';
import { encode } from './encode.js';
import { RecordingFolder } from './folder.js';
import { FORMAT_VERSION, RUN_METADATA, type Timeline, TOPICS } from './format.js';
import { McapWriter } from './mcap-writer.js';
import type { Entry } from './sampler.js';

const DEFAULT_ROTATION = 3600;
/** Under a limit, a file takes no more than this share of it, so that deleting one costs little. */
const FILES_IN_LIMIT = 10;
/** After this much work, ports, sockets and the control loop are served. */
const MILLISECONDS_PER_TURN = 1;
const ROUNDING = 1e-6;

export interface RunDescription {
  /** Of robobridge. */
  readonly version: string;
  readonly seed: number;
  readonly noise: boolean;
}

/** The files of one run: a single one, or in a folder one after another. Each call must end before the next. */
export class FileSeries {
  /** Of the newest file. */
  path: string;
  readonly #timeline: Timeline;
  readonly #options: StorageOptions;
  readonly #folder: RecordingFolder | undefined;
  /** What a new file starts with, so that it opens by itself. */
  readonly #lasting = new Map<string, Entry>();
  #run: RunDescription & Entry['metadata'];
  #part = 0;
  #current:
    { files: NewFile; writer: McapWriter; startTime: number; preamble?: number; image?: string } | undefined;
  #lastTime: number;

  constructor(
    { kind, path }: Destination,
    timeline: Timeline,
    run: RunDescription,
    options: StorageOptions & { readonly log: Log },
  ) {
    this.path = path;
    this.#timeline = timeline;
    this.#run = run;
    this.#options = options;
    this.#folder = kind === 'folder' ? new RecordingFolder(path, options.limit, options.log) : undefined;
    this.#lastTime = timeline.startTime;
  }

  /** Of the newest file. */
  get size(): number {
    return this.#current?.writer.size ?? 0;
  }

  async createFile(): Promise<void> {
    const create = this.#options.unattended ? createNumberedFile : createFile;
    const files = await (this.#folder?.createFile(new Date()) ?? create(this.path));
    this.path = files.path;
    this.#current = { files, writer: new McapWriter(files), startTime: this.#lastTime };
  }

  /** Writes one chunk. In a hurry it does not pause for the rest of the process. */
  async write(entries: readonly Entry[], isInHurry = false): Promise<void> {
    const rotates = this.#isFull(entries);
    if (rotates) {
      await this.end();
      await this.close();
      await this.createFile();
    }
    const current = this.#current;
    if (!current) return;
    const { writer, startTime: time } = current;
    if (current.preamble === undefined) await this.#writeHead(writer, time);
    const carried = rotates ? Array.from(this.#lasting.values(), (entry) => ({ ...entry, time })) : [];

    let pausedAt = -Infinity;
    for (const entry of [...carried, ...entries]) {
      if (!isInHurry && performance.now() - pausedAt > MILLISECONDS_PER_TURN) {
        await nextTurn();
        pausedAt = performance.now();
      }
      const { topic, message, image, lasting, metadata } = entry;
      const logTime = this.#timeline.toLogTime(entry.time);
      if (image && image.name !== current.image) {
        await writer.attach(image.name, 'image/png', await encodePng(image.pixels), logTime);
        current.image = image.name;
      }
      writer.add(topic, logTime, encode(topic, message(entry.time)));
      if (lasting) this.#lasting.set(lasting, entry);
      if (metadata) this.#run = { ...this.#run, ...metadata };
      this.#lastTime = entry.time;
    }
    await writer.endChunk((size) => this.#folder?.makeRoom(size));
    current.preamble ??= writer.size;
  }

  /** Writes the newest file's index. */
  async end(): Promise<void> {
    await this.#current?.writer.end();
  }

  async close(): Promise<void> {
    const files = this.#current?.files;
    await Promise.allSettled([files?.file.close(), files?.spool.close()]);
  }

  #isFull(entries: readonly Entry[]): boolean {
    // A file without a sample could not be opened.
    const sample = entries.findLast(({ topic }) => topic === TOPICS.arena);
    if (!this.#folder || !sample || this.#current?.preamble === undefined) return false;
    const { rotate = DEFAULT_ROTATION, limit = Infinity } = this.#options;
    const { startTime, preamble } = this.#current;
    // A large ground image does not count, or every chunk would get a file with a copy of it.
    return sample.time - startTime > rotate + ROUNDING || this.size - preamble > limit / FILES_IN_LIMIT;
  }

  #writeHead(writer: McapWriter, startTime: number): Promise<void> {
    const startUtc = this.#timeline.toUtc(startTime).toISOString();
    const run = { format: FORMAT_VERSION, ...this.#run, startUtc, startTime, part: ++this.#part };
    const metadata = new Map(Object.entries(run).map(([key, value]) => [key, String(value)]));
    return writer.start(`robobridge ${run.version}`, { name: RUN_METADATA, metadata });
  }
}
