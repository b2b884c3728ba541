import type { Image } from './image.js';

const ORIENTATION_TAG = 0x0112;
const ENTRY_BYTES = 12;
/** The tag should have two bytes, but some editors give it this type of four. */
const LONG = 4;

/** The image as viewers show it. A camera stores what its sensor saw, and notes how it was held. */
export function turnUpright(image: Image, exif: Uint8Array): Image {
  const orientation = orientationOf(exif);
  if (orientation < 2 || orientation > 8) return image;
  const isSideways = orientation >= 5;
  const startsAtRight = [2, 3, 7, 8].includes(orientation);
  const startsAtBottom = [3, 4, 6, 7].includes(orientation);
  const [width, height] = isSideways ? [image.height, image.width] : [image.width, image.height];
  const data = new Uint8Array(image.data.length);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const column = isSideways ? y : x;
      const row = isSideways ? x : y;
      const storedColumn = startsAtRight ? image.width - 1 - column : column;
      const storedRow = startsAtBottom ? image.height - 1 - row : row;
      const from = 4 * (storedRow * image.width + storedColumn);
      for (let channel = 0; channel < 4; channel++) data[to++] = image.data[from + channel] ?? 0;
    }
  }
  return { width, height, data };
}

/** From the first directory alone, since the second describes the thumbnail. Viewers ignore a damaged one. */
function orientationOf(tiff: Uint8Array): number {
  if (tiff.length < 8) return 1;
  const view = new DataView(tiff.buffer, tiff.byteOffset, tiff.length);
  const isLittleEndian = tiff[0] === 'I'.charCodeAt(0);
  const first = view.getUint32(4, isLittleEndian) + 2;
  if (first > tiff.length) return 1;
  const end = Math.min(tiff.length, first + ENTRY_BYTES * view.getUint16(first - 2, isLittleEndian));
  for (let at = first; at + ENTRY_BYTES <= end; at += ENTRY_BYTES) {
    if (view.getUint16(at, isLittleEndian) !== ORIENTATION_TAG) continue;
    const isLong = view.getUint16(at + 2, isLittleEndian) === LONG;
    return isLong ? view.getUint32(at + 8, isLittleEndian) : view.getUint16(at + 8, isLittleEndian);
  }
  return 1;
}
