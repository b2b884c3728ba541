import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { folded } from '../../servers/classroom.js';
import { digest } from '../../servers/secrets.js';
import type { Work } from '../../servers/web/lesson-protocol.js';
import { messageOf, Refusal } from '../../support/errors.js';
import { MEGABYTE, writeInBackground } from '../../support/files.js';
import type { Log } from '../../support/log.js';
import type { StateFolder } from '../state/folder.js';

const FOLDER = 'hand-ins';
/** In bytes. The first is the most that the state folder reads again. */
const MOST = { each: MEGABYTE, all: 64 * MEGABYTE };
/** What a file takes on a disk at least, which also limits their number. */
const BLOCK = 4096;

const TEXT = z.union([z.string(), z.record(z.string(), z.string())]);
const PROGRAM = z.object({ file: z.string(), text: z.string() });
const MARKS = z.object({ seeds: z.number(), passed: z.number(), points: z.number(), note: z.string() });
const WORK_FILE = z.object({
  version: z.literal(1),
  pupil: z.string(),
  task: z.object({ id: z.string(), title: TEXT, text: TEXT }),
  programs: z.array(PROGRAM),
  best: z.object({ program: PROGRAM, marks: MARKS, edition: z.string() }).optional(),
  isMarked: z.boolean(),
  table: z.object({ passed: z.boolean(), points: z.number(), real: z.boolean() }).optional(),
});

export const fileOf = (pupil: string, task: string): string =>
  `${digest(JSON.stringify([folded(pupil), task])).toString('hex', 0, 16)}.json`;

const textOf = (work: Work): string => `${JSON.stringify({ version: 1, ...work })}\n`;

/** The pupils' work, in a file for each pupil and task. It goes by her name, and stays when she leaves the class. */
export class HandIns {
  readonly #works = new Map<string, Work>();
  readonly #sizes = new Map<string, number>();
  /** These are never written over. */
  readonly #unreadable = new Set<string>();

  constructor(
    private readonly state: StateFolder | undefined,
    private readonly log: Log,
    private readonly most = MOST,
  ) {
    if (!state) return;
    const folder = join(state.path, FOLDER);
    if (!existsSync(folder)) mkdirSync(folder);
    for (const file of readdirSync(folder).filter((name) => /^\w{32}\.json$/.test(name))) {
      try {
        const work = state.read(join(FOLDER, file), WORK_FILE);
        if (work) this.#note(file, work, Buffer.byteLength(textOf(work)));
      } catch (error) {
        this.#unreadable.add(file);
        log.warn(`${messageOf(error)} It is left as it is. Move it away, so that its pupil can save again.`);
      }
    }
  }

  get all(): Work[] {
    return [...this.#works.values()];
  }

  find(pupil: string, task: string): Work | undefined {
    return this.#works.get(fileOf(pupil, task));
  }

  /** Resolves once it is on the disk. */
  async put(work: Work): Promise<void> {
    const [file, text] = [fileOf(work.pupil, work.task.id), textOf(work)];
    const size = Buffer.byteLength(text);
    const others = [...this.#sizes].reduce((sum, [name, each]) => (name === file ? sum : sum + each), 0);
    if (this.#unreadable.has(file))
      throw new Refusal(`${FOLDER}/${file} cannot be read, and is kept. Tell your teacher.`, 'conflict');
    if (size > this.most.each || others + size > this.most.all)
      throw new Refusal(`The state folder’s ${FOLDER} has no room for this. Tell your teacher.`, 'full');
    this.#note(file, work, size);
    try {
      if (this.state) await writeInBackground(join(this.state.path, FOLDER, file), text);
    } catch (error) {
      this.log.warn(`The work of ${work.pupil} cannot be saved: ${messageOf(error)}`);
      throw new Refusal('The teacher’s computer cannot save this. Tell your teacher.', 'internal');
    }
  }

  #note(file: string, work: Work, size: number): void {
    this.#works.set(file, work);
    this.#sizes.set(file, Math.max(size, BLOCK));
  }
}
