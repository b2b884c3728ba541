import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { distanceBetween, toRadians } from '../../src/geometry/pose.js';
import { readFilm } from '../../src/tracking/capture/film.js';
import { Detector } from '../../src/tracking/detector/detector.js';
import { assertNear, assertNearAngle } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { afterTest, eventually, runRobobridge, temporaryFolder } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import { box, epuck, thymio } from '../support/worlds.js';
import {
  compareInRegions,
  filmHardScene,
  filmScene,
  HARD_HEIGHT,
  OVERHEAD_CAMERA,
  percentile,
  score,
  serveOverheadCamera,
  TABLE,
  thymios,
  trackFilm,
} from './overhead-camera.js';
import { serveRtsp } from './rtsp-camera.js';

const track = (video, world, height) =>
  runRobobridge(['track', video, '--world', world, '--camera-height', String(height)]);
const rowsOf = (csv) =>
  csv
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(','));

/** Prints each marker's id, and the x of OpenCV's first corner and the y, which are its top left if it is upright. */
const OPENCV = `
import cv2, sys
dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11)
for path in sys.argv[1:]:
    corners, ids, _ = cv2.aruco.detectMarkers(cv2.imread(path), dictionary)
    for quad, id in zip(corners, [] if ids is None else ids):
        print(id[0], bool((quad[0][0] < quad[0].mean(0)).all()))`;

describeWithPeers('tracking, against an independent camera', () => {
  for (const seed of [2, 3, 4]) {
    it(`finds 97% of the markers of the hard scene within 0.5 cm and 2°, and no fewer than apriltag (seed ${seed})`, async () => {
      const folder = temporaryFolder();
      const film = filmHardScene(folder, seed, 8);
      const { stdout, status } = await track(film.video, worldFile(thymios(6), TABLE), HARD_HEIGHT);
      assert.equal(status, 0);
      assert.match(stdout, /^frame,time_s,robot,x_cm,y_cm,angle_deg\n0,0,R\d,/);
      const poses = rowsOf(stdout).map(([frame, time, name, x, y, angle]) => {
        assert.equal(Number(time), frame / 4);
        return {
          frame: Number(frame),
          id: 10 + Number(name.slice(1)),
          x: Number(x),
          y: Number(y),
          angle: toRadians(angle),
        };
      });
      const { found, centimetres, degrees } = score(poses, film.truth);
      assert.ok(found >= 0.97, `found ${found}`);
      assertNear(percentile(centimetres, 0.95), 0, 0.5);
      assertNear(percentile(degrees, 0.95), 0, 2);
      assertNear(Math.max(...centimetres), 0, 1);

      const { falseIds, ours, apriltag } = await compareInRegions(folder, film);
      assert.deepEqual(falseIds, []);
      assert.ok(
        apriltag.found > 0.9 && ours.found >= apriltag.found,
        `${ours.found} against ${apriltag.found}`,
      );
    });
  }

  it('still fits, and finds most markers, under projected lines three times as bright as the room', async () => {
    const { video, truth } = filmHardScene(temporaryFolder(), 1, 4, ['--projector', '3']);
    const { found, centimetres } = score(await trackFilm(video), truth);
    assert.ok(found > 0.8, `found ${found}`);
    assertNear(Math.max(...centimetres), 0, 0.5);
  });

  it('keeps the times of a film whose frames are unevenly spaced, and explains one that gives nothing', async () => {
    const folder = temporaryFolder();
    const [even, uneven] = [join(folder, 'even.avi'), join(folder, 'a: b.mkv')];
    execFileSync(OVERHEAD_CAMERA, ['--video', even, '--fps', '10', '--seconds', '0.6', '--robot', '10']);
    execFileSync('ffmpeg', [
      '-v',
      'error',
      '-i',
      even,
      '-vf',
      'select=not(between(n\\,2\\,3))',
      '-vsync',
      'vfr',
      '-c:v',
      'mjpeg',
      '-q:v',
      '3',
      `file:${uneven}`,
    ]);
    const world = worldFile(thymios(2), TABLE);
    const { stdout, stderr } = await track(uneven, world, 180);
    assert.deepEqual(
      rowsOf(stdout).map((row) => row.slice(0, 2).join()),
      ['0,0', '1,0.1', '2,0.4', '3,0.5'],
    );
    assert.match(stderr, /Marker 11 \(on "R1"\) is seen in 0 of 4 frames/);

    assert.doesNotMatch(stderr, /damaged/);
    truncateSync(uneven, Math.round(statSync(uneven).size * 0.6));
    assert.match((await track(uneven, world, 180)).stderr, /may be damaged or cut short.*ended prematurely/);

    const otherTable = await track(even, worldFile(thymios(1), { width: 120, height: 120 }), 180);
    assert.deepEqual([otherTable.status, otherTable.stdout], [1, '']);
    assert.match(otherTable.stderr, /gives no pose\.\nThe table markers miss their places/);
    const noFilm = await track(world, world, 180);
    assert.deepEqual([noFilm.status, noFilm.stdout], [2, '']);
    assert.match(noFilm.stderr, /cannot be read as a film/);
  });

  for (const [paper, size] of [
    ['a4', /\(A4\)/],
    ['Letter', /\(letter\)/],
  ]) {
    it(`prints every marker upright and at its true size, on ${paper}`, async () => {
      const folder = temporaryFolder();
      const pdf = join(folder, 'sheets.pdf');
      const world = worldFile(
        [thymio('Zoë', 50, 50), epuck('Bob', 80, 50), { ...box(99, 50, 9, 9), marker: 30 }],
        TABLE,
      );
      assert.equal(
        (await runRobobridge(['markers', '--world', world, '--output', pdf, '--paper', paper])).status,
        0,
      );
      assert.match(String(execFileSync('pdfinfo', [pdf])), size);
      assert.match(String(execFileSync('pdftotext', [pdf, '-'])), /forwards\s+Zoë/);

      // 40 pixels to a centimetre.
      execFileSync('pdftoppm', ['-r', '101.6', '-gray', pdf, join(folder, 'page')]);
      const pages = readdirSync(folder)
        .filter((name) => name.endsWith('.pgm'))
        .map((name) => join(folder, name));
      const sides = {};
      for (const page of pages) {
        for await (const { picture } of readFilm(page)) {
          for (const { id, corners } of new Detector().findAll(picture)) {
            sides[id] = Math.round(distanceBetween(corners[0], corners[1]) / 4) / 10;
          }
        }
      }
      assert.deepEqual(sides, { 0: 10, 1: 10, 2: 10, 3: 10, 10: 7, 11: 6, 30: 7 });
      const upright = String(execFileSync('/usr/bin/python3', ['-c', OPENCV, ...pages]))
        .trim()
        .split('\n');
      assert.deepEqual(
        upright.sort(),
        Object.keys(sides)
          .map((id) => `${id} True`)
          .sort(),
      );
    });
  }

  it('reads H.264 over RTSP, joining between two key frames', async () => {
    const { video, truth } = filmScene(temporaryFolder(), [
      '--fps',
      '10',
      '--seconds',
      '1',
      '--speed',
      '0',
      '--robot',
      '10',
    ]);
    const args = ['--world', worldFile(thymios(1), TABLE), '--device', 'emulated', '--camera-height', '180'];
    const daemon = await startDaemon([...args, '--camera', await serveRtsp(video)]);
    const [{ x, y }] = truth;
    await eventually(
      async () => (await daemon.robot('R0')).pos.every((value, axis) => Math.abs(value - [x, y][axis]) < 0.3),
      () => daemon.stderr,
    );
  });

  it('follows a robot and a brick live, through a camera that freezes and is unplugged', async () => {
    const camera = await serveOverheadCamera(['--fps', '8', '--robot', '10', '--robot', '30:7:10']);
    afterTest(camera.stop);
    camera.show(10, { x: 120, y: 80, angle: toRadians(200) });
    camera.show(30, { x: 60, y: 40, angle: toRadians(30) });
    const world = worldFile([thymio('R', 30, 90), { ...box(150, 40, 10, 20), marker: 30 }], TABLE);
    const address = camera.url.replace('//', '//me:secret@');
    const daemon = await startDaemon([
      '--world',
      world,
      '--device',
      'R=emulated',
      '--camera',
      address,
      '--camera-height',
      '180',
    ]);
    const isAt = ({ pos }, x, y) => Math.hypot(pos[0] - x, pos[1] - y) < 0.3;
    const until = (holds) =>
      eventually(
        async () => holds(await daemon.state()),
        () => `${holds}\n${daemon.stderr}`,
      );

    await until(({ robots, bodies }) => isAt(robots[0], 120, 80) && isAt(bodies[0], 60, 40));
    const { robots, bodies } = await daemon.state();
    assertNearAngle(robots[0].angle, 200, 1);
    assertNearAngle(bodies[0].angle, 30, 1);

    camera.child.kill('SIGSTOP');
    await until(({ camera }) => camera.problems[0]?.code === 'frozen');
    camera.child.kill('SIGCONT');
    camera.show(10, { x: 40, y: 70, angle: 0 });
    await until(({ robots, camera }) => isAt(robots[0], 40, 70) && camera.state === 'online');

    await camera.stop();
    await daemon.printed(/cannot be read: Connection refused/);
    assert.equal((await daemon.api('GET', '/api/camera/picture.jpg')).status, 409);
    assert.doesNotMatch(daemon.stderr + JSON.stringify(await daemon.state()), /secret/);
    assert.equal(await daemon.stop(), 0);
  });
});
