import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { crc32, createDeflate } from 'node:zlib';
import type { Image } from './image.js';

const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const EIGHT_BIT_RGB = [8, 2, 0, 0, 0];

/**
 * An opaque PNG, thinned out to at most `longestSide` pixels a side. It is made row by row: pngjs would
 * hold up the control loop for seconds with a large floor.
 */
export async function encodePng(image: Image, longestSide = Infinity): Promise<Buffer> {
  const stride = Math.max(1, image.width / longestSide, image.height / longestSide);
  const width = Math.max(1, Math.round(image.width / stride));
  const height = Math.max(1, Math.round(image.height / stride));
  function* rows(): Generator<Buffer> {
    for (let y = 0; y < height; y++) {
      // Its first byte says that the row is not filtered.
      const row = Buffer.alloc(1 + 3 * width);
      for (let x = 0, to = 1; x < width; x++) {
        const from = 4 * (Math.floor(y * stride) * image.width + Math.floor(x * stride));
        for (let channel = 0; channel < 3; channel++) row[to++] = image.data[from + channel] ?? 0;
      }
      yield row;
    }
  }
  const pixels = await pipeline(rows, createDeflate(), buffer);
  const header = Buffer.from([...uint32(width), ...uint32(height), ...EIGHT_BIT_RGB]);
  const parts = [chunk('IHDR', header), chunk('IDAT', pixels), chunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([SIGNATURE, ...parts.flat()]);
}

function chunk(type: string, content: Buffer): Buffer[] {
  return [uint32(content.length), Buffer.from(type), content, uint32(crc32(content, crc32(type)))];
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
