import type { Point } from '../../geometry/pose.js';

/** Top left, top right, bottom right and bottom left. */
export type Quad = readonly [Point, Point, Point, Point];

/** The CSS transform that takes the corners of a box of this size, at the origin, to these points. */
export function perspective(width: number, height: number, [a, b, c, d]: Quad): string {
  const skew = { x: a.x - b.x + c.x - d.x, y: a.y - b.y + c.y - d.y };
  const determinant = (b.x - c.x) * (d.y - c.y) - (d.x - c.x) * (b.y - c.y);
  const alongX = (skew.x * (d.y - c.y) - skew.y * (d.x - c.x)) / determinant;
  const alongY = (skew.y * (b.x - c.x) - skew.x * (b.y - c.y)) / determinant;
  const column = (corner: Point, depth: number, size: number): number[] =>
    [corner.x * (1 + depth) - a.x, corner.y * (1 + depth) - a.y, 0, depth].map((value) => value / size);
  const matrix = [...column(b, alongX, width), ...column(d, alongY, height), 0, 0, 1, 0, a.x, a.y, 0, 1];
  return `matrix3d(${matrix.join()})`;
}

/** Only a convex quad is the picture of a rectangle. */
export function isConvex([a, b, c, d]: Quad): boolean {
  const turn = (from: Point, via: Point, to: Point): number =>
    (via.x - from.x) * (to.y - via.y) - (via.y - from.y) * (to.x - via.x);
  return Math.min(turn(a, b, c), turn(b, c, d), turn(c, d, a), turn(d, a, b)) > 0;
}

export function mapQuad([a, b, c, d]: Quad, map: (corner: Point, index: number) => Point): Quad {
  return [map(a, 0), map(b, 1), map(c, 2), map(d, 3)];
}
