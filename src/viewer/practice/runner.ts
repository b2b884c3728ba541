import { STEP } from '../../arena/body.js';
import type { TaskState } from '../../bridge/task-state.js';
import type { PackedTask } from '../../servers/web/packed-task.js';
import type { Image } from '../../world/image.js';
import type { ProgramText } from '../../world/world.js';
import type { Frame } from '../api/connection.js';
import { joinedOutput } from '../program/series.js';
import { Scene } from '../scene/scene.js';
import { RemoteSimulation } from './remote-simulation.js';
import type { Fault, Snapshot } from './simulation.js';

/** More than any computer reaches. */
export const FASTEST = 10_000;
export const SPEEDS = [0.25, 1, 2, 5, 20, FASTEST];
/** Seconds of arena time for one press of Step. */
const STEP_SECONDS = 0.1;
/** In seconds. A tab that was hidden for longer does not catch up. */
const LONGEST_DELAY = 0.25;
/** Figures that change faster cannot be read. */
const PANEL_MILLISECONDS = 80;

const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);

export const isSameProgram = (a: ProgramText | undefined, b: ProgramText): boolean =>
  a?.file === b.file && a.text === b.text;

export interface RunnerListener {
  onChange(): void;
  onMarked(task: PackedTask, program: ProgramText, results: readonly TaskState[]): void;
  onFailure(error: unknown): void;
}

/** Runs programs on the open task: one seed to watch, and all of them for the marks. */
export class Runner {
  scene: Scene | undefined;
  snapshot: Snapshot | undefined;
  /** Those that `grade` tries, and the one that is shown. */
  seeds: readonly number[] = [];
  seed = 1;
  speed = 1;
  isPlaying = false;
  /** The program in the arena. */
  started: ProgramText | undefined;
  checked: { readonly program: ProgramText; readonly fault: Fault | undefined } | undefined;
  /** The results come in the order of the seeds. */
  marks: { readonly program: ProgramText; readonly results: TaskState[] } | undefined;
  readonly #watched = new RemoteSimulation();
  /** A second worker, so that a slow program's marks hold up no button. */
  #marker: RemoteSimulation | undefined;
  #task: PackedTask | undefined;
  #backdrop: Promise<Pick<Frame, 'world' | 'ground'>> | undefined;
  /** Counts the commands. Each ends what the one before it was doing. */
  #commands = 0;
  #shownAt = 0;

  constructor(private readonly listener: RunnerListener) {}

  open(task: PackedTask): void {
    this.#task = task;
    this.scene = this.snapshot = this.checked = this.marks = undefined;
    this.#backdrop = this.#watched.call('open', task).then(async ({ world, ground, seeds }) => {
      this.seeds = seeds;
      return { world, ground: ground && (await bitmapOf(ground)) };
    });
    this.reset();
  }

  reset(seed = this.seed): void {
    this.seed = seed;
    this.started = undefined;
    this.#command(false, () => this.#show(this.#watched.call('reset', seed)));
  }

  pause(): void {
    this.#command(false, () => this.#advance(0));
  }

  /** Goes on with a program that is paused. Any other starts from the beginning. */
  run(program: ProgramText): void {
    this.#command(true, async (isWanted) => {
      if (!(await this.#start(program, isWanted))) return;
      let [owed, last] = [0, performance.now()];
      while (isWanted() && this.snapshot?.isUnderWay) {
        const now = performance.now();
        owed += Math.min((now - last) / 1000, LONGEST_DELAY) * this.speed;
        last = now;
        const seconds = STEP * Math.floor(owed / STEP);
        owed -= seconds;
        await Promise.all([this.#advance(seconds), nextFrame()]);
      }
    });
  }

  step(program: ProgramText): void {
    this.#command(false, async (isWanted) => {
      if (await this.#start(program, isWanted)) await this.#advance(STEP_SECONDS);
    });
  }

  /** Says whether it compiles. */
  async check(program: ProgramText): Promise<boolean> {
    const task = this.#task;
    const fault = await this.#watched.call('check', program);
    if (task === this.#task) this.checked = { program, fault };
    this.listener.onChange();
    return !fault && task === this.#task;
  }

  mark(program: ProgramText): void {
    if (isSameProgram(this.marks?.program, program)) return;
    const marks = (this.marks = { program, results: [] });
    this.#fill(marks).catch((error: unknown) => {
      if (this.marks !== marks) return;
      this.marks = undefined;
      this.listener.onFailure(error);
    });
  }

  async #fill(marks: NonNullable<Runner['marks']>): Promise<void> {
    const task = this.#task;
    const compiles = await this.check(marks.program);
    if (this.marks !== marks) return;
    if (!task || !compiles) {
      this.marks = undefined;
      return this.listener.onChange();
    }
    this.#marker ??= new RemoteSimulation();
    await this.#marker.call('open', task);
    for (const seed of this.seeds) {
      if (this.marks !== marks) return;
      marks.results.push(await this.#marker.call('mark', marks.program, seed));
      this.listener.onChange();
    }
    this.listener.onMarked(task, marks.program, marks.results);
  }

  #command(isPlaying: boolean, work: (isWanted: () => boolean) => Promise<void>): void {
    const own = ++this.#commands;
    const isWanted = (): boolean => own === this.#commands;
    this.isPlaying = isPlaying;
    this.listener.onChange();
    void work(isWanted)
      .catch((error: unknown) => isWanted() && this.listener.onFailure(error))
      .then(() => {
        if (isWanted()) this.isPlaying = false;
        this.listener.onChange();
      });
  }

  /** Says whether the program is now under way. */
  async #start(program: ProgramText, isWanted: () => boolean): Promise<boolean> {
    if (this.snapshot?.isUnderWay && isSameProgram(this.started, program)) return true;
    if (!(await this.check(program)) || !isWanted()) return false;
    this.started = program;
    await this.#show(this.#watched.call('start', program, this.seed));
    return isWanted();
  }

  async #advance(seconds: number): Promise<void> {
    const { started } = this;
    await this.#show(this.#watched.call('advance', seconds, this.isPlaying), this.snapshot);
    if (started && started === this.started && this.snapshot?.attempt && !this.snapshot.isUnderWay)
      this.mark(started);
  }

  /** `before` is what it follows on, in the same run. */
  async #show(asked: Promise<Snapshot>, before?: Snapshot): Promise<void> {
    const task = this.#task;
    const [backdrop, snapshot] = await Promise.all([this.#backdrop, asked]);
    if (!backdrop || !task || task !== this.#task) return;
    const { state, sensors, program } = snapshot;
    const output = joinedOutput(before?.program?.output ?? [], program?.output ?? []);
    this.snapshot = { ...snapshot, program: program && { ...program, output } };
    const details = { daemon: '', time: state.time, worldRevision: 0, resets: 0, playback: null, ...sensors };
    const frame = { ...backdrop, state, details };
    for (const earlier of snapshot.onTheWay ?? []) {
      this.scene?.update({ ...frame, state: earlier });
      this.scene?.robots.forEach((robot) => robot.glide(1));
    }
    if (before && this.scene) this.scene.update(frame);
    else this.scene = new Scene(frame);
    // The numbers of the sensors would hide a robot that moves.
    const isPaused = snapshot.isUnderWay && !this.isPlaying;
    this.scene.selected = isPaused ? this.scene.robot(task.task.robot) : undefined;
    if (performance.now() - this.#shownAt < PANEL_MILLISECONDS) return;
    this.#shownAt = performance.now();
    this.listener.onChange();
  }
}

function bitmapOf({ width, height, data }: Image): Promise<ImageBitmap> {
  const opaque = new Uint8ClampedArray(data).map((value, at) => (at % 4 === 3 ? 255 : value));
  return createImageBitmap(new ImageData(opaque, width, height));
}
