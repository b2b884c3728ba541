import { fromByteWidth } from 'flatbuffers/js/flexbuffers/bit-width-util.js';
import { Reference } from 'flatbuffers/js/flexbuffers/reference.js';
import { GREATEST_WORD, LEAST_WORD } from '../../../aseba/compiler/terms.js';

// Variables, events and constants travel as FlexBuffers, which end with their root's type and width.

/** The low two bits of a type are the logarithm of its width. */
const INT = 1 << 2;
const VECTOR = 10 << 2;
/** No variable or event is longer. */
const MOST_WORDS = 4096;

export const NO_VALUE: Uint8Array = Uint8Array.of(0, 0, 1);

export function encodeNumber(value: number): Uint8Array {
  return Uint8Array.of(value, value >> 8, INT | 1, 2);
}

/** An untyped vector: the library would write a typed one, on which tdmclient throws. */
export function encodeWords(words: readonly number[]): Uint8Array {
  const { length } = words;
  // As narrow as Mobsya's, so that tdmclient can read as many.
  if (2 * length <= 0xff && words.every((word) => word >= -0x80 && word < 0x80))
    return Buffer.of(length, ...words, ...words.map(() => INT), 2 * length, VECTOR, 1);
  // tdmclient reads only the low byte of the distance from the root. If that is 0, it finds an empty vector in
  // the padding, and goes on with the other variables instead of throwing.
  const least = 3 * length + (length % 2);
  const distance = least <= 0xff ? least : Math.ceil((least + 2) / 0x100) * 0x100;
  const bytes = Buffer.alloc(2 + distance + 4);
  bytes.writeUInt16LE(length);
  for (let index = 0; index < length; index++)
    bytes.writeUInt16LE((words[index] ?? 0) & 0xffff, 2 + 2 * index);
  bytes.fill(INT | 1, 2 + 2 * length, 2 + 3 * length);
  bytes.set([distance, distance >> 8, VECTOR | 1, 2], 2 + distance);
  return bytes;
}

/** The library looks for its items' types even after a typed vector, which has none. Hence the room at the end. */
function rootOf(bytes: Uint8Array): Reference {
  const padded = new Uint8Array(2 * bytes.length);
  padded.set(bytes);
  const [type = 0, width = 0] = bytes.subarray(-2);
  return new Reference(
    new DataView(padded.buffer),
    bytes.length - 2 - width,
    fromByteWidth(width),
    type,
    '/',
  );
}

/** Null is no word and a number is one. Gives nothing for anything but whole numbers of 16 bits. */
export function decodeWords(bytes: Uint8Array): number[] | undefined {
  if (bytes.length === 0) return [];
  try {
    const root = rootOf(bytes);
    if (root.isNull()) return [];
    if (root.isVector() && root.length() > MOST_WORDS) return undefined;
    const items = root.isVector()
      ? Array.from({ length: root.length() }, (_, index) => root.get(index))
      : [root];
    const words = items.map((item) => (item.isNumber() ? Number(item.floatValue() ?? item.intValue()) : NaN));
    const fits = (word: number): boolean =>
      Number.isInteger(word) && word >= LEAST_WORD && word <= GREATEST_WORD;
    return words.every(fits) ? words : undefined;
  } catch {
    return undefined;
  }
}
