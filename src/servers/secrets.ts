import { createHash, timingSafeEqual } from 'node:crypto';
import type { Clock } from '../support/clock.js';

/** A page could otherwise try thousands a second. */
const WRONG_GUESSES = { most: 20, seconds: 60 };

export function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** Digests are of one length, so comparing them does not give away the secret's. */
export function isSecret(offered: string, secret: string): boolean {
  return timingSafeEqual(digest(offered), digest(secret));
}

/** Limits how often each address may be wrong about a secret that is short enough to guess. */
export class Guesses {
  readonly #wrong = new Map<string, number>();
  #countedSince = -Infinity;

  constructor(private readonly clock: Clock) {}

  judge(address: string, offered: string, secret: string): 'right' | 'wrong' | 'too many' {
    if (this.clock.now() - this.#countedSince > WRONG_GUESSES.seconds) {
      this.#countedSince = this.clock.now();
      this.#wrong.clear();
    }
    const wrong = this.#wrong.get(address) ?? 0;
    if (wrong >= WRONG_GUESSES.most) return 'too many';
    if (isSecret(offered, secret)) return 'right';
    this.#wrong.set(address, wrong + 1);
    return 'wrong';
  }
}
