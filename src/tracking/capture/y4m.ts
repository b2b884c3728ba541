import { Failure } from '../../support/errors.js';
import type { Picture } from '../picture.js';

const NEWLINE = 0x0a;
const LONGEST_LINE = 256;
const MOST_PIXELS = 4096 * 3072;

/** Splits ffmpeg's grey YUV4MPEG2 stream into pictures: a line with their size, then a line and the pixels of each. */
export class Y4mReader {
  /** Two take turns, so that the newest stays whole while the next one arrives. */
  #pictures: Picture[] = [];
  #line = '';
  /** Of the picture that is arriving, or undefined within a line. */
  #filled: number | undefined;

  /** Each picture is good until the one after the next begins. */
  *read(chunk: Buffer): Generator<Picture> {
    for (let at = 0; at < chunk.length;) {
      const [picture] = this.#pictures;
      if (!picture || this.#filled === undefined) {
        at = this.#readLine(chunk, at);
        continue;
      }
      const copied = chunk.copy(picture.data, this.#filled, at);
      at += copied;
      this.#filled += copied;
      if (this.#filled < picture.data.length) return;
      this.#filled = undefined;
      this.#pictures.reverse();
      yield picture;
    }
  }

  #readLine(chunk: Buffer, start: number): number {
    const end = chunk.indexOf(NEWLINE, start);
    this.#line += chunk.toString('latin1', start, end < 0 ? chunk.length : end);
    if (this.#line.length > LONGEST_LINE) throw notPictures();
    if (end < 0) return chunk.length;

    if (this.#pictures.length === 0) this.#pictures = [blankPicture(this.#line), blankPicture(this.#line)];
    else if (this.#line.startsWith('FRAME')) this.#filled = 0;
    else throw notPictures();
    this.#line = '';
    return end + 1;
  }
}

function blankPicture(header: string): Picture {
  const [, width = 0, height = 0] = /^YUV4MPEG2 W(\d+) H(\d+) .*Cmono\b/.exec(header)?.map(Number) ?? [];
  if (width < 2 || height < 2) throw notPictures();
  if (width * height > MOST_PIXELS) {
    throw new Failure(`its pictures have ${width} x ${height} pixels, and the limit is 4096 x 3072`);
  }
  return { width, height, data: new Uint8Array(width * height) };
}

function notPictures(): Failure {
  return new Failure('ffmpeg sent something other than grey pictures');
}
