import assert from 'node:assert/strict';
import fc from 'fast-check';
import { distanceBetween, ORIGIN } from '../../src/geometry/pose.js';
import { Random } from '../../src/support/random.js';
import { cellsOf, ID_COUNT, nearestCode } from '../../src/tracking/codes.js';
import { Detector } from '../../src/tracking/detector/detector.js';
import { EmulatedCamera } from '../../src/tracking/emulated-camera.js';
import { regionRound, wholeOf } from '../../src/tracking/picture.js';
import { foresee } from '../../src/tracking/sighting.js';
import { cameraOver } from './set-ups.js';

describe('the marker detector', () => {
  const plan = { width: 60, height: 40, table: [], carried: [] };
  const camera = cameraOver(plan, { height: 55, tilt: 25, size: { width: 320, height: 240 } });
  const emulated = new EmulatedCamera(camera, plan);
  const detector = new Detector();
  const markerOf = (id) => ({ role: 'robot', id, name: 'R', size: 7, height: 5, offset: ORIGIN });
  const shoot = (id, pose) => emulated.shoot([{ pose, height: 5, marker: markerOf(id) }]);
  const within = (min, max) => fc.double({ min, max, noNaN: true });

  it('finds any marker at any place and angle, with its corners in order and within half a pixel', () => {
    const poses = fc.record({ x: within(10, 50), y: within(10, 30), angle: within(-Math.PI, Math.PI) });
    const property = fc.property(fc.nat(ID_COUNT - 1), poses, (id, pose) => {
      const found = detector.findAll(shoot(id, pose));
      assert.deepEqual(
        found.map((detection) => detection.id),
        [id],
      );
      foresee(camera, markerOf(id), pose).forEach((corner, index) => {
        assert.ok(distanceBetween(corner, found[0].corners[index]) < 0.5);
      });
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('finds only the marker that is asked for, and only in its region', () => {
    const pose = { x: 20, y: 20, angle: 1 };
    const picture = shoot(10, pose);
    const regionAt = (place) => regionRound(foresee(camera, markerOf(10), place), 15, picture);
    assert.equal(detector.findOne(picture, regionAt(pose), 10).id, 10);
    assert.equal(detector.findOne(picture, regionAt(pose), 11), undefined);
    assert.equal(detector.findOne(picture, regionAt({ ...pose, x: 45 }), 10), undefined);
    assert.equal(detector.findOne(picture, regionAt({ ...pose, x: -500 }), 10), undefined);
  });

  it('makes up no marker from noise, blocks, or a marker in a mirror', () => {
    const random = new Random(2);
    for (const block of [1, 2, 3, 4, 6, 9]) {
      const levels = Uint8Array.from({ length: 320 * 240 }, () => (random.chance(0.5) ? 30 : 220));
      const data = levels.map(
        (_, at) => levels[Math.floor(at / 320 / block) * 320 + Math.floor((at % 320) / block)],
      );
      assert.deepEqual(detector.findAll({ ...camera.size, data }), []);
    }
    const { data } = shoot(10, { x: 30, y: 20, angle: 0.3 });
    const mirrored = data.map((_, at) => data[at - (at % 320) + 319 - (at % 320)]);
    assert.deepEqual(detector.findAll({ ...camera.size, data: mirrored }), []);
  });

  it('takes pictures of any size', () => {
    for (const [width, height] of [
      [2, 2],
      [3, 50],
      [50, 5],
      [33, 17],
    ]) {
      const picture = { width, height, data: new Uint8Array(width * height).map((_, at) => (at * 97) % 256) };
      assert.equal(detector.findOne(picture, wholeOf(picture), 0), undefined);
    }
  });

  it('counts the wrong bits of a code', () => {
    const cells = cellsOf(123);
    for (const [row, column] of [
      [2, 2],
      [7, 7],
      [4, 5],
    ])
      cells[row][column] = !cells[row][column];
    assert.deepEqual(
      nearestCode((row, column) => cells[row][column]),
      { id: 123, firstCorner: 0, wrongBits: 3 },
    );
  });
});
