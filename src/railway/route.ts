import { distanceBetween, type Point, type Pose } from '../geometry/pose.js';
import type { LevelNode } from './level.js';
import type { Leg } from './track.js';

/** Level units. A part that rounding leaves this far short of a node has reached it. */
const ROUNDING = 1e-9;
/** In cart lengths. A loop of nodes on one spot would otherwise never end. */
const SHORTEST_LEG = 0.01;
/** Stops. Trimming a longer route at every node would be slow, so a quarter of the rest may lie behind the train. */
const SHORT_ROUTE = 32;

export interface Stop extends Leg {
  /** The distance along the route from its first stop. */
  readonly at: number;
  /** How many stations the route has up to and including this stop. */
  readonly stations: number;
}

/**
 * The nodes that a train is passing, from behind its tail to its engine's target. Every part is a distance
 * along it, and so stays on the track and keeps its spacing at any speed. A route is never altered.
 */
export class Route {
  /** Before its first stop the route is a straight line in the direction `leadIn`, a unit vector. */
  static along([start, ...legs]: readonly [Leg, ...Leg[]], leadIn: Point, cartLength: number): Route {
    let last: Stop = {
      node: start.node,
      underground: start.underground,
      at: 0,
      stations: stationsAt(start.node),
    };
    const stops = [last];
    for (const leg of legs) stops.push((last = stopAfter(last, leg, cartLength)));
    return new Route(stops, last, leadIn, cartLength);
  }

  private constructor(
    readonly stops: readonly Stop[],
    readonly last: Stop,
    private readonly leadIn: Point,
    private readonly cartLength: number,
  ) {}

  extendedBy(leg: Leg): Route {
    const last = stopAfter(this.last, leg, this.cartLength);
    return new Route([...this.stops, last], last, this.leadIn, this.cartLength);
  }

  /** If it is time to trim: the route from the last stop before this distance, and by how much distances shrink. */
  trimmedTo(distance: number): { route: Route; shift: number } | undefined {
    const first = this.stops[1 + (Math.max(0, this.stops.length - SHORT_ROUTE) >> 2)];
    if (!first || first.at > distance + ROUNDING) return undefined;
    const [start = first, ...rest] = this.stops.slice(this.#reached(distance) - 1);
    return { route: Route.along([start, ...rest], this.leadIn, this.cartLength), shift: start.at };
  }

  endsBy(distance: number): boolean {
    return this.last.at <= distance + ROUNDING;
  }

  passesStation(from: number, to: number): boolean {
    return this.#stationsUpTo(to) > this.#stationsUpTo(from);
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
    const centre = this.pointAt(distance);
    const tail = this.pointAt(distance - this.cartLength / 2);
    return { x: centre.x, y: centre.y, angle: Math.atan2(centre.y - tail.y, centre.x - tail.x) };
  }

  pointAt(distance: number): Point {
    const reached = this.#reached(distance);
    const from = reached > 0 ? this.stops[reached - 1] : undefined;
    const to = this.stops[reached] ?? this.last;
    const { x, y } = to.node;
    if (!from) return { x: x + this.leadIn.x * distance, y: y + this.leadIn.y * distance };
    const ahead = from === to ? 0 : (to.at - distance) / (to.at - from.at);
    return { x: x + (from.node.x - x) * ahead, y: y + (from.node.y - y) * ahead };
  }

  #stationsUpTo(distance: number): number {
    const reached = this.#reached(distance);
    return reached > 0 ? (this.stops[reached - 1]?.stations ?? 0) : 0;
  }

  /** How many stops a part at this distance has reached. */
  #reached(distance: number): number {
    let low = 0;
    let high = this.stops.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.stops[middle]?.at ?? 0) <= distance + ROUNDING) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function stopAfter(last: Stop, { node, underground }: Leg, cartLength: number): Stop {
  const length = Math.max(distanceBetween(last.node, node), SHORTEST_LEG * cartLength);
  return { node, underground, at: last.at + length, stations: last.stations + stationsAt(node) };
}

const stationsAt = ({ color }: LevelNode): number => (color === null ? 0 : 1);
