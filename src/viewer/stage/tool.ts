import type { Point } from '../../geometry/pose.js';
import type { Brush } from '../draw/brush.js';

/** In pixels: by how much a finger may miss. */
export const MISS = 8;

/** A pointer's hold on something. Points are the world's. */
export interface Grip {
  /** The pointer was lifted where it went down. */
  click(): void;
  move(point: Point, event: PointerEvent): void;
  drop(): void;
  /** Puts back what `move` has changed. */
  cancel(): void;
}

/** What the pointer and the keys do in the arena: place things, or edit the world. */
export interface Tool {
  /** Differs whenever `draw` would draw something else, though nothing has moved. */
  readonly look: unknown;
  /** Without a grip, a drag pans the view. */
  gripAt(point: Point): Grip | undefined;
  /** Where there is no grip. */
  click(point: Point): void;
  cursorAt(point: Point): string;
  /** Says whether it has used the key. */
  onKey(event: KeyboardEvent): boolean;
  /** On top of the arena. */
  draw(brush: Brush): void;
}
