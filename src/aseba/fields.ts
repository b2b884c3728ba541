import { toInt16 } from '../support/numbers.js';
import type { Parameter } from './messages.js';

/** Reads past the end give zeros, and leave `remaining` negative. */
export class PayloadReader {
  #position = 0;

  constructor(readonly bytes: Uint8Array) {}

  get remaining(): number {
    return this.bytes.length - this.#position;
  }

  byte(): number {
    return this.bytes[this.#position++] ?? 0;
  }
}

/** How one kind of value travels. `least` and `most` bound its size in bytes. */
export interface Field<Value> {
  readonly least: number;
  readonly most: number;
  read(reader: PayloadReader): Value;
  write(value: Value, bytes: number[]): void;
}

export const byte: Field<number> = {
  least: 1,
  most: 1,
  read: (reader) => reader.byte(),
  write: (value, bytes) => bytes.push(value & 0xff),
};

export const word: Field<number> = {
  least: 2,
  most: 2,
  read: (reader) => reader.byte() | (reader.byte() << 8),
  write: (value, bytes) => bytes.push(value & 0xff, (value >> 8) & 0xff),
};

export const signedWord: Field<number> = { ...word, read: (reader) => toInt16(word.read(reader)) };

/** Items up to the end of the payload. */
export function rest(item: Field<number>, mostItems = Infinity): Field<readonly number[]> {
  return {
    least: 0,
    most: mostItems * item.most,
    read(reader) {
      const items = [];
      while (reader.remaining > 0) items.push(item.read(reader));
      return items;
    },
    write: (items, bytes) => items.forEach((value) => item.write(value, bytes)),
  };
}

/** Items that follow their number. */
export function counted<Item>(count: Field<number>, item: Field<Item>): Field<readonly Item[]> {
  return {
    least: count.least,
    most: Infinity,
    read(reader) {
      const items = [];
      for (let left = count.read(reader); left > 0 && reader.remaining >= 0; left--)
        items.push(item.read(reader));
      return items;
    },
    write(items, bytes) {
      count.write(items.length, bytes);
      for (const value of items) item.write(value, bytes);
    },
  };
}

const MAX_TEXT_BYTES = 255;
const textBytes = counted(byte, byte);

/** Text that is too long is cut between two characters. */
export const text: Field<string> = {
  least: 1,
  most: 1 + MAX_TEXT_BYTES,
  read: (reader) => new TextDecoder().decode(Uint8Array.from(textBytes.read(reader))),
  write(value, bytes) {
    const encoded = new Uint8Array(MAX_TEXT_BYTES);
    textBytes.write([...encoded.subarray(0, new TextEncoder().encodeInto(value, encoded).written)], bytes);
  },
};

export const parameter: Field<Parameter> = {
  least: signedWord.least + text.least,
  most: signedWord.most + text.most,
  read: (reader) => ({ size: signedWord.read(reader), name: text.read(reader) }),
  write({ size, name }, bytes) {
    signedWord.write(size, bytes);
    text.write(name, bytes);
  },
};
