import type { Message, MessageBody } from '../../../aseba/messages.js';
import type { Channel } from './channel.js';

const PAGE_WORDS = 40;
/** Seconds after which a page may be read again. */
const RETRY_AFTER = 0.25;
const MOST_WAITING = 64;

interface Page {
  readonly start: number;
  readonly size: number;
  fetchedAt: number;
  askedAt: number;
  isWanted: boolean;
}

/** A copy of the robot's variables. However fast clients poll, the link carries one page at a time. */
export class VariableCache {
  readonly #words: Int16Array;
  readonly #channel: Channel;
  readonly #pages: Page[] = [];
  readonly #longestAge: number;
  readonly #answer: (start: number, values: Int16Array) => void;
  readonly #waiting = new Map<string, { start: number; count: number; since: number }>();

  /** Words older than `longestAge` seconds are read again before `answer` is called with them. */
  constructor(
    channel: Channel,
    size: number,
    longestAge: number,
    answer: (start: number, values: Int16Array) => void,
  ) {
    this.#channel = channel;
    this.#words = new Int16Array(size);
    this.#longestAge = longestAge;
    this.#answer = answer;
    for (let start = 0; start < size; start += PAGE_WORDS) {
      const never = { fetchedAt: -Infinity, askedAt: -Infinity };
      this.#pages.push({ start, size: Math.min(PAGE_WORDS, size - start), isWanted: false, ...never });
    }
    channel.on('message', (message) => this.#take(message));
  }

  /** Requests for the same words that wait together get one answer. */
  request(start: number, count: number): void {
    for (const page of this.#pagesOf(start, count)) page.isWanted = true;
    const key = `${start} ${count}`;
    if (!this.#waiting.has(key) && this.#waiting.size < MOST_WAITING)
      this.#waiting.set(key, { start, count, since: this.#channel.clock.now() - this.#longestAge });
    this.#answerWaiting();
  }

  /** These words have changed on the robot. */
  forget(start = 0, count = this.#words.length): void {
    for (const page of this.#pagesOf(start, count)) page.fetchedAt = page.askedAt = -Infinity;
  }

  /** A read of the wanted page that is the most out of date, if there is one. */
  nextRead(): MessageBody[] {
    const now = this.#channel.clock.now();
    const [page] = this.#pages
      .filter(({ isWanted, askedAt }) => isWanted && now - askedAt > Math.min(RETRY_AFTER, this.#longestAge))
      .sort((a, b) => (a.fetchedAt === b.fetchedAt ? 0 : a.fetchedAt - b.fetchedAt));
    if (!page) return [];
    page.askedAt = now;
    return [this.#channel.read(page.start, page.size)];
  }

  #pagesOf(start: number, count: number): Page[] {
    return this.#pages.slice(Math.floor(start / PAGE_WORDS), Math.ceil((start + count) / PAGE_WORDS));
  }

  #take(message: Message): void {
    if (message.type !== 'variables') return;
    const page = this.#pages[message.start / PAGE_WORDS];
    // A reply to a read from before `forget` may hold the old words.
    if (page?.size !== message.values.length || page.askedAt === -Infinity) return;
    this.#words.set(message.values, page.start);
    page.fetchedAt = this.#channel.clock.now();
    page.isWanted = false;
    this.#answerWaiting();
  }

  #answerWaiting(): void {
    for (const [key, { start, count, since }] of this.#waiting) {
      const stale = this.#pagesOf(start, count).filter(({ fetchedAt }) => fetchedAt < since);
      for (const page of stale) page.isWanted = true;
      if (stale.length > 0) continue;
      this.#waiting.delete(key);
      this.#answer(start, this.#words.slice(start, start + count));
    }
  }
}
