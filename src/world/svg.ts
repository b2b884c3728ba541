import { spawnSync } from 'node:child_process';
import { gunzipSync } from 'node:zlib';
import { codeOf } from '../support/errors.js';
import { MEGABYTE, packagePath } from '../support/files.js';
import type { Image } from './image.js';

const LARGEST_DRAWING = 64 * MEGABYTE;
/** Pixels along the longer side: a millimetre each on a table of two metres. */
const LONGEST_SIDE = 2000;
const MOST_SECONDS = 30;

/**
 * Draws SVG or SVGZ on white. That is done in a process of its own, which can be given a time limit, and
 * because the renderer starts only asynchronously.
 */
export function drawSvg(bytes: Buffer, warn: (message: string) => void): Image {
  const input = bytes[0] === 0x1f ? gunzipSync(bytes, { maxOutputLength: LARGEST_DRAWING }) : bytes;
  if (!input.includes('<svg')) throw new Error('its format is unknown');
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
  if (/<text[\s>]/.test(input.toString())) warn('is drawn without its text. Convert the text to paths.');
  return { width: stdout.readUInt32BE(0), height: stdout.readUInt32BE(4), data: stdout.subarray(8) };
}
