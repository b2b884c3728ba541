import type { MessageBody, MessageOf } from '../../../aseba/messages.js';
import type { Channel } from './channel.js';

const TAGS = 10;
/** The last few tags go this many seconds apart, so that a link which comes back is soon heard again. */
const SPARED_TAGS = 4;
const SPARED_SPACING = 0.08;
/** Seconds after which a request counts as lost. */
const EXPIRY = 0.6;

/**
 * Repeated reads of one run of words. A reply does not name its request, so each read asks for a different
 * number of spare words, by which its reply is known however many others were lost.
 */
export class Polls {
  readonly #channel: Channel;
  readonly #start: number;
  readonly #size: number;
  #askedAt = new Array<number>(TAGS).fill(-Infinity);

  constructor(channel: Channel, start: number, size: number) {
    this.#channel = channel;
    this.#start = start;
    this.#size = size;
  }

  /** The next read, or none while too many are unanswered. The tag that has waited longest goes first. */
  ask(): MessageBody[] {
    const now = this.#channel.clock.now();
    const oldest = Math.min(...this.#askedAt);
    const free = this.#askedAt.filter((time) => now - time >= EXPIRY).length;
    if (free === 0 || (free <= SPARED_TAGS && now - Math.max(...this.#askedAt) < SPARED_SPACING)) return [];
    const tag = this.#askedAt.indexOf(oldest);
    this.#askedAt[tag] = now;
    return [this.#channel.read(this.#start, this.#size + tag)];
  }

  /** The reads that are under way will match nothing. */
  forget(): void {
    this.#askedAt.fill(-Infinity);
  }

  /** When the read that this answers was sent, if it answers one. */
  match({ start, values }: MessageOf<'variables'>): number | undefined {
    const tag = values.length - this.#size;
    const askedAt = this.#askedAt[tag];
    if (start !== this.#start || askedAt === undefined || askedAt === -Infinity) return undefined;
    // Replies keep their order, so the earlier reads will get none.
    this.#askedAt = this.#askedAt.map((time) => (time <= askedAt ? -Infinity : time));
    return askedAt;
  }
}
