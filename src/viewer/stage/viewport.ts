import type { Point } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';

/** In pixels, round the arena when all of it is shown. The tools lie along the bottom. */
const MARGIN = { side: 20, top: 22, bottom: 62 };
/** A phone's view is this low at most, and has no tools to make room for. */
const LOW_PIXELS = 420;
const PHONE_MARGIN = { side: 14, top: 14, bottom: 14 };
const MOST_PIXELS_PER_CM = 60;

interface Size {
  readonly width: number;
  readonly height: number;
}

/** Maps the world (centimetres, y up) onto the canvas (CSS pixels, y down). */
export class Viewport {
  width = 1;
  height = 1;
  /** Pixels per centimetre. */
  scale = 1;
  /** Where the world's origin lies on the canvas. */
  origin: Point = { x: 0, y: 0 };
  /** The whole arena is shown until the user pans or zooms. */
  fitted = true;
  /** It keeps what is selected in the middle, until the user pans. */
  isFollowing = false;
  #fittingScale = 1;
  #arena: Size = { width: 1, height: 1 };

  /** Called before each drawing. A bare view has no margin, and is always fitted. */
  layOut(canvas: Size, arena: Size, bare: boolean, selected?: Point): void {
    if (!selected) this.isFollowing = false;
    if (bare || arena.width !== this.#arena.width || arena.height !== this.#arena.height) this.fit();
    ({ width: this.width, height: this.height } = canvas);
    this.#arena = arena;
    const margin = this.height < LOW_PIXELS ? PHONE_MARGIN : MARGIN;
    const { side, top, bottom } = bare ? { side: 0, top: 0, bottom: 0 } : margin;
    this.#fittingScale = Math.min(
      Math.max(1, this.width - 2 * side) / arena.width,
      Math.max(1, this.height - top - bottom) / arena.height,
    );
    if (selected && this.isFollowing) this.#bring(selected, this.#middle);
    if (!this.fitted) return;
    this.scale = this.#fittingScale;
    this.origin = {
      x: (this.width - arena.width * this.scale) / 2,
      y: (this.height + top - bottom + arena.height * this.scale) / 2,
    };
  }

  fit(): void {
    this.fitted = true;
    this.isFollowing = false;
  }

  toScreen({ x, y }: Point): Point {
    return { x: this.origin.x + x * this.scale, y: this.origin.y - y * this.scale };
  }

  toWorld({ x, y }: Point): Point {
    return { x: (x - this.origin.x) / this.scale, y: (this.origin.y - y) / this.scale };
  }

  /** Whether anything within `reach` centimetres of a point is in view. */
  shows(point: Point, reach: number): boolean {
    const { x, y } = this.toScreen(point);
    const pixels = reach * this.scale;
    return x > -pixels && y > -pixels && x < this.width + pixels && y < this.height + pixels;
  }

  pan(x: number, y: number): void {
    this.isFollowing = false;
    this.#shift(x, y);
  }

  zoom(factor: number, about: Point = this.#middle): void {
    const anchor = this.toWorld(about);
    const closest = Math.max(MOST_PIXELS_PER_CM, this.#fittingScale);
    this.scale = clamp(this.scale * factor, this.#fittingScale / 2, closest);
    this.#bring(anchor, about);
  }

  reveal(point: Point): void {
    if (!this.shows(point, 0)) this.#bring(point, this.#middle);
  }

  get #middle(): Point {
    return { x: this.width / 2, y: this.height / 2 };
  }

  #bring(point: Point, to: Point): void {
    const from = this.toScreen(point);
    this.#shift(to.x - from.x, to.y - from.y);
  }

  /** The arena always reaches the middle of the view, so it cannot be lost. */
  #shift(x: number, y: number): void {
    this.fitted = false;
    this.origin = {
      x: clamp(this.origin.x + x, this.width / 2 - this.#arena.width * this.scale, this.width / 2),
      y: clamp(this.origin.y + y, this.height / 2, this.height / 2 + this.#arena.height * this.scale),
    };
  }
}
