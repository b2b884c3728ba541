import { crc32 } from 'node:zlib';
import type { CameraProblem } from '../../bridge/camera-state.js';
import type { Cancel, Clock } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import { round } from '../../support/numbers.js';
import type { Picture } from '../picture.js';
import { type Ffmpeg, startFfmpeg } from './ffmpeg.js';
import { FrameTiming } from './frame-timing.js';
import type { RealSource } from './source.js';
import { Y4mReader } from './y4m.js';

// In seconds. RTSP sends nothing that can be decoded until its next key frame.
const FIRST_FRAME_WITHIN = 10;
const FROZEN_AFTER = 1.5;
/** Between its key frames H.264 may repeat a still scene exactly, which a sensor's noise forbids elsewhere. */
const STILL_SCENE_LASTS = 10;
const REOPEN_AFTER = 1;
const SLOW_FOR = 3;
/** It lags below this many frames a second, and is reopened below this share of its best rate. */
const LEAST_RATE = 4;
const LEAST_SHARE = 0.3;
/** ffmpeg would otherwise study the stream first, and stay that far behind it. */
const AT_ONCE = ['-probesize', '32', '-analyzeduration', '0'];

const CURES: [RegExp, string][] = [
  [/No such (file|device)/i, 'Plug it in, or find its name with "ls /dev/video*".'],
  [
    /Permission denied|not permitted/i,
    'Join the group "video" with "sudo adduser $USER video", and log in again.',
  ],
  [/busy/i, 'Close the other program that uses it.'],
  [/40[13]|Unauthorized/, 'Give its name and password in the address, as NAME:PASSWORD@HOST.'],
  [/Invalid data|boundary/i, 'Give the address of the stream itself, and not of a page that shows it.'],
];

export interface Frame {
  readonly picture: Picture;
  readonly arrivedAt: number;
  readonly rate: number;
  /** It is the last picture again, which is news only if nothing has moved. */
  readonly isRepeat: boolean;
  readonly problem: CameraProblem | undefined;
}

export interface CaptureListener {
  frame(frame: Frame): void;
  /** It is opened again by itself. */
  lost(problem: CameraProblem): void;
}

/** Reads a live camera through ffmpeg, and opens it again whenever it ends, freezes or falls behind. */
export class Capture {
  #ffmpeg: Ffmpeg | undefined;
  #cancelTimer: Cancel | undefined;
  #way = 0;
  #hasDelivered = false;

  constructor(
    readonly source: RealSource,
    readonly clock: Clock,
    readonly listener: CaptureListener,
    readonly start = startFfmpeg,
  ) {
    this.#open();
  }

  close(): void {
    this.#cancelTimer?.();
    this.#ffmpeg?.kill();
    this.#ffmpeg = undefined;
  }

  /** `what` goes on from "The camera". */
  reopen(code: 'offline' | 'frozen' | 'lagging', what: string): void {
    this.close();
    this.#way = this.#hasDelivered ? this.#way : (this.#way + 1) % this.source.ways.length;
    this.#setTimer(REOPEN_AFTER, () => this.#open());
    this.listener.lost({ code, marker: null, message: `The camera ${this.source.label} ${what}` });
  }

  #open(): void {
    const { ways, address } = this.source;
    const ffmpeg = this.start([...AT_ONCE, ...(ways[this.#way] ?? [])], address);
    const [reader, accept] = [new Y4mReader(), this.#acceptor()];
    this.#ffmpeg = ffmpeg;
    this.#hasDelivered = false;
    this.#setTimer(FIRST_FRAME_WITHIN, () => this.#fail(`it sent no picture in ${FIRST_FRAME_WITHIN} s`));
    ffmpeg.notes.resume();
    ffmpeg.pictures.on('data', (chunk: Buffer) => {
      let newest: Picture | undefined;
      try {
        for (const picture of reader.read(chunk)) newest = picture;
      } catch (error) {
        if (this.#ffmpeg === ffmpeg) this.#fail(messageOf(error));
      }
      if (newest && this.#ffmpeg === ffmpeg) accept(newest);
    });
    void ffmpeg.ended.then((words) => this.#ffmpeg === ffmpeg && this.#fail(words ?? 'its stream ended'));
  }

  /** Takes the frames of one opening. */
  #acceptor(): (picture: Picture) => void {
    const timing = new FrameTiming();
    const longestRepeat = this.source.kind === 'rtsp' ? STILL_SCENE_LASTS : FROZEN_AFTER;
    let last = { checksum: -1, since: 0 };
    let keptUpAt = this.clock.now();
    return (picture) => {
      const now = this.clock.now();
      const checksum = checksumOf(picture);
      const isRepeat = checksum === last.checksum;
      if (!isRepeat) last = { checksum, since: now };
      this.#hasDelivered = true;
      this.#setTimer(FROZEN_AFTER, () => this.reopen('frozen', 'has stopped sending, and is opened again.'));
      if (now - last.since > longestRepeat) {
        return this.reopen(
          'frozen',
          'keeps sending the same picture, and is opened again. Is its lens covered?',
        );
      }

      const isFresh = timing.admit(now);
      const { rate, bestRate } = timing;
      if (rate >= LEAST_SHARE * bestRate) keptUpAt = now;
      if (now - keptUpAt > SLOW_FOR) {
        const fall = `from ${Math.round(bestRate)} frames a second to ${round(rate, 1)}`;
        return this.reopen('lagging', `has slowed ${fall}, and is opened again.`);
      }
      const problem = bestRate > 0 && rate < LEAST_RATE ? this.#tooSlow() : undefined;
      if (isFresh) this.listener.frame({ picture, arrivedAt: now, rate, isRepeat, problem });
    };
  }

  #tooSlow(): CameraProblem {
    const cure = 'Add light, lower its resolution, or give it a cable of its own.';
    const message = `The camera ${this.source.label} sends fewer than ${LEAST_RATE} frames a second. ${cure}`;
    return { code: 'lagging', marker: null, message };
  }

  #fail(reason: string): void {
    const cure = CURES.find(([pattern]) => pattern.test(reason))?.[1] ?? 'Check its cable and its address.';
    this.reopen('offline', `cannot be read: ${reason}. ${cure} It is tried again every second.`);
  }

  #setTimer(seconds: number, action: () => void): void {
    this.#cancelTimer?.();
    this.#cancelTimer = this.clock.after(seconds, action);
  }
}

/** Of every eighth row, which meets each block of a compressed picture. */
function checksumOf({ width, height, data }: Picture): number {
  let checksum = 0;
  for (let row = 0; row < height; row += 8)
    checksum = crc32(data.subarray(row * width, (row + 1) * width), checksum);
  return checksum;
}
