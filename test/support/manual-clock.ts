import { setImmediate as settlePromises } from 'node:timers/promises';
import { EMULATOR_STEP } from '../../src/devices/emulation/emulator.js';
import { loadEverything } from '../../src/devices/drivers.js';
import { SimulatedClock } from '../../src/support/simulated-clock.js';

// Simulated time would run on while these load.
await loadEverything();

/** Simulated time. Nothing happens until a test moves it on. */
export class ManualClock extends SimulatedClock {
  constructor() {
    super(settlePromises);
  }

  /** Repeats an action until the function that comes back is called. */
  every(seconds, action) {
    const repeat = () => {
      cancel = this.after(seconds, repeat);
      action();
    };
    let cancel = this.after(seconds, repeat);
    return () => cancel();
  }

  /** Keeps an emulator running in this time. */
  run(emulator) {
    return this.every(EMULATOR_STEP, () => emulator.step());
  }

  /** Moves on until the condition holds, and says how long that took. Fails after `limit` seconds. */
  async until(condition, limit = 30) {
    const start = this.now();
    while (!condition()) {
      if (this.now() - start > limit) throw new Error(`Still not so after ${limit} s: ${condition}`);
      await this.advance(0.01);
    }
    return this.now() - start;
  }

  /** Moves on until the promise settles, and settles as it does. */
  async settle(promise, limit = 30) {
    let settled = false;
    const note = () => (settled = true);
    promise.then(note, note);
    await this.until(() => settled, limit);
    return promise;
  }
}

/** The time of a process that can be suspended. Timers that fall due meanwhile fire as it wakes. */
export class FreezableClock {
  #wakesAt = -Infinity;

  constructor(clock) {
    this.clock = clock;
  }

  now() {
    return this.clock.now();
  }

  after(seconds, action) {
    const fire = () => {
      const wait = this.#wakesAt - this.now();
      if (wait > 1e-9) cancel = this.clock.after(wait, fire);
      else action();
    };
    let cancel = this.clock.after(seconds, fire);
    return () => cancel();
  }

  freeze(seconds) {
    this.#wakesAt = this.now() + seconds;
  }
}
