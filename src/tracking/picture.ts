import type { Point } from '../geometry/pose.js';

/** Grey levels, row by row from the top. A pixel's centre has whole coordinates. */
export interface Picture {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8Array;
}

export type PictureSize = Pick<Picture, 'width' | 'height'>;

/** Whole pixels. The right and bottom ones lie just outside it. */
export interface Region {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** Clockwise as the picture shows them. */
export type Quad = readonly [Point, Point, Point, Point];

export function mapQuad(quad: Quad, change: (corner: Point, index: number) => Point): Quad {
  return [change(quad[0], 0), change(quad[1], 1), change(quad[2], 2), change(quad[3], 3)];
}

/** Counts on round the quad. */
export function cornerOf(quad: Quad, index: number): Point {
  return quad[(index & 3) as 0 | 1 | 2 | 3];
}

export function centreOf(points: readonly Point[]): Point {
  const centre = { x: 0, y: 0 };
  for (const { x, y } of points) {
    centre.x += x / points.length;
    centre.y += y / points.length;
  }
  return centre;
}

export function sidesOf(quad: Quad): number[] {
  return quad.map(({ x, y }, index) => {
    const next = cornerOf(quad, index + 1);
    return Math.sqrt((next.x - x) ** 2 + (next.y - y) ** 2);
  });
}

export function wholeOf({ width, height }: PictureSize): Region {
  return { left: 0, top: 0, right: width, bottom: height };
}

/** The part of the picture that holds these points with a margin round them. It may be empty. */
export function regionRound(points: readonly Point[], margin: number, size: PictureSize): Region {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return {
    left: Math.max(0, Math.floor(Math.min(...xs) - margin)),
    top: Math.max(0, Math.floor(Math.min(...ys) - margin)),
    right: Math.min(size.width, Math.ceil(Math.max(...xs) + margin) + 1),
    bottom: Math.min(size.height, Math.ceil(Math.max(...ys) + margin) + 1),
  };
}

/** Between the four nearest pixels. Beyond the picture its edge goes on. */
export function levelAt({ width, height, data }: Picture, x: number, y: number): number {
  x = x > 0 ? Math.min(x, width - 1.001) : 0;
  y = y > 0 ? Math.min(y, height - 1.001) : 0;
  const column = x | 0;
  const row = y | 0;
  const at = row * width + column;
  const across = x - column;
  const upper = (data[at] ?? 0) * (1 - across) + (data[at + 1] ?? 0) * across;
  const lower = (data[at + width] ?? 0) * (1 - across) + (data[at + width + 1] ?? 0) * across;
  return upper + (lower - upper) * (y - row);
}

/** With its left and right swapped. */
export function mirrorOf({ width, height, data }: Picture): Picture {
  const mirrored = new Uint8Array(data);
  for (let row = 0; row < height; row++) mirrored.subarray(row * width, (row + 1) * width).reverse();
  return { width, height, data: mirrored };
}

/** A picture is too dark if less than this share of it, which the markers' paper covers, reaches this grey level. */
const DARKNESS = { share: 0.005, level: 25 };

export function isDark({ data }: Picture): boolean {
  const stride = 61;
  let bright = 0;
  for (let at = 0; at < data.length; at += stride) if ((data[at] ?? 0) >= DARKNESS.level) bright += stride;
  return bright < DARKNESS.share * data.length;
}
