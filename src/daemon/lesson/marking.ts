import { dequal } from 'dequal';
import type { Marks } from '../../session/task/marks.js';
import type { Cancel, Clock } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import { Turns } from '../../support/turns.js';
import type { ProgramText, TaskDescription, World } from '../../world/world.js';
import { fileOf, type HandIns } from './hand-ins.js';

/** A task that pupils have. */
export interface SetTask {
  readonly id: string;
  readonly world: World;
  readonly task: TaskDescription;
  /** It changes with the world, so that marks from before an edit are known as such. */
  readonly edition: string;
}

/** Has the daemon mark pupils' programs itself, one at a time, and keeps each pupil's best. */
export class Marking {
  readonly #turns = new Turns();
  readonly #timers = new Map<string, Cancel>();
  readonly #offered = new Map<string, ProgramText>();
  readonly #waiting = new Set<string>();

  constructor(
    private readonly handIns: HandIns,
    private readonly tasks: ReadonlyMap<string, SetTask>,
    private readonly mark: (world: World, program: ProgramText) => Promise<Marks>,
    private readonly context: { readonly clock: Clock; readonly log: Log },
  ) {}

  /** A later call for the same work takes this one's place. */
  after(seconds: number, pupil: string, task: string): void {
    const key = fileOf(pupil, task);
    this.#timers.get(key)?.();
    const enqueue = (): void => {
      if (this.#waiting.has(key)) return;
      this.#waiting.add(key);
      this.#turns
        .take(() => (this.#waiting.delete(key), this.#markWork(pupil, task)))
        .catch((error: unknown) => this.context.log.warn(`${pupil} was not marked: ${messageOf(error)}`));
    };
    this.#timers.set(key, this.context.clock.after(seconds, enqueue));
  }

  /** Marks a program at once. It need not be her latest, since she may have typed on while her page tried it. */
  offer(pupil: string, task: string, program: ProgramText): void {
    this.#offered.set(fileOf(pupil, task), program);
    this.after(0, pupil, task);
  }

  /** For a start, and for a task that has changed. */
  catchUp(): void {
    for (const { pupil, task } of this.handIns.all) this.after(0, pupil, task.id);
  }

  async #markWork(pupil: string, id: string): Promise<void> {
    const [set, work] = [this.tasks.get(id), this.handIns.find(pupil, id)];
    const offered = this.#offered.get(fileOf(pupil, id));
    this.#offered.delete(fileOf(pupil, id));
    const latest = work?.programs.at(-1);
    if (!set || !work || !latest) return;
    const { world, edition } = set;
    let best = work.best?.edition === edition ? work.best : undefined;
    if (best && work.isMarked && !offered) return;
    for (const program of [work.best?.program, dequal(offered, latest) ? undefined : offered, latest]) {
      if (!program || dequal(program, best?.program)) continue;
      const marks = await this.mark(world, program);
      if (!best || (marks.passed - best.marks.passed || marks.points - best.marks.points) >= 0)
        best = { program, marks, edition };
    }
    const now = this.handIns.find(pupil, id) ?? work;
    await this.handIns.put({ ...now, best, isMarked: dequal(now.programs.at(-1), latest) });
  }
}
