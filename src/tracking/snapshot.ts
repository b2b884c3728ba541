import { encode } from 'jpeg-js';
import type { Picture } from './picture.js';

const WIDEST = 960;
const QUALITY = 75;

/** A picture as a JPEG for the viewer, shrunk by a whole factor. */
export function toJpeg(picture: Picture): Uint8Array {
  const factor = Math.ceil(picture.width / WIDEST);
  const width = Math.floor(picture.width / factor);
  const height = Math.max(1, Math.floor(picture.height / factor));
  const data = new Uint8Array(4 * width * height);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      let sum = 0;
      for (let row = y * factor; row < (y + 1) * factor; row++) {
        for (let column = x * factor; column < (x + 1) * factor; column++) {
          sum += picture.data[row * picture.width + column] ?? 0;
        }
      }
      data[at] = data[at + 1] = data[at + 2] = sum / (factor * factor);
    }
  }
  return encode({ width, height, data }, QUALITY).data;
}
