const START_OF_SCAN = 0xda;
const FILL = 0xff;
const END_OF_IMAGE = Buffer.of(0xff, 0xd9);
const APP1 = 0xe1;
/** The starts of baseline, extended and progressive frames. */
const FRAMES = [0xc0, 0xc1, 0xc2];
const EXIF_NAME = 'Exif\0\0';

export interface JpegHeader {
  width: number;
  height: number;
  exif: Uint8Array | undefined;
}

/** Reads as far as the segments are sound, and leaves it to the decoder to say what is wrong with one. */
export function readJpegHeader(bytes: Buffer): JpegHeader {
  const header: JpegHeader = { width: 0, height: 0, exif: undefined };
  for (let at = 2; at + 4 <= bytes.length && bytes[at] === 0xff;) {
    const marker = bytes.readUInt8(at + 1);
    if (marker === FILL) {
      at++;
      continue;
    }
    if (marker === START_OF_SCAN) {
      if (bytes.includes(END_OF_IMAGE, at)) break;
      throw new Error('its pixels are damaged or cut off');
    }
    const content = bytes.subarray(at + 4, at + 2 + bytes.readUInt16BE(at + 2));
    at += 4 + content.length;
    if (marker === APP1 && content.toString('latin1', 0, EXIF_NAME.length) === EXIF_NAME) {
      header.exif ??= content.subarray(EXIF_NAME.length);
    } else if (FRAMES.includes(marker) && content.length >= 5) {
      header.height = content.readUInt16BE(1);
      header.width = content.readUInt16BE(3);
    }
  }
  return header;
}
