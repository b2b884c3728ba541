import { STEP } from '../../arena/body.js';
import type { Bridge } from '../../bridge/bridge.js';
import type { ArenaEvent } from '../../bridge/state.js';
import { type CheckState, reasonOf, type TaskReason, type TaskState } from '../../bridge/task-state.js';
import { isAtRest } from '../../geometry/wheels.js';
import { HangWatch } from '../../programs/hang-watch.js';
import type { Ending, Program } from '../../programs/program.js';
import { round } from '../../support/numbers.js';
import type { TaskDescription } from '../../world/world.js';
import { watchForInterruptions } from '../match/interruptions.js';
import { type Check, CHECKS, type Finding } from './checks.js';

/** Seconds after a program's own end, in which a real robot comes to rest and a camera sees that. */
const SETTLING = 1;

interface Marking {
  readonly check: Check;
  readonly points: number;
  decided?: { readonly finding: Finding; readonly step: number };
}

/**
 * One program's try at the world's task, judged after each step. It ends when time is up, when every check is
 * decided, or when nothing can change any more. However it ends, it stops the programs that it was given.
 */
export class Attempt {
  readonly #seed: number;
  readonly #markings: Marking[];
  readonly #hangWatch: HangWatch;
  readonly #findInterruption: () => string | undefined;
  #steps = 0;
  #stepsSinceFinish = 0;
  #hasDriven = false;
  #result: TaskState | undefined;

  constructor(
    private readonly bridge: Bridge,
    private readonly task: TaskDescription,
    readonly program: Program,
    private readonly opponents: readonly Program[],
  ) {
    this.#seed = bridge.seed;
    this.#markings = task.checks.map((description) => ({
      check: CHECKS[description.kind](description, program.robot, bridge),
      points: description.points,
    }));
    this.#hangWatch = new HangWatch(program);
    this.#findInterruption = watchForInterruptions(bridge);
    this.#listen('on');
  }

  get isUnderWay(): boolean {
    return this.#result === undefined;
  }

  get state(): TaskState {
    return this.#result ?? this.#describe('running', null);
  }

  /** Ends it without a mark. `reason` is a sentence. */
  interrupt(reason: string): void {
    if (this.isUnderWay) this.#end('interrupted', reasonOf('interrupted', { reason }));
  }

  readonly #step = (): void => {
    if (!this.isUnderWay) return;
    const interruption = this.#findInterruption();
    if (interruption) return this.interrupt(interruption);
    this.#hangWatch.check(++this.#steps);
    const { ending } = this.program;
    if (ending?.kind === 'failed') return this.#fail(ending);
    if (ending && ending.kind !== 'finished')
      return this.interrupt(`The program has ended: ${ending.reason}.`);
    if (ending) this.#stepsSinceFinish++;
    this.#hasDriven ||= !isAtRest(this.program.robot.command);
    const isDecided = this.#decide((check) => check.step?.());
    if (isDecided || this.#steps >= Math.round(this.task.seconds / STEP) || this.#hasSettled())
      this.#conclude((check) => check.conclude());
  };

  /** Asks each check that is open, and says whether none is left. */
  #decide(ask: (check: Check) => Finding | undefined): boolean {
    for (const marking of this.#markings) {
      const finding = marking.decided ? undefined : ask(marking.check);
      if (finding) marking.decided = { finding, step: this.#steps };
    }
    return this.#markings.every(({ decided }) => decided);
  }

  /** A program that ends must get the same mark as one that stands still until time is up. */
  #hasSettled(): boolean {
    if (this.#stepsSinceFinish < SETTLING / STEP) return false;
    const { world, arena } = this.bridge;
    if (world.railways || world.doors || this.task.checks.some(({ kind }) => kind === 'win')) return false;
    const isSliding = [...arena.passiveBodies.values()].some((body) => body.velocityX || body.velocityY);
    return !isSliding && !this.opponents.some(({ isActive }) => isActive);
  }

  /** What has been passed keeps its points. */
  #fail({ reason, line, block }: Ending): void {
    const values = { reason, ...(line && { line: String(line) }), ...(block && { block }) };
    const failure = reasonOf('program-failed', values);
    this.#conclude(() => failure, failure);
  }

  #conclude(ask: (check: Check) => Finding, cause?: TaskReason): void {
    this.#decide(ask);
    const [firstFailure] = this.#markings
      .flatMap(({ decided }) => decided ?? [])
      .sort((a, b) => a.step - b.step)
      .flatMap(({ finding }) => (finding === 'passed' ? [] : finding));
    if (firstFailure) this.#end('failed', cause ?? this.#suspectHang() ?? firstFailure);
    else this.#end('passed', null);
  }

  /** A loop without end is the usual form of a Python program, so only its effect can tell that it hangs. */
  #suspectHang(): TaskReason | undefined {
    const line = !this.#hasDriven && this.program.isActive && this.program.inspect().line;
    return line ? reasonOf('never-moved', { line: String(line) }) : undefined;
  }

  #end(status: TaskState['status'], reason: TaskReason | null): void {
    this.#result = this.#describe(status, reason);
    this.#listen('off');
    for (const program of [this.program, ...this.opponents]) if (program.isActive) program.stop();
  }

  #describe(status: TaskState['status'], reason: TaskReason | null): TaskState {
    const passed = this.#markings.filter(({ decided }) => decided?.finding === 'passed');
    const points = passed.reduce((sum, marking) => sum + marking.points, 0);
    return {
      status,
      robot: this.program.robot.name,
      seed: this.#seed,
      time: secondsOf(this.#steps),
      points: round(points, 6),
      checks: this.#markings.map(describeCheck),
      reason,
    };
  }

  readonly #hear = (event: ArenaEvent): void => {
    if (event.kind === 'reset') this.interrupt('The arena was reset.');
    if (event.kind === 'safety' && event.robot === null) this.interrupt('The emergency stop was used.');
  };

  readonly #hearWorld = (): void => this.interrupt('The world was changed.');
  readonly #hearPlaced = (name: string): void => this.interrupt(`${name} was moved by hand.`);

  #listen(method: 'on' | 'off'): void {
    this.bridge[method]('step', this.#step);
    this.bridge[method]('event', this.#hear);
    this.bridge[method]('world', this.#hearWorld);
    this.bridge[method]('placed', this.#hearPlaced);
  }
}

const secondsOf = (steps: number): number => round(steps * STEP, 6);

function describeCheck({ check, decided }: Marking): CheckState {
  const progress = check.progress?.() ?? 0;
  if (!decided) return { status: 'open', time: null, progress, reason: null };
  const reason = decided.finding === 'passed' ? null : decided.finding;
  return { status: reason ? 'failed' : 'passed', time: secondsOf(decided.step), progress, reason };
}
