const LONGEST_CODE = 12;

/**
 * How many pixels the LZW stream at this offset holds. omggif reports a wrong number only by printing on standard
 * output, and goes on with a wrong picture.
 */
export function countGifPixels(bytes: Buffer, offset: number): number {
  const valueBits = bytes.readUInt8(offset);
  const [clear, end] = [2 ** valueBits, 2 ** valueBits + 1];
  /** The number of pixels that each code stands for. */
  const lengths = new Uint16Array(2 ** LONGEST_CODE).fill(1);
  let [codeBits, nextCode, previous, total] = [valueBits + 1, end + 1, 0, 0];
  let [waiting, waitingBits] = [0, 0];
  for (const byte of bytesOfBlocks(bytes, offset + 1)) {
    waiting |= byte << waitingBits;
    for (waitingBits += 8; waitingBits >= codeBits;) {
      const code = waiting & ((1 << codeBits) - 1);
      waiting >>= codeBits;
      waitingBits -= codeBits;
      if (code === end) return total;
      if (code === clear) {
        [codeBits, nextCode, previous] = [valueBits + 1, end + 1, 0];
        continue;
      }
      if (previous > 0 && nextCode < lengths.length) lengths[nextCode++] = previous + 1;
      previous = code < nextCode ? (lengths[code] ?? NaN) : NaN;
      total += previous;
      if (nextCode === 1 << codeBits && codeBits < LONGEST_CODE) codeBits++;
    }
  }
  return total;
}

/** Each block starts with its length, and an empty one is the last. */
function* bytesOfBlocks(bytes: Buffer, start: number): Generator<number> {
  for (let at = start, length; (length = bytes[at++]); at += length) yield* bytes.subarray(at, at + length);
}
