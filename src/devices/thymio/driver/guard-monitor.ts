import type { Timing } from './timing.js';

/** Seconds for which the guard's count of runs may stand still, as it can while the SD card is written. */
const LONGEST_FREEZE = 0.2;

/** Tells from the replies whether the guard that was loaded still runs. */
export class GuardMonitor {
  readonly #timing: Timing;
  #signature = NaN;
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

  runsSteadily(now: number): boolean {
    return this.#doubt === undefined && now - this.#ranAt < LONGEST_FREEZE + this.#timing.pollPeriod;
  }

  noteLoad(signature: number, now: number): void {
    this.#signature = signature;
    this.noteRun(now);
  }

  noteRun(time: number): void {
    this.#ranAt = Math.max(this.#ranAt, time);
    this.#doubt = undefined;
  }

  /**
   * Takes the unchecked words of a report that showed no new run, though one was due for `overdue` seconds.
   * Gives a sure verdict or none.
   */
  diagnose([signature, runs]: readonly number[], overdue: number): 'gone' | 'frozen' | undefined {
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
