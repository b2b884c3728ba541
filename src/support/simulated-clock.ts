import type { Cancel, Clock } from './clock.js';

const ROUNDING = 1e-9;

interface Timer {
  readonly due: number;
  action: (() => void) | undefined;
}

/** Time that passes only when it is told to. */
export class SimulatedClock implements Clock {
  #now = 0;
  readonly #timers: Timer[] = [];

  /** `nextTurn` resolves in the event loop's next turn, by when all promises that can settle have. */
  constructor(private readonly nextTurn: () => Promise<unknown>) {}

  now(): number {
    return this.#now;
  }

  after(seconds: number, action: () => void): Cancel {
    const timer: Timer = { due: this.#now + Math.max(0, seconds), action };
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return () => void (timer.action = undefined);
  }

  /** Runs the timers that fall due, and lets promises settle before time moves on. */
  async advance(seconds: number): Promise<void> {
    const end = this.#now + seconds;
    await this.nextTurn();
    while (this.#nextDue <= end + ROUNDING) {
      this.#now = Math.max(this.#now, this.#nextDue);
      while (this.#nextDue <= this.#now + ROUNDING) this.#timers.shift()?.action?.();
      await this.nextTurn();
    }
    this.#now = Math.max(this.#now, end);
  }

  get #nextDue(): number {
    return this.#timers[0]?.due ?? Infinity;
  }
}
