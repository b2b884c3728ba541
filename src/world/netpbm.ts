/** PPM and PGM, in text (P3, P2) and binary (P6, P5) form. */
export interface NetpbmHeader {
  readonly width: number;
  readonly height: number;
  readonly channels: 1 | 3;
  readonly isText: boolean;
  /** The sample value that means white. */
  readonly white: number;
  /** Where the header's last number ends. */
  readonly end: number;
}

const [LINE_FEED, RETURN, SPACE, HASH, ZERO, NINE] = [0x0a, 0x0d, 0x20, 0x23, 0x30, 0x39];

class NumberScanner {
  constructor(
    readonly bytes: Buffer,
    public at: number,
  ) {}

  next(): number {
    let inComment = false;
    for (; this.at < this.bytes.length; this.at++) {
      const byte = this.#byte();
      if (byte === HASH) inComment = true;
      else if (byte === LINE_FEED || byte === RETURN) inComment = false;
      else if (!inComment && byte > SPACE) break;
    }
    const start = this.at;
    let value = 0;
    for (; this.#byte() >= ZERO && this.#byte() <= NINE; this.at++) value = value * 10 + this.#byte() - ZERO;
    if (this.at === start) throw new Error(`a number is missing at byte ${start}`);
    return value;
  }

  #byte(): number {
    return this.bytes[this.at] ?? 0;
  }
}

export function readNetpbmHeader(bytes: Buffer): NetpbmHeader {
  const kind = bytes.toString('latin1', 0, 2);
  const scanner = new NumberScanner(bytes, 2);
  const [width, height, white] = [scanner.next(), scanner.next(), scanner.next()];
  if (white < 1 || white > 0xffff) throw new Error(`its largest value is ${white}, outside 1 to 65535`);
  const channels = kind === 'P3' || kind === 'P6' ? 3 : 1;
  return { width, height, white, channels, isText: kind === 'P2' || kind === 'P3', end: scanner.at };
}

/** Returns four bytes a pixel. */
export function decodeNetpbm(bytes: Buffer, header: NetpbmHeader): Uint8Array {
  const nextSample = sampleReader(bytes, header);
  const nextByte = (): number => Math.round((Math.min(nextSample(), header.white) * 255) / header.white);
  const data = new Uint8Array(header.width * header.height * 4).fill(255);
  for (let at = 0; at < data.length; at += 4) {
    const red = nextByte();
    data[at] = red;
    data[at + 1] = header.channels === 3 ? nextByte() : red;
    data[at + 2] = header.channels === 3 ? nextByte() : red;
  }
  return data;
}

function sampleReader(bytes: Buffer, header: NetpbmHeader): () => number {
  const sampleSize = !header.isText && header.white > 255 ? 2 : 1;
  const needed = header.width * header.height * header.channels * sampleSize;
  const available = bytes.length - header.end - 1;
  if (available < needed) throw new Error('it ends before its last pixel');
  if (header.isText) {
    const scanner = new NumberScanner(bytes, header.end);
    return () => scanner.next();
  }
  // One byte of white space ends the header. A Windows writer makes that two, and the length shows it.
  const hasCrLf = bytes[header.end] === RETURN && bytes[header.end + 1] === LINE_FEED && available > needed;
  let at = header.end + (hasCrLf ? 2 : 1) - sampleSize;
  return () => bytes.readUIntBE((at += sampleSize), sampleSize);
}
