import { STEP } from '../../arena/body.js';
import type { Refusal } from '../../support/errors.js';

/** Seconds in one step of a script. */
export const LONGEST_STEP = 3600;

/** A script that asks for time to pass. */
export interface Script {
  readonly label: string;
  /** Comes again and again while it waits in real time, which must not count as its silence. */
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

/** Turns seconds into the arena's steps, and carries the remainder over so that short times add up. */
export class StepCounter {
  #remainder = 0;

  stepsIn(seconds: number): number {
    const steps = Math.max(0, Math.round((this.#remainder += seconds / STEP)));
    this.#remainder -= steps;
    return steps;
  }

  reset(): void {
    this.#remainder = 0;
  }
}
