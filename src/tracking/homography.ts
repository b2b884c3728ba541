import { Matrix, pseudoInverse } from 'ml-matrix';
import type { Point } from '../geometry/pose.js';
import { centreOf } from './picture.js';

/** The perspective map that takes four or more points nearest to their partners, by least squares. */
export function fitHomography(from: readonly Point[], to: readonly Point[]): (point: Point) => Point {
  const [source, target] = [normalisation(from), normalisation(to)];
  const targets = to.map(target.apply);
  const rows = from.map(source.apply).flatMap(({ x, y }, index) => {
    const { x: u, y: v } = targets[index] ?? { x, y };
    return [
      [x, y, 1, 0, 0, 0, -u * x, -u * y],
      [0, 0, 0, x, y, 1, -v * x, -v * y],
    ];
  });
  const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0] = pseudoInverse(rows)
    .mmul(Matrix.columnVector(targets.flatMap(({ x, y }) => [x, y])))
    .to1DArray();
  return (point) => {
    const { x, y } = source.apply(point);
    const depth = g * x + h * y + 1;
    return target.undo({ x: (a * x + b * y + c) / depth, y: (d * x + e * y + f) / depth });
  };
}

/** Centres points and brings them to a size of 1, which keeps the equations well conditioned. */
function normalisation(points: readonly Point[]): Record<'apply' | 'undo', (point: Point) => Point> {
  const centre = centreOf(points);
  const size = Math.max(...points.map(({ x, y }) => Math.hypot(x - centre.x, y - centre.y))) || 1;
  return {
    apply: ({ x, y }) => ({ x: (x - centre.x) / size, y: (y - centre.y) / size }),
    undo: ({ x, y }) => ({ x: centre.x + x * size, y: centre.y + y * size }),
  };
}
