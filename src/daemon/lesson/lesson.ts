import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { dequal } from 'dequal';
import { z } from 'zod';
import { Thread } from '../../background/thread.js';
import type { ServerContext } from '../../servers/context.js';
import { digest } from '../../servers/secrets.js';
import type { Work } from '../../servers/web/lesson-protocol.js';
import type { PackedTask } from '../../servers/web/packed-task.js';
import { packTask, taskIdOf } from '../../servers/web/practice.js';
import { compileIn } from '../../servers/web/routes/programs.js';
import { TableQueue } from '../../session/task/table-queue.js';
import { messageOf, Refusal } from '../../support/errors.js';
import { packagePath } from '../../support/files.js';
import { quote } from '../../support/text.js';
import { loadWorld } from '../../world/load.js';
import { inLanguage, type ProgramText, type World } from '../../world/world.js';
import type { StateFolder } from '../state/folder.js';
import { HandIns } from './hand-ins.js';
import { Marking, type SetTask } from './marking.js';

/** Seconds without a change after which a program is marked, so that typing costs the daemon little. */
const MARK_AFTER = 10;
const LESSON_FILE = z.object({ version: z.literal(1), handedOut: z.string() });

/** A class's tasks, its work on them, and its queue for the table. */
export class Lesson {
  readonly handIns: HandIns;
  readonly marking: Marking;
  readonly queue: TableQueue;
  readonly tasks = new Map<string, SetTask>();
  /** The latest first. */
  handedOut: PackedTask[] = [];
  /** For what someone waits for. Marking takes long, and has a thread of its own. */
  readonly thread = new Thread();

  constructor(
    private readonly context: ServerContext,
    private readonly state: StateFolder | undefined,
  ) {
    const marker = new Thread();
    this.handIns = new HandIns(state, context.log);

    this.marking = new Marking(
      this.handIns,
      this.tasks,
      async (...args) => await marker.run('mark', ...args),
      context,
    );
    this.queue = new TableQueue(context.session, this.#compile);
    context.access.classroom?.on('left', (pupil) => this.queue.remove(pupil));
  }

  /** It reads the course, so it comes before the control loop runs. */
  async open(): Promise<void> {
    const folder = packagePath('worlds/course');
    for (const file of readdirSync(folder).filter((name) => name.endsWith('.json')))
      await this.#set(taskIdOf(file), loadWorld(join(folder, file)).world);
    const stored = this.state?.read('lesson.json', LESSON_FILE);
    if (stored && stored.handedOut === this.#idOnTable)
      await this.handOut().catch((error: unknown) =>
        this.context.log.warn(`The task is not handed out again: ${messageOf(error)}`),
      );
    this.marking.catchUp();
  }

  /** The task that is on the table, if pupils have it. */
  get onTable(): SetTask | undefined {
    return this.tasks.get(this.#idOnTable ?? '');
  }

  /** Gives the class the world as it is now. */
  async handOut(): Promise<string> {
    const [id, { world }] = [this.#idOnTable, this.context.bridge];
    if (id === undefined) throw new Refusal('This world has no task. Add one in the editor.', 'conflict');
    for (const { robot, ...source } of world.task?.opponents ?? []) await this.#compile(source, robot);
    const packed = await this.#set(id, world);
    this.handedOut = [packed, ...this.handedOut.filter((other) => other.id !== id)];
    this.state?.write('lesson.json', JSON.stringify({ version: 1, handedOut: id }));
    this.marking.catchUp();
    return id;
  }

  async save(pupil: string, id: string, program: ProgramText): Promise<void> {
    const { title, text } = this.#find(id).task;
    const before: Partial<Work> = this.handIns.find(pupil, id) ?? {};
    const others = before.programs?.filter(({ file }) => file !== program.file) ?? [];
    const isMarked = before.isMarked === true && dequal(before.programs?.at(-1), program);
    const task = { id, title, text };
    await this.handIns.put({ ...before, pupil, task, programs: [...others, program], isMarked });
    this.marking.after(MARK_AFTER, pupil, id);
  }

  async mark(pupil: string, id: string, program: ProgramText): Promise<void> {
    this.#find(id);
    if (!this.handIns.find(pupil, id)) await this.save(pupil, id, program);
    this.marking.offer(pupil, id, program);
  }

  /** `authorize` is asked again after the waits, and gives who is asking. */
  async enqueue(
    id: string,
    program: ProgramText,
    authorize: () => { readonly name?: string; readonly virtualOnly?: boolean },
  ): Promise<void> {
    const { name: pupil = '' } = authorize();
    await this.save(pupil, id, program);
    await this.#compile(program, this.#robotFor(id));
    this.#robotFor(id);
    this.queue.add({
      pupil,
      program,
      virtualOnly: authorize().virtualOnly,
      onMarked: ({ status, points }, real) => {
        const work = this.handIns.find(pupil, id);
        const table = { passed: status === 'passed', points, real };
        if (work) this.handIns.put({ ...work, table }).catch(() => undefined);
      },
    });
  }

  /** A task goes by its title, so that pupils keep their programs through an edit. */
  get #idOnTable(): string | undefined {
    const { task } = this.context.bridge.world;
    if (!task) return undefined;
    const title = inLanguage(task.title, 'en');
    return [...this.tasks.values()].find((set) => inLanguage(set.task.title, 'en') === title)?.id ?? title;
  }

  #robotFor(id: string): string {
    const { task } = this.context.bridge.world;
    if (task && this.onTable?.id === id) return task.robot;
    throw new Refusal(`The task ${quote(id)} is not on the table. Ask your teacher.`, 'conflict');
  }

  #find(id: string): SetTask {
    const found = this.tasks.get(id);
    if (found) return found;
    throw new Refusal(`There is no task ${quote(id)}. Ask your teacher to hand it out.`, 'not-found');
  }

  async #set(id: string, world: World): Promise<PackedTask> {
    const packed = await packTask(id, world);
    this.tasks.set(id, { id, world, task: packed.task, edition: digest(packed.world).toString('hex', 0, 8) });
    return packed;
  }

  readonly #compile = (program: ProgramText, robot: string): ReturnType<typeof compileIn> =>
    compileIn(this.thread, this.context.session.programs, program, robot);
}
