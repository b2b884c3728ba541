import { createReadStream } from 'node:fs';
import { lstat, mkdir, readdir, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { codeOf, messageOf } from '../support/errors.js';
import type { Log } from '../support/log.js';
import { createNumberedFile, type NewFile } from './create-file.js';
import { MAGIC } from './mcap-reader.js';

const OUR_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\dZ(_\d+)?\.mcap$/;
/** As `robobridge run` names them. These are read, but never counted or deleted. */
export const TRIAL_NAME = /^seed-\d+(_\d+)?\.mcap$/;
const IN_ORDER = new Intl.Collator('en', { numeric: true });
/** Milliseconds. An unfinished file that has changed within this time may be another daemon's. */
const RECENT = 10_000;
/** Bytes, with the magic before it. */
const HEADER_SIZE = 48;

/** The paths of the files that are named as we name recordings, from the oldest. */
export async function recordingsIn(folder: string, named = OUR_NAME): Promise<string[]> {
  const stems = (await readdir(folder)).flatMap((name) => (named.test(name) ? name.slice(0, -5) : []));
  return stems.sort(IN_ORDER.compare).map((stem) => join(folder, `${stem}.mcap`));
}

/** A folder whose recordings are named by their start, and may have to keep under a limit in bytes. */
export class RecordingFolder {
  /** The recordings before the newest file, from the oldest. They are listed only if there is a limit. */
  #earlier: { readonly path: string; readonly size: number }[] = [];
  #last = { stamp: '', number: 0 };

  constructor(
    readonly path: string,
    readonly limit: number | undefined,
    readonly log: Log,
  ) {}

  async createFile(start: Date): Promise<NewFile> {
    await mkdir(this.path, { recursive: true });
    if (this.limit !== undefined) await this.#list();
    await this.makeRoom(0);
    // Memory sticks and Windows take no colon in a name.
    const stamp = start.toISOString().replace(/\.\d+/, '').replaceAll(':', '-');
    // The name of a file that has just been deleted would sort before those that came after it.
    const first = stamp === this.#last.stamp ? this.#last.number + 1 : 1;
    const created = await createNumberedFile(join(this.path, `${stamp}.mcap`), first);
    this.#last = { stamp, number: created.number };
    return created;
  }

  /** Deletes the oldest recordings until the newest file can have this size. */
  async makeRoom(size: number): Promise<void> {
    if (this.limit === undefined) return;
    let excess = this.#earlier.reduce((sum, file) => sum + file.size, size - this.limit);
    for (const file of this.#earlier) {
      if (excess <= 0) break;
      try {
        if (await mayBeInUse(file.path)) continue;
        await unlink(file.path);
        this.log.info(`Deleted the recording ${file.path}, to keep within record-limit.`);
      } catch (error) {
        const isGone = codeOf(error) === 'ENOENT';
        if (!isGone) this.log.warn(`The recordings may outgrow record-limit: ${messageOf(error)}.`);
      }
      excess -= file.size;
      this.#earlier = this.#earlier.filter((other) => other !== file);
    }
  }

  /** This runs at each rotation, so a file that has not changed since the last one is not opened again. */
  async #list(): Promise<void> {
    const known = new Map(this.#earlier.map(({ path, size }) => [path, size]));
    const paths = await recordingsIn(this.path);
    const found = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)));
    this.#earlier = [];
    for (const [at, path] of paths.entries()) {
      const stats = found[at];
      if (stats?.isFile() && (known.get(path) === stats.size || (await isOurs(path))))
        this.#earlier.push({ path, size: stats.size });
    }
  }
}

/** By the header, which names the program that wrote the file. */
async function isOurs(path: string): Promise<boolean> {
  const head = await buffer(createReadStream(path, { end: HEADER_SIZE })).catch(() => undefined);
  return head?.indexOf(MAGIC) === 0 && head.includes('robobridge ');
}

async function mayBeInUse(path: string): Promise<boolean> {
  const { mtimeMs, size } = await lstat(path);
  if (Math.abs(Date.now() - mtimeMs) > RECENT) return false;
  return !MAGIC.equals(await buffer(createReadStream(path, { start: size - MAGIC.length })));
}
