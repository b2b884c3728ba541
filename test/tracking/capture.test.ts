import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { Capture } from '../../src/tracking/capture/capture.js';
import { JpegSplitter } from '../../src/tracking/capture/jpeg-stream.js';
import { parseCameraSource } from '../../src/tracking/capture/source.js';
import { Y4mReader } from '../../src/tracking/capture/y4m.js';
import { ManualClock } from '../support/manual-clock.js';

const HEADER = Buffer.from('YUV4MPEG2 W4 H2 F1:1 Ip A0:0 Cmono XCOLORRANGE=FULL\n');
const frameOf = (level) => Buffer.concat([Buffer.from('FRAME\n'), Buffer.alloc(8, level)]);

/** A capture whose ffmpeg is a mock. */
function setUp(address = '/dev/video0') {
  const clock = new ManualClock();
  const [started, frames, losses] = [[], [], []];
  const start = (options) => {
    const ffmpeg = {
      options,
      pictures: new EventEmitter(),
      notes: new PassThrough(),
      kill: () => (ffmpeg.isKilled = true),
    };
    ffmpeg.ended = new Promise((resolve) => (ffmpeg.end = resolve));
    started.push(ffmpeg);
    return ffmpeg;
  };
  const listener = { frame: (frame) => frames.push(frame), lost: (problem) => losses.push(problem) };
  const capture = new Capture(parseCameraSource(address), clock, listener, start);
  let level = 0;
  async function stream(seconds, rate, next = () => ++level % 256) {
    for (let frame = 0; frame < seconds * rate; frame++) {
      const ffmpeg = started.at(-1);
      ffmpeg.pictures.emit(
        'data',
        ffmpeg.hasBegun ? frameOf(next()) : Buffer.concat([HEADER, frameOf(next())]),
      );
      ffmpeg.hasBegun = true;
      await clock.advance(1 / rate);
    }
  }
  return { clock, capture, started, frames, losses, stream };
}

describe('a camera’s source', () => {
  it('never shows a password', () => {
    assert.equal(
      parseCameraSource('rtsp://me:secret@127.0.0.1:554/live?key=secret').label,
      'rtsp://127.0.0.1:554/live',
    );
    for (const [text, label] of [
      ['rtsp://127.0.0.1/user=admin&password=secret&channel=1', 'rtsp://127.0.0.1/...'],
      ['rtsp://127.0.0.1:7447/secret', 'rtsp://127.0.0.1:7447/...'],
      ['http://me:1234/secret@127.0.0.1/video', 'http://...'],
    ]) {
      assert.equal(parseCameraSource(text).label, label);
    }
    for (const text of [
      'rtps://127.0.0.1/user=admin&password=secret',
      '127.0.0.1/secret',
      'rtps://me:secret@127.0.0.1/',
      'me:secret@127.0.0.1/video',
      'http://me:se/cret@127.0.0.1/',
    ]) {
      assert.throws(
        () => parseCameraSource(text),
        ({ message }) => /not understood/.test(message) && !/cret/.test(message),
      );
    }
  });

  it('takes a webcam’s size and rate', () => {
    const { address, ways } = parseCameraSource('/dev/video2?size=1920x1080&rate=15');
    assert.equal(address, '/dev/video2');
    assert.match(ways[0].join(' '), /-video_size 1920x1080 -framerate 15 -input_format mjpeg/);
    assert.throws(() => parseCameraSource('/dev/video2?size=big'), /"size=big" is not understood/);
  });

  it('refuses what is no camera, and says what is', () => {
    assert.throws(() => parseCameraSource('emulate'), /Did you mean "emulated"/);
    assert.throws(() => parseCameraSource('run.mp4'), /robobridge track/);
    for (const text of ['0', '-i', 'file:///tmp/film', 'concat:a|b'])
      assert.throws(() => parseCameraSource(text), /\/dev\/video0/);
  });
});

describe('the reader of ffmpeg’s pictures', () => {
  it('gives the same pictures however the bytes are split', () => {
    const bytes = Buffer.concat([HEADER, ...[10, 70, 0].map(frameOf)]);
    const property = fc.property(fc.array(fc.nat(bytes.length)), (places) => {
      const [reader, cuts] = [new Y4mReader(), [0, ...places.sort((a, b) => a - b)]];
      const pictures = cuts.flatMap((cut, index) =>
        Array.from(reader.read(bytes.subarray(cut, cuts[index + 1])), ({ data }) => [...data]),
      );
      assert.deepEqual(
        pictures,
        [10, 70, 0].map((level) => Array(8).fill(level)),
      );
    });
    fc.assert(property, { seed: 1 });
  });

  it('refuses a huge picture before it takes any memory', () => {
    assert.throws(
      () => [...new Y4mReader().read(Buffer.from('YUV4MPEG2 W60000 H60000 F1:1 Cmono\n'))],
      /the limit is/,
    );
  });
});

describe('the splitter of ffmpeg’s JPEGs', () => {
  it('gives the same JPEGs however the bytes are split', () => {
    const jpegs = ['one', '', 'Content-length: 5\r\n\r\n', 'x'.repeat(600)];
    const partOf = (jpeg) => `Content-type: image/jpeg\r\nContent-length: ${jpeg.length}\r\n\r\n${jpeg}`;
    const bytes = Buffer.from(
      `--ffmpeg\r\n${jpegs.map((jpeg) => `${partOf(jpeg)}\r\n--ffmpeg\r\n`).join('')}`,
    );
    const property = fc.property(fc.array(fc.nat(bytes.length)), (places) => {
      const [splitter, cuts] = [new JpegSplitter(), [0, ...places.sort((a, b) => a - b)]];
      const found = cuts.flatMap((cut, index) => splitter.read(bytes.subarray(cut, cuts[index + 1])));
      assert.deepEqual(found.map(String), jpegs);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('the capture', () => {
  it('reports an unplugged camera, and opens it again', async () => {
    const { clock, started, frames, losses, stream } = setUp();
    await stream(1, 30);
    assert.equal(Math.round(frames.at(-1).rate), 30);
    started[0].end('No such device');
    await clock.advance(1.1);
    assert.match(losses[0].message, /^The camera \/dev\/video0 cannot be read: No such device\. Plug it in/);
    assert.deepEqual(started[1].options, started[0].options);
    frames.length = 0;
    await stream(1, 30);
    assert.ok(frames.length > 10);
  });

  it('tries a webcam without MJPEG when that gives nothing', async () => {
    const { clock, started, losses } = setUp();
    await clock.advance(11.5);
    assert.match(losses[0].message, /sent no picture in 10 s/);
    assert.deepEqual(
      started.map(({ options }) => options.includes('mjpeg')),
      [true, false],
    );
  });

  it('ends and reopens a camera that falls silent', async () => {
    const { clock, started, losses, stream } = setUp();
    await stream(1, 30);
    await clock.advance(3);
    assert.deepEqual(
      [losses.map(({ code }) => code), started[0].isKilled, started.length],
      [['frozen'], true, 2],
    );
  });

  it('reopens a camera that repeats one picture, but lets H.264 show a still scene', async () => {
    for (const [address, codes] of [
      ['http://127.0.0.1/', ['frozen']],
      ['rtsp://127.0.0.1/', []],
    ]) {
      const { frames, losses, stream } = setUp(address);
      await stream(2.4, 30, () => 7);
      assert.deepEqual(
        losses.map(({ code }) => code),
        codes,
      );
      assert.ok(frames.every(({ isRepeat }) => isRepeat));
    }
  });

  it('drops the stale frames that follow a stall', async () => {
    const { clock, frames, stream } = setUp();
    await stream(3, 30);
    await clock.advance(0.5);
    frames.length = 0;
    await stream(0.015, 1000);
    assert.equal(frames.length, 0);
    await stream(1, 30);
    assert.ok(frames.length >= 28);
  });

  it('reopens a camera that has slowed down, and then works with what it gives', async () => {
    const { frames, losses, stream } = setUp();
    await stream(3, 30);
    await stream(15, 3);
    assert.deepEqual(
      losses.map(({ code }) => code),
      ['lagging'],
    );
    assert.match(frames.at(-1).problem.message, /fewer than 4 frames a second/);
  });

  it('tries the next way at once, and reports only when the last has failed', async () => {
    const { clock, started, losses } = setUp('/dev/video1');
    for (const way of [0, 1]) {
      assert.deepEqual(losses, []);
      started[way].end('Inappropriate ioctl for device');
      await clock.advance(0.01);
    }
    assert.match(losses[0].message, /gives no pictures\. A webcam has a second one for its metadata/);
  });

  it('reopens H.264 whose decoding falls behind, but not after a hiccup of the network or of its clock', async () => {
    for (const [stampOf, codes] of [
      [(frame) => (0.7 * frame) / 10, ['lagging']],
      [(frame) => (frame < 10 || frame > 25 ? frame / 10 : 1 + frame / 1000), []],
      [(frame) => frame / 10 - (frame > 5 ? 3 : 0), []],
    ]) {
      const { started, losses, stream } = setUp('rtsp://127.0.0.1/');
      for (let frame = 0; frame < 45; frame++) {
        started[0].notes.write(`frame:${frame} pts:${Math.round(1e6 * stampOf(frame))}\n`);
        await stream(0.1, 10);
      }
      assert.deepEqual(
        losses.map(({ code }) => code),
        codes,
      );
    }
  });

  it('leaves ffmpeg half of the time to catch up, where tracking takes longer than a frame lasts', async () => {
    const { clock, frames, stream } = setUp('rtsp://127.0.0.1/');
    await stream(1, 20);
    const now = clock.now.bind(clock);
    let busy = 0;
    clock.now = () => now() + busy;
    frames.length = 0;
    frames.push = (frame) => ((busy += 0.12), Array.prototype.push.call(frames, frame));
    await stream(0.9, 20);
    assert.equal(frames.length, 6);
  });

  it('stays closed', async () => {
    const { clock, capture, started, losses } = setUp();
    capture.close();
    started[0].end('ffmpeg ended with SIGKILL');
    await clock.advance(20);
    assert.deepEqual([started.length, started[0].isKilled, losses], [1, true, []]);
  });
});
