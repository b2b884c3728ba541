import { distanceBetween, ORIGIN, type Point, type Pose } from '../geometry/pose.js';
import { type CartSize, type LevelNode, type LevelPart, type LevelTrain } from './level.js';
import { Route } from './route.js';
import type { Leg, Track } from './track.js';

/** In cart lengths, from centre to centre: the graphical game couples carts of 56 at intervals of 65. */
const PITCH = 65 / 56;

/** A train under way. It is replaced and never altered, so that a move can be taken back. */
export interface Run {
  readonly route: Route;
  /** Of the engine, along the route. */
  readonly distance: number;
  /** For each part, whether it carries passengers. */
  readonly full: readonly boolean[];
  readonly exploded: boolean;
  /** It will never move again. */
  readonly halted: boolean;
}

export interface PlacedPart extends LevelPart {
  readonly pose: Pose;
  readonly target: LevelNode;
  readonly underground: boolean;
  readonly full: boolean;
}

export interface PassengerEvent {
  readonly kind: 'alighted' | 'boarded';
  readonly color: string;
}

const NO_EVENTS: readonly PassengerEvent[] = [];

export class Train {
  /** Undefined until it starts. */
  run: Run | undefined;

  constructor(
    readonly plan: LevelTrain,
    private readonly track: Track,
    private readonly cart: CartSize,
  ) {}

  get full(): readonly boolean[] {
    return this.run?.full ?? this.plan.parts.map(({ type }) => type === 'cart');
  }

  /** Empty until it starts. */
  get parts(): readonly PlacedPart[] {
    const { run } = this;
    if (!run) return [];
    return this.plan.parts.map(({ type, color }, index) => {
      const { node: target, underground } = run.route.targetAt(this.#distanceOf(index, run.distance));
      return { type, color, pose: this.poseOf(index), target, underground, full: run.full[index] === true };
    });
  }

  /** Of one part of a train that has started. */
  poseOf(index: number): Pose {
    return this.run?.route.poseAt(this.#distanceOf(index, this.run.distance)) ?? ORIGIN;
  }

  /** Half the work of `poseOf`. */
  centreOf(index: number): Point {
    return this.run?.route.pointAt(this.#distanceOf(index, this.run.distance)) ?? ORIGIN;
  }

  isUnderground(index: number): boolean {
    return this.run?.route.targetAt(this.#distanceOf(index, this.run.distance)).underground ?? false;
  }

  /** Lines the parts up behind the start node, which the engine reaches with its first step. */
  start(): void {
    const route = this.routeAlong([{ node: this.track.node(this.plan.startNode), underground: false }]);
    this.run = { route, distance: -this.plan.speed, full: this.full, exploded: false, halted: false };
  }

  routeAlong(legs: readonly [Leg, ...Leg[]]): Route {
    const start = this.track.node(this.plan.startNode);
    const next = this.track.neighbour(start, 0) ?? start;
    const length = distanceBetween(start, next);
    const leadIn =
      length > 0 ? { x: (next.x - start.x) / length, y: (next.y - start.y) / length } : { x: 1, y: 0 };
    return Route.along(legs, leadIn, this.cart.length);
  }

  /** Moves it on by this part of a step. Where the track ends, it explodes and halts. */
  move(fraction: number): readonly PassengerEvent[] {
    const { run } = this;
    if (!run || run.halted) return NO_EVENTS;
    let { route } = run;
    let distance = run.distance + this.plan.speed * fraction;
    let halted = false;
    while (!halted && route.endsBy(distance)) {
      this.track.noteVisit(route.last.node, this.plan);
      const onward = this.track.onwardFrom(route.last, route.stops.at(-2)?.node);
      if (onward) route = route.extendedBy(onward);
      else halted = true;
    }
    if (halted) distance = route.last.at;
    let events = NO_EVENTS;
    let { full } = run;
    for (let index = 1; route.last.stations > 0 && index < full.length; index++) {
      const from = this.#distanceOf(index, run.distance);
      const to = this.#distanceOf(index, distance);
      if (!route.passesStation(from, to)) continue;
      for (const node of route.between(from, to)) {
        const event = this.#exchangePassengers(index, node, full);
        if (!event) continue;
        events = [...events, event];
        full = full.with(index, event.kind === 'boarded');
      }
    }
    const trimmed = route.trimmedTo(this.#distanceOf(full.length, distance));
    route = trimmed?.route ?? route;
    distance -= trimmed?.shift ?? 0;
    this.run = { route, distance, full, exploded: run.exploded || halted, halted };
    return events;
  }

  explode(halts: boolean): void {
    this.run &&= { ...this.run, exploded: true, halted: this.run.halted || halts };
  }

  /**
   * Those that it is on, and one that it heads for again after it was the last to pass. A wreck would hold
   * the switches under it for ever, so it locks only the node that wrecked it.
   */
  get lockedNodes(): LevelNode[] {
    if (!this.run) return [];
    const { route, distance, halted } = this.run;
    const nodes = halted ? [] : route.between(this.#tailOf(this.run), distance);
    const { node } = route.last;
    return this.track.settings.visitors.get(node) === this.plan ? [...nodes, node] : nodes;
  }

  /** A wreck does not count. */
  get isInTunnel(): boolean {
    const { run } = this;
    return run !== undefined && !run.halted && run.route.dipsBetween(this.#tailOf(run), run.distance);
  }

  #tailOf({ distance }: Run): number {
    return this.#distanceOf(this.plan.parts.length - 1, distance);
  }

  #distanceOf(partIndex: number, engineDistance: number): number {
    return engineDistance - partIndex * PITCH * this.cart.length;
  }

  #exchangePassengers(index: number, node: LevelNode, full: readonly boolean[]): PassengerEvent | undefined {
    const { color } = node;
    const { parts } = this.plan;
    if (color === null || parts[index]?.color !== color) return undefined;
    const trainColor = parts[full.indexOf(true)]?.color;
    if (node.type === 'station' && full[index] && trainColor === color) return { kind: 'alighted', color };
    if (full[index] || !this.track.hasPassengers(node)) return undefined;
    this.track.board(node);
    return { kind: 'boarded', color };
  }
}
