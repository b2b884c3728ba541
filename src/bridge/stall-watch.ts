import type { Clock } from '../support/clock.js';
import { LONGEST_CATCH_UP } from '../support/pacer.js';

/** Seconds. Reading what waits in the sockets takes a few turns of the event loop. */
const TIME_TO_DRAIN = 0.25;
/** Seconds. A connection's request is read in the turn after it was accepted. */
const TIME_TO_READ = 0.04;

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
    const gap = now - (this.#ranAt ?? now);
    // A stall in the middle of a turn is one that the loop notices only in its next.
    if (gap > LONGEST_CATCH_UP) this.noteStall();
    this.#toDrain -= Math.min(period, gap);
    this.#ranAt = now;
  }

  /** A server has more requests waiting than it serves in one turn. */
  noteBacklog(): void {
    if (this.requestsAreStale) this.noteStall();
  }

  /** A server has accepted a connection from a queue, in which others may follow. */
  noteQueuedConnection(): void {
    if (this.requestsAreStale) this.#toDrain = Math.max(this.#toDrain, TIME_TO_READ);
  }

  noteEnd(): void {
    this.#ranAt = undefined;
  }
}
