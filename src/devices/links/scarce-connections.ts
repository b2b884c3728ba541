import type { Clock } from '../../support/clock.js';
import { Failure } from '../../support/errors.js';
import type { Link } from './link.js';

/** This many connections may follow each other at once, since each one stops a robot that is rolling. */
const BURST = 3;
/** Seconds. After those, the time from one to the next doubles. */
const FIRST_WAIT = 10;
const LONGEST_WAIT = 60;
const FORGOTTEN_AFTER = 120;

/** Connections to a far end that takes only a few in all, and then has to be switched off and on. */
export class ScarceConnections {
  readonly #clock: Clock;
  /** Open, and so far of no use to anyone. */
  #unused: Link | undefined;
  #openedAt = -Infinity;
  #inARow = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Gives `use` a link to take over. If that fails, the link stays open for the next attempt. */
  async attempt<Result>(open: () => Promise<Link>, use: (link: Link) => Promise<Result>): Promise<Result> {
    const result = await use(this.#unused ?? (await this.#open(open)));
    this.#unused = undefined;
    return result;
  }

  async close(): Promise<void> {
    const unused = this.#unused;
    this.#unused = undefined;
    await unused?.close();
  }

  /** An `open` that fails has used none up. */
  async #open(open: () => Promise<Link>): Promise<Link> {
    const since = this.#clock.now() - this.#openedAt;
    if (since > FORGOTTEN_AFTER) this.#inARow = 0;
    if (this.#inARow >= BURST && since < Math.min(FIRST_WAIT * 2 ** (this.#inARow - BURST), LONGEST_WAIT)) {
      throw new Failure(
        'its connections keep ending, and its firmware takes only a few until it is switched off, so the next one ' +
          `waits for up to ${LONGEST_WAIT} s. Bring it nearer to the access point, and check its battery.`,
      );
    }
    const link = await open();
    this.#openedAt = this.#clock.now();
    this.#inARow++;
    return (this.#unused = link.once('lost', () => (this.#unused = undefined)));
  }
}
