export interface Point {
  x: number;
  y: number;
}

/** Centimetres, and radians anticlockwise from +x. */
export interface Pose extends Point {
  angle: number;
}

export const ORIGIN: Readonly<Pose> = { x: 0, y: 0, angle: 0 };

export function toRadians(degrees: number): number {
  return (degrees * Math.PI) / 180;
}

/** To six decimals, from 0 up to, but not including, 360. */
export function toDegrees(radians: number): number {
  const millionths = Math.floor(((radians * 180) / Math.PI) * 1e6 + 0.5);
  // The remainder of a float is a slow call, and only a huge angle needs its exactness.
  const small = Math.abs(millionths) < 1e15 ? millionths : millionths % 360e6;
  return (small - 360e6 * Math.floor(small / 360e6)) / 1e6;
}

/** From the form that the API and recordings use, whose angle is in degrees. */
export function toPose({ pos: [x, y], angle }: { pos: readonly [number, number]; angle: number }): Pose {
  return { x, y, angle: toRadians(angle) };
}

/** The same direction, between -pi and pi. */
export function wrapAngle(radians: number): number {
  return radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));
}

export function distanceBetween(a: Point, b: Point): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}

/** Where `local`, given in the frame of `base`, lies in the world. */
export function compose(base: Pose, local: Pose): Pose {
  const cos = Math.cos(base.angle);
  const sin = Math.sin(base.angle);
  return {
    x: base.x + local.x * cos - local.y * sin,
    y: base.y + local.x * sin + local.y * cos,
    angle: base.angle + local.angle,
  };
}

/** `pose` as seen from `base`: the inverse of `compose`. */
export function relativeTo(base: Pose, pose: Pose): Pose {
  const offset = { x: pose.x - base.x, y: pose.y - base.y, angle: pose.angle };
  return compose({ x: 0, y: 0, angle: -base.angle }, offset);
}

export function interpolate(from: Pose, to: Pose, fraction: number): Pose {
  return {
    x: from.x + (to.x - from.x) * fraction,
    y: from.y + (to.y - from.y) * fraction,
    angle: from.angle + (to.angle - from.angle) * fraction,
  };
}

/** The end of a circular arc of this length that turns by this angle. */
export function alongArc(start: Pose, length: number, turn: number): Pose {
  const half = turn / 2;
  const chord = half === 0 ? length : (length * Math.sin(half)) / half;
  return {
    x: start.x + chord * Math.cos(start.angle + half),
    y: start.y + chord * Math.sin(start.angle + half),
    angle: start.angle + turn,
  };
}
