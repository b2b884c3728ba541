import type { Point } from '../geometry/pose.js';
import type { Rgba } from '../support/color.js';
import { FloorGrid } from './floor-grid.js';
import type { LineDescription, World, ZoneDescription } from './world.js';
import { type Bounds, boundsAround, boundsOfZone, depthInZone, distanceToSegment } from './zones.js';

/** Centimetres. A ground sensor's farthest sample is 1.42 cm from its centre. */
export const PAINT_REACH = 1.5;

/** A zone, or one segment of a line. */
interface Patch {
  readonly index: number;
  readonly color: Rgba;
  readonly bounds: Bounds;
  /** How far inside it a point is; negative outside. */
  readonly depth: (point: Point) => number;
}

/** What a world's zones and lines paint on its floor, later over earlier. Make it once for a world. */
export class Paint {
  readonly isEmpty: boolean;
  /** Each cell lists the patches within reach of it, from the lowest up, once it has been looked at. */
  readonly #grid: FloorGrid<Patch>;
  readonly #patches: readonly Patch[];
  readonly #point = { x: 0.5, y: 0.5 };

  constructor(private readonly world: Pick<World, 'width' | 'height' | 'zones' | 'lines'>) {
    const { width, height, zones = [], lines = [] } = world;
    const patches = [...zones.flatMap(patchesOfZone), ...lines.flatMap(patchesOfLine)];
    this.isEmpty = patches.length === 0;
    this.#grid = new FloorGrid(width, height);
    this.#patches = patches.sort((a, b) => a.index - b.index);
  }

  /** To fill all cells at once would hold up the control loop for seconds, if there is much paint. */
  #patchesAt(x: number, y: number): readonly Patch[] {
    const known = this.#grid.itemsAt(x, y);
    if (known) return known;
    const reach = this.#grid.cellSize * Math.SQRT1_2 + PAINT_REACH;
    for (const cell of this.#grid.cellsIn({ left: x, bottom: y, right: x, top: y })) {
      for (const patch of this.#patches) {
        const { left, bottom, right, top } = patch.bounds;
        if (Math.max(left - cell.x, cell.x - right, bottom - cell.y, cell.y - top) > reach) continue;
        const depth = patch.depth(cell);
        if (depth >= reach) cell.items.length = 0;
        if (depth >= -reach) cell.items.push(patch);
      }
    }
    return this.#patchesAt(x, y);
  }

  /** Undefined where the floor shows, and outside the arena. */
  colorAt(x: number, y: number): Rgba | undefined {
    if (x < 0 || y < 0 || x > this.world.width || y > this.world.height) return undefined;
    const found = this.#topmost(x, y, 0);
    return found === 'edge' ? undefined : found;
  }

  /**
   * What `colorAt` gives everywhere within `PAINT_REACH` of a point, or 'edge' if that may differ from place
   * to place. Only then need a sensor take its samples one by one.
   */
  colorAround(x: number, y: number): Rgba | undefined | 'edge' {
    if (this.isEmpty) return undefined;
    const toWall = Math.min(x, y, this.world.width - x, this.world.height - y);
    return toWall < PAINT_REACH ? 'edge' : this.#topmost(x, y, PAINT_REACH);
  }

  #topmost(x: number, y: number, reach: number): Rgba | undefined | 'edge' {
    const patches = this.#patchesAt(x, y);
    this.#point.x = x;
    this.#point.y = y;
    for (let at = patches.length - 1; at >= 0; at--) {
      const patch = patches[at];
      if (patch === undefined) break;
      const depth = patch.depth(this.#point);
      if (depth >= -reach) return depth >= reach ? patch.color : 'edge';
    }
    return undefined;
  }
}

function patchesOfZone(zone: ZoneDescription): Patch[] {
  const { index, color } = zone;
  return color
    ? [{ index, color, bounds: boundsOfZone(zone), depth: (point) => depthInZone(zone, point) }]
    : [];
}

function patchesOfLine({ index, color, points, width, closed }: LineDescription): Patch[] {
  return points.flatMap((from, at) => {
    const to = points[at + 1] ?? (closed ? points[0] : undefined);
    if (!to) return [];
    const depth = (point: Point): number => width / 2 - distanceToSegment(point, from, to);
    return { index, color, bounds: boundsAround([from, to], width / 2), depth };
  });
}
