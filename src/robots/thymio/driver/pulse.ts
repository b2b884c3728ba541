import { randomInt } from 'node:crypto';
import type { Report } from '../../../aseba/guard/memory.js';
import type { Timing } from './timing.js';

/** Seconds for which the guard's count may stand still, as it does during a program's long handler. */
export const LONGEST_FREEZE = 0.2;

/** Tells from the replies whether the guard that was loaded still runs. */
export class Pulse {
  readonly #timing: Timing;
  #signature = randomInt(0x7fff);
  #ranAt = -Infinity;
  /** The word in the latest reply which suggests that the guard is gone or frozen. */
  #doubt: number | undefined;

  constructor(timing: Timing) {
    this.#timing = timing;
  }

  /** When the guard was last known to run. */
  get ranAt(): number {
    return this.#ranAt;
  }

  isSteady(now: number): boolean {
    return this.#doubt === undefined && now - this.#ranAt < LONGEST_FREEZE + this.#timing.pollPeriod;
  }

  /** For the next load. */
  newSignature(): number {
    return (this.#signature = (this.#signature % 0x7fff) + 1);
  }

  noteRun(time: number): void {
    this.#ranAt = Math.max(this.#ranAt, time);
    this.#doubt = undefined;
  }

  /** Takes a reply that showed no new run, though one was due for `overdue` seconds. Gives a sure verdict or none. */
  diagnose(
    { signature, runs }: Partial<Pick<Report, 'signature' | 'runs'>>,
    overdue: number,
  ): 'gone' | 'frozen' | undefined {
    const isForeign = signature !== this.#signature;
    const earlier = this.#doubt;
    this.#doubt = isForeign ? signature : overdue > LONGEST_FREEZE ? runs : undefined;
    if (this.#doubt === undefined || earlier === undefined) return undefined;
    // Noise on the wire does not say the same thing twice.
    if (this.#doubt !== earlier && overdue < this.#timing.longestSilence) return undefined;
    this.#doubt = undefined;
    return isForeign ? 'gone' : 'frozen';
  }
}
