import { createInterface } from 'node:readline';
import { crc32 } from 'node:zlib';
import type { CameraProblem } from '../../bridge/camera-state.js';
import type { Cancel, Clock } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import { round } from '../../support/numbers.js';
import type { Picture } from '../picture.js';
import { type Ffmpeg, LIST_TIMES, startFfmpeg, timeIn } from './ffmpeg.js';
import { Backlog, FrameTiming } from './frame-timing.js';
import { startJpegStream } from './jpeg-stream.js';
import type { RealSource } from './source.js';
import { Y4mReader } from './y4m.js';

// In seconds. RTSP sends nothing that can be decoded until its next key frame.
const FIRST_FRAME_WITHIN = 10;
const FROZEN_AFTER = 1.5;
/** Between its key frames H.264 may repeat a still scene exactly, which a sensor's noise forbids elsewhere. */
const STILL_SCENE_LASTS = 10;
const REOPEN_AFTER = 1;
const SLOW_FOR = 3;
const MOST_BACKLOG = 0.5;
/** It lags below this many frames a second, and is reopened below this share of its best rate. */
const LEAST_RATE = 4;
const LEAST_SHARE = 0.3;
/** ffmpeg would otherwise study the stream first, and stay that far behind it. */
const AT_ONCE = ['-probesize', '32', '-analyzeduration', '0'];

const CURES: [RegExp, string][] = [
  [
    /Inappropriate ioctl|Not a video capture/i,
    'That device gives no pictures. A webcam has a second one for its metadata, so try the number before it, or find it with "ls /dev/v4l/by-id/*index0".',
  ],
  [/No such (file|device)/i, 'Plug it in, or find its name with "ls /dev/video*".'],
  [
    /Permission denied|not permitted/i,
    'Join the group "video" with "sudo adduser $USER video", and log in again.',
  ],
  [/busy/i, 'Close the other program that uses it.'],
  [/40[13]|Unauthorized/, 'Give its name and password in the address, as NAME:PASSWORD@HOST.'],
  [
    /Invalid data|boundary|output (stream|file)|only one picture/i,
    'Give the address of the stream itself, and not of a page that shows it, or of a snapshot.',
  ],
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
  /** By this opening. */
  #pictures = 0;

  constructor(
    readonly source: RealSource,
    readonly clock: Clock,
    readonly listener: CaptureListener,
    readonly start = startCamera,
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
    if (this.#pictures === 0) this.#way = (this.#way + 1) % this.source.ways.length;
    this.#setTimer(REOPEN_AFTER, () => this.#open());
    this.listener.lost({ code, marker: null, message: `The camera ${this.source.label} ${what}` });
  }

  #open(): void {
    const { ways, address } = this.source;
    const ffmpeg = this.start([...AT_ONCE, ...(ways[this.#way] ?? [])], address, this.clock);
    const [reader, accept] = [new Y4mReader(), this.#acceptor(ffmpeg)];
    this.#ffmpeg = ffmpeg;
    this.#pictures = 0;
    this.#setTimer(FIRST_FRAME_WITHIN, () => this.#fail(`it sent no picture in ${FIRST_FRAME_WITHIN} s`));
    this.#watchBacklog(ffmpeg);
    ffmpeg.pictures.on('data', (chunk: Buffer) => {
      let newest: Picture | undefined;
      try {
        for (const picture of reader.read(chunk)) newest = picture;
      } catch (error) {
        if (this.#ffmpeg === ffmpeg) this.#fail(messageOf(error));
      }
      if (newest && this.#ffmpeg === ffmpeg) accept(newest);
    });
    void ffmpeg.ended.then((words) => this.#ffmpeg === ffmpeg && this.#hearEnd(words));
  }

  #hearEnd(words: string | undefined): void {
    if (this.#pictures > 0 || this.#way === this.source.ways.length - 1) {
      return this.#fail(words ?? endAfter(this.#pictures));
    }
    // Nothing is wrong with a camera that merely has to be read in another way.
    this.close();
    this.#way++;
    this.#open();
  }

  /** No frame of H.264 can be left undecoded, so those that have piled up go with the connection. */
  #watchBacklog(ffmpeg: Ffmpeg): void {
    const backlog = new Backlog();
    createInterface({ input: ffmpeg.notes }).on('line', (note) => {
      const time = timeIn(note);
      if (time === undefined || this.#ffmpeg !== ffmpeg) return;
      if (backlog.measure(time, this.clock.now()) <= MOST_BACKLOG) return;
      const cure = 'Lower its resolution or its rate, or use its MJPEG stream.';
      this.reopen('lagging', `sends more than this computer can decode, and is opened again. ${cure}`);
    });
  }

  /** Takes the frames of one opening. */
  #acceptor(ffmpeg: Ffmpeg): (picture: Picture) => void {
    const timing = new FrameTiming();
    const longestRepeat = this.source.kind === 'rtsp' ? STILL_SCENE_LASTS : FROZEN_AFTER;
    let last = { checksum: -1, since: 0 };
    let keptUpAt = this.clock.now();
    let restsUntil = -Infinity;
    return (picture) => {
      const now = this.clock.now();
      const checksum = checksumOf(picture);
      const isRepeat = checksum === last.checksum;
      if (!isRepeat) last = { checksum, since: now };
      this.#pictures++;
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
      if (isFresh && now >= restsUntil) {
        this.listener.frame({ picture, arrivedAt: now, rate, isRepeat, problem });
        // An ffmpeg that decodes every frame has had to wait meanwhile, and gets as long again to catch up.
        if (!ffmpeg.askForNext) restsUntil = 2 * this.clock.now() - now;
      }
      ffmpeg.askForNext?.();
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

/** Or why there is none. A first picture alone may be a snapshot, and no stream. */
export async function secondPictureOf(ffmpeg: Ffmpeg): Promise<Picture | string> {
  const reader = new Y4mReader();
  let count = 0;
  try {
    for await (const chunk of ffmpeg.pictures)
      for (const picture of reader.read(chunk as Buffer)) if (++count > 1) return picture;
  } catch (error) {
    return messageOf(error);
  }
  return (await ffmpeg.ended) ?? endAfter(count);
}

function endAfter(pictures: number): string {
  return pictures === 1 ? 'it sent only one picture' : 'its stream ended';
}

function startCamera(options: readonly string[], address: string, clock: Clock): Ffmpeg {
  const sendsJpegs = options.includes('mjpeg') || options.includes('mpjpeg');
  return sendsJpegs ? startJpegStream(options, address, clock) : startFfmpeg(options, address, LIST_TIMES);
}

/** Of every eighth row, which meets each block of a compressed picture. */
function checksumOf({ width, height, data }: Picture): number {
  let checksum = 0;
  for (let row = 0; row < height; row += 8)
    checksum = crc32(data.subarray(row * width, (row + 1) * width), checksum);
  return checksum;
}
