import { LONGEST_TICK, type Timing } from './timing.js';

/** Seconds that a brake may need: the wait for a tick, the way to the robot, and the end of a pass there. */
const TIME_TO_BRAKE = 0.04;
/** A report is overdue after this many poll periods. */
const POLLS_OF_GRACE = 2;

/** Measures for how long a robot has not been heard. */
export class SilenceTimer {
  readonly #timing: Timing;
  #tickedAt: number;
  #reportedAt: number;
  /** In seconds for which the control loop ran. */
  #withoutMessage = 0;
  #withoutReport = 0;

  constructor(timing: Timing, now: number) {
    this.#timing = timing;
    this.#tickedAt = this.#reportedAt = now;
  }

  /** The wheels must stop now, if they are to stop within the timeout. */
  get reportsHaveStopped(): boolean {
    return this.#withoutReport >= this.#timing.timeout - TIME_TO_BRAKE;
  }

  get linkIsDead(): boolean {
    return this.#withoutMessage > this.#timing.longestSilence;
  }

  loopRuns(now: number): boolean {
    return now - this.#tickedAt < LONGEST_TICK;
  }

  /** In seconds, our own stalls included. */
  overdue(now: number): number {
    return Math.max(0, now - this.#reportedAt - POLLS_OF_GRACE * this.#timing.pollPeriod);
  }

  tick(now: number): void {
    const elapsed = Math.min(now - this.#tickedAt, LONGEST_TICK);
    this.#tickedAt = now;
    this.#withoutMessage += elapsed;
    this.#withoutReport += elapsed;
  }

  noteMessage(): void {
    this.#withoutMessage = 0;
  }

  noteReport(now: number): void {
    this.#withoutReport = 0;
    this.#reportedAt = now;
  }
}
