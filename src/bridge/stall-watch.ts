import type { Clock } from '../support/clock.js';
import { LONGEST_CATCH_UP } from '../support/pacer.js';

/** Seconds. Reading what waits in the sockets takes a few turns of the event loop. */
const TIME_TO_DRAIN = 0.25;

/**
 * Tells a new request from one that waited in a socket while the daemon was stalled. Neither carries a time,
 * so every request counts as old until the loop has run for a moment with nothing left to read.
 */
export class StallWatch {
  #ranAt: number | undefined;
  /** Seconds for which the loop has yet to run. The time of a further stall does not count. */
  #toDrain = 0;

  constructor(readonly clock: Clock) {}

  /** A socket may be read before the loop's timer fires, so this does not wait for the loop to notice. */
  get requestsAreStale(): boolean {
    return this.#toDrain > 0 || this.clock.now() - (this.#ranAt ?? Infinity) > LONGEST_CATCH_UP;
  }

  noteStall(): void {
    this.#toDrain = TIME_TO_DRAIN;
  }

  /** The control loop has taken a turn, which stands for at most `period` seconds. */
  noteTurn(period: number): void {
    const now = this.clock.now();
    this.#toDrain -= Math.min(period, now - (this.#ranAt ?? now));
    this.#ranAt = now;
  }

  /** A server has more requests waiting than it serves in one turn. */
  noteBacklog(): void {
    if (this.requestsAreStale) this.noteStall();
  }

  noteEnd(): void {
    this.#ranAt = undefined;
  }
}
