import { encodePng } from '../../world/encode-png.js';
import type { Image } from '../../world/image.js';

/** In pixels. Phones refuse larger textures. */
const LONGEST_SIDE = 2048;

const encoded = new WeakMap<Image, Promise<Buffer>>();

/** A ground image as a PNG, made once and only when asked for. */
export function groundPng(image: Image): Promise<Buffer> {
  const png = encoded.get(image) ?? encodePng(image, LONGEST_SIDE);
  encoded.set(image, png);
  return png;
}
