import type { Arena } from '../../arena/arena.js';
import type { Body } from '../../arena/body.js';
import { Gap, measureGap } from '../../geometry/gap.js';
import { distanceBetween, type Point } from '../../geometry/pose.js';
import { disc, Figure } from '../../geometry/shape.js';
import { clamp } from '../../support/numbers.js';

/** Centimetres. A large arena gets larger cells, so that planning never holds up the control loop. */
const FINEST_CELL = 1.5;
const MOST_CELLS = 20_000;
/** Centimetres that a route keeps free beyond what the robot needs to turn, where there is room. */
const COMFORT = 3;
/** A step costs this much more for each centimetre of room that it lacks. */
const COST_OF_LACK = 1.5;
/** Costs are whole numbers, so that cells can wait in buckets instead of a heap. */
const STEPS = [-1, 0, 1].flatMap((dx) =>
  [-1, 0, 1].map((dy) => ({ dx, dy, length: Math.round(5 * Math.hypot(dx, dy)) })),
);

const [gap, probe] = [new Gap(), new Figure(disc(0))];

/** How much room one robot has on each part of the floor, as things stand now, and its routes across it. */
export class FloorMap {
  readonly #robot: Body;
  readonly #cell: number;
  readonly #columns: number;
  readonly #rows: number;
  /** From each cell's middle to the nearest thing. Beyond `#ample` it does not matter. */
  readonly #room: Float32Array;
  readonly #ample: number;

  /** `margin` is what real robots keep between them. */
  constructor(arena: Arena, robot: Body, margin: number) {
    const { width, height } = arena.world;
    this.#robot = robot;
    this.#cell = Math.max(FINEST_CELL, Math.sqrt((width * height) / MOST_CELLS));
    this.#columns = Math.ceil(width / this.#cell);
    this.#rows = Math.ceil(height / this.#cell);
    this.#ample = robot.shape.radius + COMFORT;
    this.#room = Float32Array.from({ length: this.#columns * this.#rows }, (_, index) => {
      const { x, y } = this.#middleOf(index);
      return Math.min(this.#ample, x, y, width - x, height - y);
    });
    const twins = new Set<Body>(arena.robots.filter(({ stoppingPlace }) => stoppingPlace));
    for (const body of arena.bodies) if (body !== robot) this.#add(body, twins.has(body) ? margin : 0);
  }

  roomAt(point: Point): number {
    return this.#room[this.#indexOf(point)] ?? 0;
  }

  /** Whether the robot can turn on the spot there. */
  isRoomy(point: Point): boolean {
    return this.roomAt(point) >= this.#robot.shape.radius + 1;
  }

  routeTo(goal: Point): Point[] | undefined {
    const last = this.#indexOf(goal);
    return this.#search((index) => index === last)?.with(-1, goal);
  }

  routeToAny(isGoal: (point: Point) => boolean): Point[] | undefined {
    return this.#search((index) => isGoal(this.#middleOf(index)));
  }

  /** Dijkstra's search. The robot may leave a place that is too narrow for it, but enters none. */
  #search(isGoal: (index: number) => boolean): Point[] | undefined {
    const room = this.#room;
    const halfWidth = new Figure(this.#robot.shape).extent(0, 1);
    const first = this.#indexOf(this.#robot);
    const costs = new Float64Array(room.length).fill(Infinity);
    const previous = new Int32Array(room.length).fill(-1);
    const buckets: (number[] | undefined)[] = [[first]];
    costs[first] = 0;
    for (let cost = 0; cost < buckets.length; cost++) {
      for (const index of buckets[cost] ?? []) {
        if (costs[index] !== cost) continue;
        if (isGoal(index)) return this.#trace(index, previous);
        const least = Math.min(halfWidth, (room[index] ?? 0) + 1e-3);
        for (const { dx, dy, length } of STEPS) {
          const column = (index % this.#columns) + dx;
          const next = index + dx + dy * this.#columns;
          const roomThere = room[next] ?? -Infinity;
          if (column < 0 || column >= this.#columns || roomThere < least) continue;
          const total = cost + Math.round(length * (1 + COST_OF_LACK * (this.#ample - roomThere)));
          if (total >= (costs[next] ?? 0)) continue;
          costs[next] = total;
          previous[next] = index;
          (buckets[total] ??= []).push(next);
        }
      }
    }
    return undefined;
  }

  #trace(last: number, previous: Int32Array): Point[] {
    const route = [];
    for (let index = last; index >= 0; index = previous[index] ?? -1) route.push(this.#middleOf(index));
    return route.reverse();
  }

  #add(body: Body, margin: number): void {
    const reach = this.#ample + margin;
    const from = this.#indexOf({
      x: body.x - body.extent(-1, 0) - reach,
      y: body.y - body.extent(0, -1) - reach,
    });
    const to = this.#indexOf({
      x: body.x + body.extent(1, 0) + reach,
      y: body.y + body.extent(0, 1) + reach,
    });
    const span = (to % this.#columns) - (from % this.#columns);
    for (let rowStart = from; rowStart <= to; rowStart += this.#columns) {
      for (let index = rowStart; index <= rowStart + span; index++) {
        Object.assign(probe, this.#middleOf(index));
        if (measureGap(probe, body, reach, gap))
          this.#room[index] = Math.min(this.#room[index] ?? 0, gap.size - margin);
      }
    }
  }

  #indexOf({ x, y }: Point): number {
    const column = clamp(Math.floor(x / this.#cell), 0, this.#columns - 1);
    return column + this.#columns * clamp(Math.floor(y / this.#cell), 0, this.#rows - 1);
  }

  #middleOf(index: number): Point {
    const row = Math.floor(index / this.#columns);
    return { x: ((index % this.#columns) + 0.5) * this.#cell, y: (row + 0.5) * this.#cell };
  }
}

export function lengthOf(route: readonly Point[]): number {
  return route.reduce((sum, point, index) => sum + distanceBetween(point, route[index - 1] ?? point), 0);
}
