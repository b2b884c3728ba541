import type { Clock } from '../../support/clock.js';
import { type Ffmpeg, spawnFfmpeg, startFfmpeg } from './ffmpeg.js';

/** Seconds. A broken JPEG gives no picture, so the decoder is waited for this long, or a few times as long as last time. */
const PATIENCE = { atFirst: 1, least: 0.1, factor: 3 };
const HEADING = /Content-length: (\d+)\r\n\r\n/;
const LONGEST_HEADING = 256;

/**
 * Reads a camera that sends JPEGs. One ffmpeg only receives them, and another decodes one at a time. Those that
 * come meanwhile are dropped, so on a slow machine they cannot pile up in the network's or the driver's buffers.
 */
export function startJpegStream(options: readonly string[], address: string, clock: Clock): Ffmpeg {
  const receiver = spawnFfmpeg(options, address, ['-c:v', 'copy', '-flush_packets', '1', '-f', 'mpjpeg']);
  const decoder = startFfmpeg(['-probesize', '32', '-analyzeduration', '0', '-f', 'mpjpeg'], 'pipe:0');
  const splitter = new JpegSplitter();
  let sentAt = -Infinity;
  let patience = PATIENCE.atFirst;
  let isIdle = true;

  receiver.pictures.on('data', (chunk: Buffer) => {
    const jpeg = splitter.read(chunk).at(-1);
    if (!jpeg || !(isIdle || clock.now() - sentAt > patience)) return;
    [isIdle, sentAt] = [false, clock.now()];
    decoder.input.write(`\r\n--frame\r\nContent-type: image/jpeg\r\nContent-length: ${jpeg.length}\r\n\r\n`);
    decoder.input.write(jpeg);
  });
  void receiver.ended.then(() => decoder.input.end());

  return {
    ...decoder,
    ended: Promise.race([receiver.ended, decoder.ended]).then(
      async (words) => words ?? (await decoder.ended),
    ),
    askForNext() {
      patience = Math.max(PATIENCE.least, PATIENCE.factor * (clock.now() - sentAt));
      // What came while this thread was busy is stale. It is read, and so dropped, between these two turns.
      clock.after(0, () => clock.after(0, () => (isIdle = true)));
    },
    kill() {
      receiver.kill();
      decoder.kill();
    },
  };
}

/** Splits what ffmpeg writes as `mpjpeg`, where a heading gives the length of each JPEG. */
export class JpegSplitter {
  #chunks: Buffer[] = [];
  #missing = 0;

  read(chunk: Buffer): Buffer[] {
    this.#chunks.push(chunk);
    this.#missing -= chunk.length;
    if (this.#missing > 0) return [];

    const jpegs: Buffer[] = [];
    for (let bytes = Buffer.concat(this.#chunks); ;) {
      const heading = HEADING.exec(bytes.toString('latin1', 0, LONGEST_HEADING));
      const start = heading ? heading.index + heading[0].length : bytes.length + 1;
      const end = start + Number(heading?.[1] ?? 0);
      [this.#chunks, this.#missing] = [[bytes], end - bytes.length];
      if (this.#missing > 0) return jpegs;
      jpegs.push(bytes.subarray(start, end));
      bytes = bytes.subarray(end);
    }
  }
}
