import { outOfBounds } from './fault.js';
import { ANY, ANY_OTHER, native, valueOf, type Native } from './native.js';

const HEADER_WORDS = 2;

/** A program's array as a deque: the number of items, the position of the first, then a ring. */
class Deque {
  readonly #ring: Int16Array;

  constructor(readonly words: Int16Array) {
    this.#ring = words.subarray(HEADER_WORDS);
    // The program can write the header itself, so it is not trusted.
    if (this.size < 0 || this.size > this.#ring.length) throw outOfBounds(this.#ring.length, this.size);
  }

  get size(): number {
    return valueOf(this.words);
  }

  get(index: number, dest: Int16Array): void {
    this.#check(index, dest.length);
    for (let item = 0; item < dest.length; item++) dest[item] = valueOf(this.#ring, this.#slot(index + item));
  }

  set(index: number, source: Int16Array): void {
    this.#check(index, source.length);
    source.forEach((value, item) => (this.#ring[this.#slot(index + item)] = value));
  }

  insert(index: number, source: Int16Array): void {
    const { size } = this;
    const count = source.length;
    this.#check(index, 0);
    if (size + count > this.#ring.length) throw outOfBounds(this.#ring.length, size + count - 1);
    if (this.#isNearFront(index)) {
      this.#move(0, index, -count);
      this.words[1] = this.#slot(-count);
    } else this.#move(index, size, count);
    this.words[0] = size + count;
    this.set(index, source);
  }

  erase(index: number, count: number): void {
    this.#check(index, count);
    if (this.#isNearFront(index)) {
      this.#move(0, index, count);
      this.words[1] = this.#slot(count);
    } else this.#move(index + count, this.size, -count);
    this.words[0] = this.size - count;
  }

  take(index: number, dest: Int16Array): void {
    this.get(index, dest);
    this.erase(index, dest.length);
  }

  #isNearFront(index: number): boolean {
    return index < this.size >> 1;
  }

  #check(index: number, count: number): void {
    if (index < 0 || count < 0 || index + count > this.size)
      throw outOfBounds(this.size, index < 0 ? index : index + count - 1);
  }

  #slot(index: number): number {
    const capacity = this.#ring.length;
    return (((valueOf(this.words, 1) + index) % capacity) + capacity) % capacity;
  }

  /** Moves the items from `start` up to `end` by `distance`, the leading one first. */
  #move(start: number, end: number, distance: number): void {
    for (let moved = 0; moved < end - start; moved++) {
      const index = distance > 0 ? end - 1 - moved : start + moved;
      this.#ring[this.#slot(index + distance)] = valueOf(this.#ring, this.#slot(index));
    }
  }
}

function dequeNative(
  name: string,
  doc: string,
  sizes: Record<string, number>,
  run: (deque: Deque, ...args: Int16Array[]) => void,
): Native<unknown> {
  return native(`deque.${name}`, doc, { deque: ANY, ...sizes }, (_, words, ...args) =>
    run(new Deque(words), ...args),
  );
}

/** In the order of the firmware's table. */
export const DEQUE_NATIVES: readonly Native<unknown>[] = [
  dequeNative('size', 'Counts the items', { size: 1 }, (deque, size) => size.fill(deque.size)),
  dequeNative('get', 'Reads the items at index', { dest: ANY_OTHER, index: 1 }, (deque, dest, index) =>
    deque.get(valueOf(index), dest),
  ),
  dequeNative('set', 'Overwrites the items at index', { src: ANY_OTHER, index: 1 }, (deque, source, index) =>
    deque.set(valueOf(index), source),
  ),
  dequeNative('insert', 'Adds items at index', { src: ANY_OTHER, index: 1 }, (deque, source, index) =>
    deque.insert(valueOf(index), source),
  ),
  dequeNative('erase', 'Removes count items at index', { index: 1, count: 1 }, (deque, index, count) =>
    deque.erase(valueOf(index), valueOf(count)),
  ),
  dequeNative('push_front', 'Adds items at the front', { src: ANY_OTHER }, (deque, source) =>
    deque.insert(0, source),
  ),
  dequeNative('push_back', 'Adds items at the back', { src: ANY_OTHER }, (deque, source) =>
    deque.insert(deque.size, source),
  ),
  dequeNative('pop_front', 'Takes items from the front', { dest: ANY_OTHER }, (deque, dest) =>
    deque.take(0, dest),
  ),
  dequeNative('pop_back', 'Takes items from the back', { dest: ANY_OTHER }, (deque, dest) =>
    deque.take(deque.size - dest.length, dest),
  ),
];
