import type { EpuckModel } from '../asercom/readings.js';
import { clamp } from '../../../support/numbers.js';
import { EMULATOR_STEP } from '../../emulation/emulator.js';

/** A motor steps once in a whole number of ticks of a timer. */
const TIMERS = {
  1: { topSpeed: 1000, rate: 10_000 },
  2: { topSpeed: 1100, rate: 50_000 },
};

/** One wheel's step timer, with the habits of each model's firmware. Speeds are in steps a second. */
export class Stepper {
  readonly #model: EpuckModel;
  readonly #rate: number;
  /** Ticks in one step of the emulator. */
  readonly #ticksPerStep: number;
  /** Ticks for one step, negative backwards and infinite at rest: as last asked for, and as the timer runs. */
  #wanted = Infinity;
  #period = Infinity;
  #elapsed = 0;
  /** Ticks of progress that restarts of the timer have thrown away, and that the wheel has not yet waited out. */
  #wasted = 0;

  constructor(model: EpuckModel) {
    this.#model = model;
    this.#rate = TIMERS[model].rate;
    this.#ticksPerStep = this.#rate * EMULATOR_STEP;
  }

  get speed(): number {
    return Number.isFinite(this.#wanted) ? this.#rate / this.#period : 0;
  }

  set(request: number): void {
    const { topSpeed } = TIMERS[this.#model];
    this.#wanted = request === 0 ? Infinity : Math.trunc(this.#rate / clamp(request, -topSpeed, topSpeed));
    if (this.#model === 1) {
      // It restarts the timer, also for the same speed.
      const share = Number.isFinite(this.#period) ? this.#elapsed / Math.abs(this.#period) : 0;
      this.#wasted = request === 0 ? 0 : this.#wasted + share * Math.abs(this.#wanted);
      this.#takeWanted();
    } else if (this.#halfStep <= this.#ticksPerStep || this.#period === Infinity) {
      this.#takeWanted();
    }
  }

  /** Lets one step of the emulator pass, and gives the mean speed in it. */
  advance(): number {
    const { speed } = this;
    const waiting = Math.min(this.#wasted, this.#ticksPerStep);
    this.#wasted -= waiting;
    this.#elapsed += this.#ticksPerStep;
    // An e-puck2 takes a new speed only once the half step in progress is over.
    if (this.#model === 2 && this.#elapsed >= this.#halfStep) this.#takeWanted();
    this.#elapsed %= Math.abs(this.#period);
    return speed * (1 - waiting / this.#ticksPerStep);
  }

  get #halfStep(): number {
    return Math.abs(this.#period) / 2;
  }

  #takeWanted(): void {
    this.#period = this.#wanted;
    this.#elapsed = 0;
  }
}
