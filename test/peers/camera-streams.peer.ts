import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { systemClock } from '../../src/support/clock.js';
import { Capture, secondPictureOf } from '../../src/tracking/capture/capture.js';
import { startFfmpeg } from '../../src/tracking/capture/ffmpeg.js';
import { parseCameraSource } from '../../src/tracking/capture/source.js';
import { EmulatedCamera } from '../../src/tracking/emulated-camera.js';
import { toJpeg } from '../../src/tracking/snapshot.js';
import { assertNear } from '../support/assertions.js';
import { worldFile } from '../support/daemon.js';
import { afterTest, eventually, runRobobridge, temporaryFolder } from '../support/processes.js';
import { thymio } from '../support/worlds.js';
import { cameraOver, planOf } from '../tracking/set-ups.js';

const BOUNDARY = '\r\n--123456789000000000000987654321\r\n';
const jpegOf = (level) => toJpeg({ width: 640, height: 480, data: new Uint8Array(640 * 480).fill(level) });
const partOf = (jpeg) =>
  Buffer.concat([Buffer.from(`Content-Type: image/jpeg\r\nContent-Length: ${jpeg.length}\r\n\r\n`), jpeg]);

async function serve(answer) {
  const server = createServer((_, response) => answer(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => (server.closeAllConnections(), server.close()));
  return `http://127.0.0.1:${server.address().port}/stream`;
}

/** Sends what `piecesOf` gives for each frame's number, 25 times a second. */
const stream = (piecesOf) => (response) => {
  response.setHeader('Content-Type', 'multipart/x-mixed-replace;boundary=123456789000000000000987654321');
  let frame = 0;
  const timer = setInterval(() => piecesOf(frame++).forEach((piece) => response.write(piece)), 40);
  response.on('close', () => clearInterval(timer));
};

function watch(address) {
  const seen = { levels: [], losses: [] };
  const capture = new Capture(parseCameraSource(address), systemClock, {
    frame: ({ picture }) => seen.levels.push(picture.data[0]),
    lost: ({ message }) => seen.losses.push(message),
  });
  afterTest(() => capture.close());
  return seen;
}

describe('cameras and films, through the real ffmpeg', () => {
  const jpegs = [60, 120, 180].map(jpegOf);
  for (const [where, piecesOf] of [
    ['before each frame', (frame) => [BOUNDARY, partOf(jpegs[frame % 3])]],
    ['after each frame, as many an ESP32 does', (frame) => [partOf(jpegs[frame % 3]), BOUNDARY]],
    [
      'before each frame, of which every fifth is broken',
      (frame) => [BOUNDARY, partOf(jpegs[frame % 3].subarray(0, frame % 5 === 4 ? 30 : undefined))],
    ],
  ]) {
    it(`reads a stream with the boundary ${where}`, async () => {
      const seen = watch(await serve(stream(piecesOf)));
      await eventually(() => seen.levels.length > 20 || seen.losses.length > 0);
      assert.deepEqual([seen.losses, [...new Set(seen.levels)].sort((a, b) => a - b)], [[], [60, 120, 180]]);
    });
  }

  it('drops the frames that it cannot decode in time', async () => {
    const huge = (grey) =>
      execFileSync(
        'ffmpeg',
        `-v error -f lavfi -i color=0x${grey.repeat(3)}:4096x3072 -frames 1 -f mjpeg -`.split(' '),
      );
    const [dark, light] = [['20', '30', '40'].map(huge), ['c0', 'd0', 'e0'].map(huge)];
    let scene = dark;
    const tenFrames = (frame) =>
      Array(10)
        .fill([BOUNDARY, partOf(scene[frame % 3])])
        .flat();
    const seen = watch(await serve(stream(tenFrames)));
    await eventually(() => seen.levels.length > 15);
    [scene, seen.levels] = [light, []];
    await eventually(() => seen.levels.some((level) => level > 128));
    assert.ok(seen.levels.findIndex((level) => level > 128) <= 4, String(seen.levels));
  });

  for (const [what, open, cure] of [
    ['a page', () => serve((response) => response.end('<html></html>')), /address of the stream itself/],
    ['a snapshot', () => serve((response) => response.end(jpegs[0])), /only one picture.*stream itself/],
    ['a missing password', () => serve((response) => response.writeHead(401).end()), /NAME:PASSWORD@HOST/],
    ['a device without pictures', () => '/dev/null', /Inappropriate ioctl.*metadata/],
  ]) {
    it(`says what to do about ${what}`, async () => {
      const seen = watch(await open());
      assert.match(await eventually(() => seen.losses[0]), cure);
    });
  }

  it('tells a stream from a snapshot by its second picture', async () => {
    const probe = async (bytes) =>
      secondPictureOf(startFfmpeg(['-f', 'mjpeg'], await serve((response) => response.end(bytes))));
    assert.equal((await probe(Buffer.concat(jpegs))).width, 640);
    assert.equal(await probe(jpegs[0]), 'it sent only one picture');
  });

  it('tracks a film whose pixels are not square', async () => {
    const [elements, arena] = [[thymio('R', 50, 40)], { width: 100, height: 80 }];
    const plan = planOf(elements, arena);
    const lens = new EmulatedCamera(
      cameraOver(plan, { height: 100, size: { width: 960, height: 720 } }),
      plan,
    );
    const [marker] = plan.carried;
    const { data } = lens.shoot([{ pose: { x: 40, y: 30, angle: 0.5 }, height: marker.height, marker }]);
    for (const size of ['720:720', '960:540']) {
      const film = join(temporaryFolder(), 'film.mkv');
      const options = `-v error -f rawvideo -pix_fmt gray -s 960x720 -i - -vf setsar=1,scale=${size} -c:v ffv1`;
      execFileSync('ffmpeg', [...options.split(' '), film], { input: data });
      const args = ['track', film, '--world', worldFile(elements, arena), '--camera-height', '100'];
      const { stdout, stderr } = await runRobobridge(args);
      assert.equal(stderr, '');
      assertNear(stdout.split('\n')[1].split(',').slice(3, 5).map(Number), [40, 30], 0.1);
    }
  });
});
