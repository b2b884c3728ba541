import { spawnSync } from 'node:child_process';
import { gunzipSync } from 'node:zlib';
import { codeOf } from '../support/errors.js';
import { MEGABYTE, packagePath } from '../support/files.js';
import type { Image } from './image.js';

const LARGEST_DRAWING = 64 * MEGABYTE;
/** Pixels along the longer side: a millimetre each on a table of two metres. */
const LONGEST_SIDE = 2000;
const MOST_SECONDS = 30;

/** Draws SVG or SVGZ on white. */
export function drawSvg(bytes: Buffer, warn: (message: string) => void): Image {
  const svg = bytes[0] === 0x1f ? gunzipSync(bytes, { maxOutputLength: LARGEST_DRAWING }) : bytes;
  if (!svg.includes('<svg')) throw new Error('its format is unknown');
  const image = onWhite(render(svg));
  const text = svg.toString();
  if (/<text[\s>]/.test(text)) warn('is drawn without its text. Convert the text to paths.');
  if (/<image\s[^<>]*href\s*=\s*["'](?!\s*data:)/.test(text))
    warn('is drawn without the pictures that it links to. Embed them.');
  return image;
}

/** For a photograph that would take our own decoder too long, and leave the daemon too large. */
export function shrinkJpeg(bytes: Buffer, width: number, height: number): Image {
  const size = `width="${width}" height="${height}"`;
  const photograph = `<image ${size} href="data:image/jpeg;base64,${bytes.toString('base64')}"/>`;
  const image = render(`<svg xmlns="http://www.w3.org/2000/svg" ${size}>${photograph}</svg>`);
  // The renderer silently leaves out what it cannot decode.
  if (image.data[3] === 0) throw new Error('its pixels are damaged');
  return onWhite(image);
}

/** Its colours are premultiplied, so white shows through by what alpha lacks. */
function onWhite(image: Image): Image {
  const { data } = image;
  for (let at = 0; at < data.length; at++) data[at] = (data[at] ?? 0) + 255 - (data[at | 3] ?? 0);
  return image;
}

/** In a process of its own, which can be given a time limit, and because the renderer starts only asynchronously. */
function render(input: Buffer | string): Image {
  const args = [packagePath('dist/world/svg-process.js'), String(LONGEST_SIDE)];
  const { status, stdout, stderr, error } = spawnSync(process.execPath, args, {
    input,
    timeout: MOST_SECONDS * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: 5 * LONGEST_SIDE ** 2,
  });
  if (codeOf(error) === 'ETIMEDOUT') throw new Error(`drawing it takes more than ${MOST_SECONDS} seconds`);
  if (error) throw error;
  if (status !== 0) throw new Error(stderr.toString().trim().split('\n').at(-1) || 'it cannot be drawn');
  return { width: stdout.readUInt32BE(0), height: stdout.readUInt32BE(4), data: stdout.subarray(8) };
}
