import { createRequire } from 'node:module';
import { inflateSync } from 'node:zlib';
import type { PNG } from 'pngjs';
import { InputError, messageOf } from '../support/errors.js';
import { MEGABYTE, readBytes } from '../support/files.js';
import { turnUpright } from './exif.js';
import { countGifPixels } from './gif.js';
import { readJpegHeader } from './jpeg.js';
import { decodeNetpbm, readNetpbmHeader } from './netpbm.js';
import { drawSvg, shrinkJpeg } from './svg.js';

/** A decoder is loaded when its format turns up. Worlds load synchronously, which rules out `import()`. */
const require = createRequire(import.meta.url);

export const LARGEST_IMAGE_FILE = 128 * MEGABYTE;
const MOST_MEGAPIXELS = 25;
/** Phones take photographs of 50 million pixels, and one public Playground scene has a floor of 74. */
const MOST_JPEG_MEGAPIXELS = 110;
const WINDOWS_BMP_HEADER = 40;
/** The marker of a JPEG that holds RGB, which jpeg-js would convert like any other. */
const ADOBE_UNTRANSFORMED = Buffer.from('\xff\xee\0\x0eAdobe\0d\0\0\0\0\0', 'latin1');

export interface Image {
  readonly width: number;
  readonly height: number;
  /** Red, green, blue and a byte that means nothing, row by row from the top. */
  readonly data: Uint8Array;
}

type Warn = (message: string) => void;

const DECODERS: [signature: RegExp, decode: (bytes: Buffer, warn: Warn) => Image][] = [
  [/^\x89PNG/, readPng],
  [/^\xff\xd8/, readJpeg],
  [/^GIF8/, readGif],
  [/^BM/, readBmp],
  [/^P[2356]/, readNetpbm],
  // XML, or gzip by its second byte.
  [/^(\xef\xbb\xbf)?\s*<|^.\x8b/, drawSvg],
];

/** Reads an image by its content, whatever its extension. */
export function readImage(path: string, warn: Warn): Image {
  return decodeImage(readBytes(path, LARGEST_IMAGE_FILE), path, warn);
}

/** `path` is for messages. */
export function decodeImage(bytes: Buffer, path: string, warn: Warn): Image {
  const start = bytes.toString('latin1', 0, 64);
  try {
    const decoder = DECODERS.find(([signature]) => signature.test(start));
    if (!decoder) throw new Error('its format is unknown');
    const { width, height, data } = decoder[1](bytes, warn);
    checkSize(width, height);
    return { width, height, data };
  } catch (error) {
    const cure = `Save it as PNG, JPEG, GIF, BMP, PPM, PGM or SVG, within the limit of ${MOST_MEGAPIXELS} million pixels`;
    throw new InputError(`${path}: cannot be used: ${messageOf(error)}. ${cure}.`);
  }
}

/** Called with the size that a header claims, before its pixels are allocated. */
function checkSize(width: number, height: number): void {
  const pixels = width * height;
  if (pixels === 0 || pixels > MOST_MEGAPIXELS * 1e6) throw new Error(`it has ${width} x ${height} pixels`);
}

/** Decoders blank a transparent pixel, but the floor ignores alpha and wants the colour beneath. */
function revealTransparent(data: Uint8Array, rgb: ArrayLike<number>): void {
  for (let at = 0; at < data.length; at += 4) if (data[at + 3] === 0) data.set(rgb, at);
}

/** pngjs trusts every header, inflates an interlaced image without limit, and refuses bytes after the end. */
function vetPng(bytes: Buffer): { whole: Buffer; exif: Buffer | undefined } {
  let exif: Buffer | undefined;
  const packed: Buffer[] = [];
  let interlacedPixels = 0;
  for (let at = 8; at + 12 <= bytes.length;) {
    const type = bytes.toString('latin1', at + 4, at + 8);
    const content = bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at));
    at += content.length + 12;
    if (type === 'IHDR') {
      const [width, height] = [content.readUInt32BE(0), content.readUInt32BE(4)];
      checkSize(width, height);
      interlacedPixels = content[12] ? width * height : 0;
    } else if (type === 'IDAT' && interlacedPixels > 0) {
      packed.push(content);
    } else if (type === 'eXIf') {
      exif ??= content;
    } else if (type === 'IEND') {
      // A pixel takes eight bytes at most, and a row one more.
      if (packed.length > 0) inflateSync(Buffer.concat(packed), { maxOutputLength: 9 * interlacedPixels });
      return { whole: bytes.subarray(0, at), exif };
    }
  }
  throw new Error('it ends before its last pixel');
}

function readPng(bytes: Buffer): Image {
  const { whole, exif } = vetPng(bytes);
  const { sync } = (require('pngjs') as typeof import('pngjs')).PNG;
  const png: PNG & { depth: number; transColor?: number[] } = sync.read(whole);
  if (png.transColor) {
    const key = png.transColor.map((sample) => Math.round((sample * 255) / (2 ** png.depth - 1)));
    revealTransparent(png.data, key.length === 1 ? [...key, ...key, ...key] : key);
  }
  return exif ? turnUpright(png, exif) : png;
}

function readJpeg(bytes: Buffer): Image {
  const { width, height, exif } = readJpegHeader(bytes);
  const megapixels = (width * height) / 1e6;
  const isShrunk = megapixels > MOST_MEGAPIXELS && megapixels <= MOST_JPEG_MEGAPIXELS;
  const image = isShrunk ? shrinkJpeg(bytes, width, height) : decodeJpeg(bytes);
  return exif ? turnUpright(image, exif) : image;
}

function decodeJpeg(bytes: Buffer): Image {
  return (require('jpeg-js') as typeof import('jpeg-js')).decode(bytes, {
    maxResolutionInMP: MOST_MEGAPIXELS,
    maxMemoryUsageInMB: 1024,
    ...(bytes.includes(ADOBE_UNTRANSFORMED) && { colorTransform: false }),
  });
}

function readGif(bytes: Buffer): Image {
  const { GifReader } = require('omggif') as typeof import('omggif');
  const reader = new GifReader(bytes);
  const { width, height } = reader;
  const frame = reader.frameInfo(0);
  checkSize(Math.max(width, frame.width), Math.max(height, frame.height));
  if (countGifPixels(bytes, frame.data_offset) !== frame.width * frame.height)
    throw new Error('its pixels are damaged');
  const data = new Uint8Array(width * height * 4);
  reader.decodeAndBlitFrameRGBA(0, data);
  if (frame.transparent_index !== null && frame.palette_offset !== null) {
    const at = frame.palette_offset + 3 * frame.transparent_index;
    revealTransparent(data, bytes.subarray(at, at + 3));
  }
  return { width, height, data };
}

function readBmp(bytes: Buffer): Image {
  if (bytes.readUInt32LE(14) < WINDOWS_BMP_HEADER) throw new Error('it is a BMP of the old OS/2 kind');
  checkSize(bytes.readUInt32LE(18), Math.abs(bytes.readInt32LE(22)));
  return (require('bmp-ts') as typeof import('bmp-ts')).decode(bytes, { toRGBA: true });
}

function readNetpbm(bytes: Buffer): Image {
  const header = readNetpbmHeader(bytes);
  checkSize(header.width, header.height);
  return { width: header.width, height: header.height, data: decodeNetpbm(bytes, header) };
}
