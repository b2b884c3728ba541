import assert from 'node:assert/strict';
import { compose, ORIGIN, relativeTo, toDegrees, toRadians, wrapAngle } from '../../src/geometry/pose.js';
import { disc, Figure, rectangle } from '../../src/geometry/shape.js';
import { forwardPart, roll, scaleWheels, turningPart, wheelsFrom } from '../../src/geometry/wheels.js';
import { assertNear } from '../support/assertions.js';
import { between, check, poses } from './arbitraries.js';

const parts = ({ x, y, angle }) => [x, y, angle];

describe('poses', () => {
  it('undoes compose with relativeTo', () => {
    check([poses, poses], (base, local) => {
      assertNear(parts(relativeTo(base, compose(base, local))), parts(local), 1e-9);
    });
  });

  it('gives degrees from 0 up to 360, never 360 or minus zero', () => {
    assert.deepEqual([-1e-12, 2 * Math.PI, -Math.PI / 2, 5 * Math.PI].map(toDegrees), [0, 0, 270, 180]);
    check([between(-1e5, 1e5), between(0, 20)], (angle, digits) => {
      const huge = toDegrees(angle * 10 ** digits);
      assert.ok(huge >= 0 && huge < 360, String(huge));
      assertNear(wrapAngle(toRadians(toDegrees(angle)) - angle), 0, 1e-8);
    });
  });

  it('wraps an angle without changing its direction', () => {
    check([between(-1000, 1000)], (angle) => {
      const wrapped = wrapAngle(angle);
      assert.ok(Math.abs(wrapped) <= Math.PI + 1e-9);
      assertNear([Math.cos(wrapped), Math.sin(wrapped)], [Math.cos(angle), Math.sin(angle)], 1e-9);
    });
  });
});

describe('wheels', () => {
  it('pivots about a wheel that stands still', () => {
    assertNear(parts(roll(ORIGIN, { left: 0, right: 5 * Math.PI }, 10)), [5, 5, Math.PI / 2], 1e-12);
  });

  it('rolls to the same pose in two halves as in one go', () => {
    check([poses, between(-50, 50), between(-50, 50)], (start, forward, turning) => {
      const travel = wheelsFrom(forward, turning);
      const half = scaleWheels(travel, 0.5);
      assertNear([forwardPart(travel), turningPart(travel)], [forward, turning], 1e-9);
      assertNear(parts(roll(roll(start, half, 9.4), half, 9.4)), parts(roll(start, travel, 9.4)), 1e-9);
    });
  });
});

describe('shapes', () => {
  it('keeps the cosine and sine of its angle through any run of turns', () => {
    check([between(-1000, 1000), between(-0.2, 0.2)], (angle, turn) => {
      const figure = new Figure(disc(1), { ...ORIGIN, angle });
      for (let step = 1; step <= 100; step++) {
        figure.turnBy(turn);
        const { angle: now, cos, sin } = figure;
        assertNear([now, cos, sin], [angle + step * turn, Math.cos(now), Math.sin(now)], 1e-10);
      }
    });
  });

  it('has the moments of inertia of uniform plates', () => {
    assertNear([disc(4).inertiaPerMass, rectangle(6, 12).inertiaPerMass], [8, (36 + 144) / 12], 1e-12);
  });
});
