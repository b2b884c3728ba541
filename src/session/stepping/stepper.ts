import { STEP } from '../../arena/body.js';
import type { Refusal } from '../../support/errors.js';

/** Seconds in one step of a script. */
export const LONGEST_STEP = 3600;

/** A script that asks for time to pass. */
export interface Script {
  readonly label: string;
  /** Comes again and again while it waits beside devices, which must not count as its silence. */
  keepAlive(): void;
  /** It can step no more, for this reason. */
  drop(refusal: Refusal): void;
}

/** One script's way to let time pass, in lockstep or by the clock. It takes one step at a time. */
export interface Stepper {
  /** `begin` comes just before the time passes, and `end` at the very moment when it has passed. */
  step(seconds: number, begin: () => void, end: () => void): void;
  /** A step that is under way never ends. */
  leave(): void;
}

/** Turns seconds into the arena's steps, rounding only their sum so that short times add up. */
export class StepCounter {
  #seconds = 0;
  #steps = 0;

  stepsIn(seconds: number): number {
    const before = this.#steps;
    this.#seconds += seconds;
    this.#steps = Math.round(this.#seconds / STEP);
    return this.#steps - before;
  }

  reset(): void {
    this.#seconds = this.#steps = 0;
  }
}
