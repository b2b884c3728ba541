import { STEP } from '../arena/body.js';
import { Failure } from '../support/errors.js';
import { round } from '../support/numbers.js';
import { startEntrants, stopPrograms } from '../session/match/entrants.js';
import { watchForInterruptions } from '../session/match/interruptions.js';
import type { Session } from '../session/session.js';
import { HangWatch } from './hang-watch.js';

export interface RobotResult {
  readonly robot: string;
  readonly score: number;
  readonly won: boolean;
  readonly x: number;
  readonly y: number;
  readonly distance: number;
  readonly contacts: number;
  /** Why its program ended early. It completes "The program has ended: ...". */
  readonly failure?: string | undefined;
}

export interface TrialResult {
  readonly seed: number;
  readonly time: number;
  readonly robots: readonly RobotResult[];
}

/** One trial's time and result: the referee's, or in a world without a match its own. */
export class Trial {
  readonly #session: Session;
  readonly #isRefereed: boolean;
  readonly #lastStep: number;
  readonly #failures = new Map<string, string>();
  #findInterruption: () => string | undefined = () => undefined;
  #before: readonly { distance: number; contactsBegun: number }[] = [];
  #hangWatches: readonly HangWatch[] = [];
  #steps = 0;
  #ending: TrialResult | Failure | undefined;

  constructor(session: Session, seconds: number) {
    this.#session = session;
    this.#isRefereed = session.bridge.world.match !== undefined;
    this.#lastStep = Math.round(seconds / STEP);
  }

  get isOver(): boolean {
    return this.#ending !== undefined;
  }

  get time(): number {
    return round(this.#steps * STEP, 6);
  }

  start(): void {
    const { bridge, referee, programs } = this.#session;
    for (const robot of bridge.robots) robot.checkMayStart();
    if (this.#isRefereed) {
      referee.start(0);
    } else {
      bridge.arena.settle();
      startEntrants(programs);
      const { arena } = bridge;
      const findMishap = watchForInterruptions(bridge);
      this.#findInterruption = () => {
        if (bridge.stopped) return 'The emergency stop was used.';
        return bridge.arena === arena ? findMishap() : 'The arena was reset.';
      };
    }
    this.#hangWatches = programs.all.map((target) => new HangWatch(target));
    this.#before = bridge.robots.map(({ body: { distance, contactsBegun } }) => ({
      distance,
      contactsBegun,
    }));
  }

  noteFailure(robotName: string, reason: string): void {
    this.#failures.set(robotName, reason);
    this.#session.referee.forfeit(robotName, reason);
  }

  step(): void {
    if (this.isOver) return;
    this.#steps++;
    for (const watch of this.#hangWatches) {
      const reason = watch.check(this.#steps);
      if (reason === undefined) continue;
      watch.target.stop();
      this.noteFailure(watch.target.robot.name, reason);
    }
    const interruption = this.#findInterruption();
    if (interruption) this.#end(interruption);
    else if (this.#isRefereed ? !this.#session.referee.isUnderWay : this.#steps >= this.#lastStep)
      this.#end();
  }

  result(): TrialResult {
    if (!this.#ending || this.#ending instanceof Failure)
      throw this.#ending ?? new Error('The trial is not over.');
    // In real time, a program that hangs near the end is found out only after it.
    const robots = this.#ending.robots.map((result) => ({
      ...result,
      failure: this.#failures.get(result.robot),
    }));
    return { ...this.#ending, robots };
  }

  #end(interruption?: string): void {
    const { bridge, referee, programs } = this.#session;
    const match = this.#isRefereed ? referee.state() : undefined;
    for (const { robot, ending } of programs.all)
      if (ending && ending.kind !== 'stopped') this.#failures.set(robot.name, ending.reason);
    stopPrograms(programs);
    if (match?.outcome === 'interrupted' || interruption) {
      this.#ending = new Failure(`The trial was interrupted. ${interruption ?? match?.reason}`);
      return;
    }
    const robots = bridge.robots.map(({ name, body }, index) => ({
      robot: name,
      score: match?.scores[name] ?? 0,
      won: match?.winner === name,
      x: body.x,
      y: body.y,
      distance: body.distance - (this.#before[index]?.distance ?? 0),
      contacts: body.contactsBegun - (this.#before[index]?.contactsBegun ?? 0),
    }));
    this.#ending = { seed: bridge.seed, time: this.time, robots };
  }
}
