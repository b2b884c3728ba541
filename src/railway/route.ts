import { distanceBetween, type Point, type Pose } from '../geometry/pose.js';
import type { LevelNode } from './level.js';
import type { Leg } from './track.js';

/** Level units. A part that rounding leaves this far short of a node has reached it. */
const ROUNDING = 1e-9;
/** In cart lengths. A loop of nodes on one spot would otherwise never end. */
const SHORTEST_LEG = 0.01;

export interface Stop extends Leg {
  /** The distance along the route from its first stop. */
  readonly at: number;
}

/**
 * The nodes that a train is passing, from behind its tail to its engine's target. Every part is a distance
 * along it, and so stays on the track and keeps its spacing at any speed. A route is never altered.
 */
export class Route {
  readonly stops: readonly Stop[];
  readonly #first: Stop;
  readonly last: Stop;

  /** Before its first stop the route is a straight line in the direction `leadIn`, a unit vector. */
  constructor(
    [start, ...legs]: readonly [Leg, ...Leg[]],
    private readonly leadIn: Point,
    private readonly cartLength: number,
  ) {
    let last = (this.#first = { ...start, at: 0 });
    const stops = [last];
    for (const leg of legs) {
      const length = Math.max(distanceBetween(last.node, leg.node), SHORTEST_LEG * cartLength);
      stops.push((last = { ...leg, at: last.at + length }));
    }
    this.stops = stops;
    this.last = last;
  }

  extendedBy(leg: Leg): Route {
    return new Route([this.#first, ...this.stops.slice(1), leg], this.leadIn, this.cartLength);
  }

  /** The route from the last stop before this distance, and by how much distances along it are shorter. */
  trimmedTo(distance: number): [route: Route, shift: number] {
    const [first, ...rest] = this.stops.slice(Math.max(0, this.#reached(distance) - 1));
    if (!first || first === this.#first) return [this, 0];
    return [new Route([first, ...rest], this.leadIn, this.cartLength), first.at];
  }

  endsBy(distance: number): boolean {
    return this.#reached(distance) === this.stops.length;
  }

  /** The nodes that are reached in going from one distance to the other. */
  between(from: number, to: number): LevelNode[] {
    return this.stops.slice(this.#reached(from), this.#reached(to)).map(({ node }) => node);
  }

  /** Whether any of the route from one distance to the other lies underground. */
  dipsBetween(from: number, to: number): boolean {
    return this.stops.slice(this.#reached(from), this.#reached(to) + 1).some((stop) => stop.underground);
  }

  /** What a part at this distance is aimed at. At a dead end it keeps its target. */
  targetAt(distance: number): Stop {
    return this.stops[this.#reached(distance)] ?? this.last;
  }

  /** A part's centre is on the track, and its tail follows, so that it swings smoothly round a corner. */
  poseAt(distance: number): Pose {
    const centre = this.#pointAt(distance);
    const tail = this.#pointAt(distance - this.cartLength / 2);
    return { ...centre, angle: Math.atan2(centre.y - tail.y, centre.x - tail.x) };
  }

  #pointAt(distance: number): Point {
    const reached = this.#reached(distance);
    const [from, to = this.last] = [this.stops[reached - 1], this.stops[reached]];
    const { x, y } = to.node;
    if (!from) return { x: x + this.leadIn.x * distance, y: y + this.leadIn.y * distance };
    const ahead = from === to ? 0 : (to.at - distance) / (to.at - from.at);
    return { x: x + (from.node.x - x) * ahead, y: y + (from.node.y - y) * ahead };
  }

  /** How many stops a part at this distance has reached. */
  #reached(distance: number): number {
    return this.stops.findLastIndex(({ at }) => at <= distance + ROUNDING) + 1;
  }
}
