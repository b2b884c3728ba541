import type { Point } from '../geometry/pose.js';
import type { PictureSize } from './picture.js';

export interface Lens {
  /** In picture widths. */
  readonly focalLength: number;
  /** Radial distortion in OpenCV's model: negative is barrel. */
  readonly k1: number;
  readonly k2: number;
}

/** Where a camera hangs, in centimetres, and how it is turned from looking straight down with +y at the top. */
export interface Mounting extends Point {
  readonly height: number;
  /** Radians about the table's x and y axes, and then about its own. */
  readonly pitch: number;
  readonly yaw: number;
  readonly roll: number;
}

type Vector = readonly [number, number, number];

/** Beyond this tangent, squared, the polynomial may fold back, and no webcam sees that far aside. */
const WIDEST_RAY = 3;

/** A pinhole camera with a distorting lens, whose axis meets the middle of its picture. */
export class CameraModel {
  /** The picture's right and down, and the line of sight, in the table's axes. */
  readonly #right: Vector;
  readonly #down: Vector;
  readonly #ahead: Vector;

  constructor(
    readonly size: PictureSize,
    readonly lens: Lens,
    readonly mounting: Mounting,
  ) {
    const { pitch, yaw, roll } = mounting;
    const turn = ([x, y, z]: Vector): Vector => {
      [x, y] = rotate(x, y, roll);
      [y, z] = rotate(y, z, pitch);
      [z, x] = rotate(z, x, yaw);
      return [x, y, z];
    };
    this.#right = turn([1, 0, 0]);
    this.#down = turn([0, -1, 0]);
    this.#ahead = turn([0, 0, -1]);
  }

  /** Radians from straight down. */
  get tilt(): number {
    return Math.acos(-this.#ahead[2]);
  }

  /** Radians across the picture. */
  get fieldOfView(): number {
    const edge = 0.5 / this.lens.focalLength;
    return 2 * Math.atan(edge / this.#stretchAtSeen(edge * edge));
  }

  /** The pixel that shows a point this far above the table. */
  project(point: Point, height: number): Point {
    const { mounting, size } = this;
    const offset: Vector = [point.x - mounting.x, point.y - mounting.y, height - mounting.height];
    const depth = Math.max(dot(offset, this.#ahead), 1e-6);
    const x = dot(offset, this.#right) / depth;
    const y = dot(offset, this.#down) / depth;
    const scale = this.#stretch(x * x + y * y) * this.lens.focalLength * size.width;
    return { x: (size.width - 1) / 2 + x * scale, y: (size.height - 1) / 2 + y * scale };
  }

  /** Where a pixel's ray meets the plane this far above the table. */
  locate(pixel: Point, height: number): Point {
    const { mounting, size } = this;
    const focal = this.lens.focalLength * size.width;
    const seenX = (pixel.x - (size.width - 1) / 2) / focal;
    const seenY = (pixel.y - (size.height - 1) / 2) / focal;
    const stretch = this.#stretchAtSeen(seenX * seenX + seenY * seenY);
    const ray = (axis: 0 | 1 | 2): number =>
      (this.#right[axis] * seenX + this.#down[axis] * seenY) / stretch + this.#ahead[axis];
    const length = (mounting.height - height) / Math.max(-ray(2), 1e-6);
    return { x: mounting.x + ray(0) * length, y: mounting.y + ray(1) * length };
  }

  #stretch(radiusSquared: number): number {
    const squared = Math.min(radiusSquared, WIDEST_RAY);
    return Math.max(0.1, 1 + this.lens.k1 * squared + this.lens.k2 * squared * squared);
  }

  #stretchAtSeen(radiusSquared: number): number {
    let stretch = 1;
    for (let round = 0; round < 50; round++) {
      const previous = stretch;
      stretch = this.#stretch(radiusSquared / (stretch * stretch));
      if (Math.abs(stretch - previous) < 1e-7) break;
    }
    return stretch;
  }
}

function rotate(x: number, y: number, angle: number): [number, number] {
  return [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
}

function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
