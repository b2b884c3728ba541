import { compose, distanceBetween, type Point, type Pose } from '../geometry/pose.js';
import { centreOf, cornerOf, mapQuad, type Quad } from './picture.js';

/** Of a marker with a side of 1 whose top faces +x, from its top left. */
const UNIT_CORNERS: Quad = [
  { x: 0.5, y: 0.5 },
  { x: 0.5, y: -0.5 },
  { x: -0.5, y: -0.5 },
  { x: -0.5, y: 0.5 },
];

/** A marker's black square on the table. Its angle is where its top faces. */
export interface Square extends Pose {
  readonly size: number;
}

export function cornersOf(pose: Pose, size: number): Quad {
  return mapQuad(UNIT_CORNERS, ({ x, y }): Point => compose(pose, { x: x * size, y: y * size, angle: 0 }));
}

/** The square that is nearest to these corners, and by what share of its side the worst of them misses it. */
export function fitSquare(corners: Quad): Square & { readonly distortion: number } {
  const centre = centreOf(corners);
  let cos = 0;
  let sin = 0;
  corners.forEach(({ x, y }, index) => {
    const unit = cornerOf(UNIT_CORNERS, index);
    cos += (unit.x * (x - centre.x) + unit.y * (y - centre.y)) / 2;
    sin += (unit.x * (y - centre.y) - unit.y * (x - centre.x)) / 2;
  });
  const square = { ...centre, angle: Math.atan2(sin, cos), size: Math.hypot(cos, sin) };
  const misses = cornersOf(square, square.size).map((ideal, index) =>
    distanceBetween(ideal, cornerOf(corners, index)),
  );
  return { ...square, distortion: Math.max(...misses) / square.size };
}
