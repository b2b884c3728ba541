import { spawn, spawnSync } from 'node:child_process';
import type { Readable } from 'node:stream';
import { codeOf, Failure, messageOf } from '../../support/errors.js';

/** Characters of its error output that are kept. Some webcams make it complain of every frame. */
const KEPT_OUTPUT = 2000;

export interface Ffmpeg {
  /** Grey YUV4MPEG2. */
  readonly pictures: Readable;
  /** What a filter writes to `pipe:3`. */
  readonly notes: Readable;
  /** With its last words if it failed, and otherwise with undefined. */
  readonly ended: Promise<string | undefined>;
  /** Its last words so far, if any. It complains of a damaged input, and still succeeds. */
  complaint(): string;
  kill(): void;
}

export function requireFfmpeg(): void {
  const { error } = spawnSync('ffmpeg', ['-version'], { stdio: 'ignore' });
  if (!error) return;
  throw new Failure(
    codeOf(error) === 'ENOENT'
      ? 'Cameras and films are read by ffmpeg, which is not installed. Get it with "sudo apt install ffmpeg", ' +
          'or from ffmpeg.org. "--camera emulated" works without it.'
      : `ffmpeg cannot be started: ${messageOf(error)}. Install it again with "sudo apt install ffmpeg".`,
  );
}

/** Decodes each frame of an input exactly once, after these filters. */
export function startFfmpeg(
  options: readonly string[],
  address: string,
  filters: readonly string[] = [],
): Ffmpeg {
  const args = [
    // More threads, before the input or after it, would hold frames back.
    ...['-v', 'error', '-nostdin', '-threads', '1', ...options, '-i', address, '-threads', '1', '-an'],
    // Stamped a second apart for a rate of 1, no frame is dropped or doubled. The option for that differs by version.
    ...['-filter_threads', '1', '-vf', [...filters, 'setpts=N/TB'].join(), '-r', '1'],
    ...['-pix_fmt', 'gray', '-f', 'yuv4mpegpipe', '-'],
  ];
  const child = spawn('ffmpeg', args, { stdio: ['ignore', 'pipe', 'pipe', 'pipe'] });
  const [, pictures, errors, notes] = child.stdio as unknown as [null, Readable, Readable, Readable];
  let output = '';
  errors.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT)));
  const complaint = (): string => lastWords(output, address);
  const ended = new Promise<string | undefined>((resolve) => {
    child.on('error', (error) => resolve(`ffmpeg cannot be started: ${error.message}`));
    child.on('close', (status, signal) =>
      resolve(status === 0 ? undefined : complaint() || `ffmpeg ended with ${signal ?? status}`),
    );
  });
  return { pictures, notes, ended, complaint, kill: () => void child.kill('SIGKILL') };
}

/** Without the address, which may hold a password. */
function lastWords(output: string, address: string): string {
  const lines = output
    .replaceAll(`${address}: `, '')
    .replace(/\w+:\/\/\S+/g, 'the address')
    .split('\n')
    .map((line) => line.replace(/^\[.*?\] /, '').replace(/[.\s]+$/, ''));
  return lines.findLast((line) => line !== '' && !line.includes('Last message repeated')) ?? '';
}
