import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { PNG } from 'pngjs';
import type { Image } from '../../world/image.js';

/** In pixels. Phones refuse larger textures, and encoding them would hold up the control loop. */
const LONGEST_SIDE = 2048;
const ROWS_PER_TURN = 32;
const RGB = { colorType: 2, inputColorType: 2, inputHasAlpha: false, filterType: 0 } as const;

const encoded = new WeakMap<Image, Promise<Buffer>>();

/** A ground image as an opaque PNG, made once and only when asked for. */
export function groundPng(image: Image): Promise<Buffer> {
  const png = encoded.get(image) ?? encode(image);
  encoded.set(image, png);
  return png;
}

async function encode(image: Image): Promise<Buffer> {
  const stride = Math.max(1, image.width / LONGEST_SIDE, image.height / LONGEST_SIDE);
  const width = Math.max(1, Math.round(image.width / stride));
  const height = Math.max(1, Math.round(image.height / stride));
  const data = Buffer.alloc(width * height * 3);
  let to = 0;
  for (let row = 0; row < height; row++) {
    const rowStart = Math.floor(row * stride) * image.width;
    for (let column = 0; column < width; column++) {
      const from = (rowStart + Math.floor(column * stride)) * 4;
      for (let channel = 0; channel < 3; channel++) data[to++] = image.data[from + channel] ?? 0;
    }
    if (row % ROWS_PER_TURN === 0) await nextTurn();
  }
  const png = Object.assign(new PNG({ ...RGB, deflateStrategy: 0, deflateLevel: 6 }), {
    width,
    height,
    data,
  });
  return buffer(png.pack().pipe(new PassThrough()));
}
