import assert from 'node:assert/strict';
import { Gap, measureGap, measureGapToWall } from '../../src/geometry/gap.js';
import { disc, Figure, rectangle } from '../../src/geometry/shape.js';
import { assertNear } from '../support/assertions.js';
import { angles, between, check, figures } from './arbitraries.js';

const at = (shape, x, y, angle = 0) => new Figure(shape, { x, y, angle });

function gapBetween(first, second) {
  const gap = new Gap();
  assert.ok(measureGap(first, second, Infinity, gap));
  return gap;
}

/** The room between the two figures' shadows on a direction. */
const roomAlong = (first, second, x, y) =>
  (second.x - first.x) * x + (second.y - first.y) * y - first.extent(x, y) - second.extent(-x, -y);

describe('gaps', () => {
  it('describes two discs, even on one spot', () => {
    const { size, normalX, normalY, pointX, pointY } = gapBetween(at(disc(1), 0, 0), at(disc(2), 3, 4));
    assertNear([size, normalX, normalY, pointX, pointY], [2, 0.6, 0.8, 1.8, 2.4], 1e-12);
    const heap = gapBetween(at(disc(1), 5, 5), at(disc(2), 5, 5));
    assert.deepEqual([heap.size, heap.normalX, heap.normalY], [-3, 1, 0]);
  });

  it("measures from a box's corner to a disc beyond it", () => {
    assertNear(gapBetween(at(rectangle(2, 2), 0, 0), at(disc(1), 4, 5)).size, 4, 1e-12);
  });

  it('finds the corner that a turned box digs into another', () => {
    const gap = gapBetween(at(rectangle(4, 10), 0, 0), at(rectangle(2, 2), 3, 1, Math.PI / 4));
    assertNear(
      [gap.size, gap.normalX, gap.pointX, gap.pointY],
      [1 - Math.SQRT2, 1, 3 - Math.SQRT2, 1],
      1e-12,
    );
  });

  it('gives the room along its normal, whichever figure comes first', () => {
    check([figures, figures], (first, second) => {
      const { size, normalX, normalY } = gapBetween(first, second);
      assertNear(Math.hypot(normalX, normalY), 1, 1e-9);
      assertNear(roomAlong(first, second, normalX, normalY), size, 1e-9);
      assertNear(gapBetween(second, first).size, size, 1e-9);
    });
  });

  it('knows no shorter way out of an overlap', () => {
    check([figures, figures], (first, second) => {
      const { size } = gapBetween(first, second);
      for (let angle = 0; size < 0 && angle < 2 * Math.PI; angle += 0.05) {
        assert.ok(roomAlong(first, second, Math.cos(angle), Math.sin(angle)) <= size + 1e-9);
      }
    });
  });

  it('reports an overlap exactly when it is as deep as asked', () => {
    check([figures, figures, between(-20, 0)], (first, second, reach) => {
      const { size } = gapBetween(first, second);
      if (Math.abs(size - reach) > 1e-9)
        assert.equal(measureGap(first, second, reach, new Gap()), size < reach);
    });
  });

  it('measures to a wall from the deepest point', () => {
    check([figures, angles, between(-20, 20)], (figure, angle, offset) => {
      const wall = { normalX: Math.cos(angle), normalY: Math.sin(angle), offset };
      const roomFrom = (x, y) => offset - x * wall.normalX - y * wall.normalY;
      const gap = new Gap();
      assert.ok(measureGapToWall(figure, wall, Infinity, gap));
      assertNear(gap.size, roomFrom(figure.x, figure.y) - figure.extent(wall.normalX, wall.normalY), 1e-9);
      assertNear(roomFrom(gap.pointX, gap.pointY), gap.size, 1e-9);
    });
  });
});
