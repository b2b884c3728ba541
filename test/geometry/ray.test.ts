import assert from 'node:assert/strict';
import { Ray } from '../../src/geometry/ray.js';
import { Figure, rectangle } from '../../src/geometry/shape.js';
import { assertNear } from '../support/assertions.js';
import { between, check, figures, outside, poses } from './arbitraries.js';

const rayFrom = ({ x, y, angle }, length) =>
  Object.assign(new Ray(), { x, y, directionX: Math.cos(angle), directionY: Math.sin(angle), length });
const pointOn = (ray, distance) => ({
  x: ray.x + ray.directionX * distance,
  y: ray.y + ray.directionY * distance,
});

describe('rays', () => {
  it('ends where it first enters a figure, and is otherwise unchanged', () => {
    check([figures, poses, between(1, 40)], (figure, pose, length) => {
      const ray = rayFrom(pose, length);
      if (!ray.strike(figure)) assert.equal(ray.length, length);
      else if (ray.length === 0) assert.ok(outside(figure, pose) < 1e-9);
      else assertNear(outside(figure, pointOn(ray, ray.length)), 0, 1e-9);
      for (let distance = 0.01; distance < ray.length; distance += 0.25) {
        assert.ok(outside(figure, pointOn(ray, distance)) > -1e-9);
      }
    });
  });

  it('meets a corner head on, has no length inside, and misses what is behind it', () => {
    const diamond = new Figure(rectangle(2, 2), { x: 10, y: 0, angle: Math.PI / 4 });
    const lengths = [0, 10.5, 11.5].map((x) => {
      const ray = rayFrom({ x, y: 0, angle: 0 }, 50);
      ray.strike(diamond);
      return ray.length;
    });
    assertNear(lengths, [10 - Math.SQRT2, 0, 50], 1e-12);
  });

  it("ends at the arena's edge", () => {
    const lengths = [0, 1, 2, 3].map((quarters) => {
      const ray = rayFrom({ x: 10, y: 20, angle: (quarters * Math.PI) / 2 }, 0);
      ray.confine(100, 50);
      return ray.length;
    });
    assertNear(lengths, [90, 30, 10, 20], 1e-9);
  });
});
