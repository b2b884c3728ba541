import assert from 'node:assert/strict';
import { distanceBetween, toDegrees } from '../../src/geometry/pose.js';
import { Random } from '../../src/support/random.js';
import { fitCamera } from '../../src/tracking/camera-fit.js';
import { cameraOver, HD, pixelsOf, planOf, worstMiss } from './set-ups.js';

describe('the camera fit', () => {
  const plan = planOf();

  it('locates what the model projects, at any height', () => {
    const random = new Random(1);
    const camera = cameraOver(plan, { tilt: 30, fov: 90, k1: -0.25, k2: 0.06, roll: 40 });
    for (let round = 0; round < 200; round++) {
      const [point, height] = [
        { x: random.uniform(0, 200), y: random.uniform(0, 120) },
        random.uniform(0, 20),
      ];
      assert.ok(distanceBetween(camera.locate(camera.project(point, height), height), point) < 1e-3);
    }
  });

  it('recovers a camera from exact corners, however it is turned', () => {
    for (const roll of [0, 90, 180, -135]) {
      const camera = cameraOver(plan, { tilt: 40, roll });
      const landmarks = plan.table.map((marker) => ({ ...marker, corners: pixelsOf(camera, marker) }));
      const fit = fitCamera(landmarks, HD, 180);
      assert.ok(fit.error < 0.01);
      assert.ok(Math.abs(toDegrees(fit.camera.tilt) - 40) < 0.1);
      assert.ok(worstMiss(fit.camera, (spot, height) => camera.project(spot, height), plan) < 0.05);
    }
  });

  for (const [lens, height, fovs, k1s] of [
    ['a usual', 180, [60, 78], [-0.1, 0]],
    ['a wide', 130, [78, 95], [-0.3, -0.15]],
  ]) {
    it(`is within 1 cm everywhere for nine in ten set-ups with ${lens} lens, laid and measured as people do`, () => {
      const random = new Random(3);
      const misses = Array.from({ length: 40 }, () => {
        const k1 = random.uniform(...k1s);
        const camera = cameraOver(plan, {
          height,
          tilt: random.uniform(0, 30),
          fov: random.uniform(...fovs),
          k1,
          k2: k1 * k1,
        });
        const axis = { x: random.gaussian(12), y: random.gaussian(12) };
        const seen = ({ x, y }, noise) => ({
          x: x + axis.x + random.gaussian(noise),
          y: y + axis.y + random.gaussian(noise),
        });
        const scale = 1 + random.gaussian(0.015);
        const landmarks = plan.table.map((marker) => {
          const laid = {
            x: random.gaussian(0.2),
            y: random.gaussian(0.2),
            angle: random.gaussian(0.035),
            scale,
          };
          return { ...marker, corners: pixelsOf(camera, marker, laid).map((corner) => seen(corner, 0.15)) };
        });
        const fit = fitCamera(landmarks, HD, height + random.gaussian(2));
        return worstMiss(fit.camera, (spot, up) => seen(camera.project(spot, up), 0), plan);
      });
      assert.ok(misses.filter((miss) => miss < 1).length >= 36, String(misses));
    });
  }
});
