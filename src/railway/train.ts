import { distanceBetween, type Pose } from '../geometry/pose.js';
import { type CartSize, isMouth, type LevelNode, type LevelPart, type LevelTrain } from './level.js';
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

export class Train {
  /** Undefined until it starts. */
  run: Run | undefined;
  #placed: { run: Run; parts: readonly PlacedPart[] } | undefined;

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
    if (this.#placed?.run !== run) this.#placed = { run, parts: this.#place(run) };
    return this.#placed.parts;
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
    return new Route(legs, leadIn, this.cart.length);
  }

  /** Moves it on by this part of a step. Where the track ends, it explodes and halts. */
  move(fraction: number): PassengerEvent[] {
    const { run } = this;
    if (!run || run.halted) return [];
    let { route } = run;
    let distance = run.distance + this.plan.speed * fraction;
    let halted = false;
    while (!halted && route.endsBy(distance)) {
      this.track.noteVisit(route.last.node, this.plan);
      const onward = this.track.onwardFrom(route.last, route.stops.at(-2)?.node);
      if (onward) route = route.extendedBy(onward);
      else [distance, halted] = [route.last.at, true];
    }
    const full = [...run.full];
    const events = this.plan.parts.flatMap((_, index) =>
      route
        .between(this.#distanceOf(index, run.distance), this.#distanceOf(index, distance))
        .flatMap((node) => this.#exchangePassengers(index, node, full)),
    );
    const [trimmed, shift] = route.trimmedTo(this.#distanceOf(full.length, distance));
    this.run = { route: trimmed, distance: distance - shift, full, exploded: run.exploded || halted, halted };
    return events;
  }

  explode(halts: boolean): void {
    this.run &&= { ...this.run, exploded: true, halted: this.run.halted || halts };
  }

  /**
   * Whether it is on the node, or heads for it again after it was the last to pass. A wreck would hold
   * the switches under it for ever, so it locks only the node that wrecked it.
   */
  locks(node: LevelNode): boolean {
    if (!this.run) return false;
    const { route, distance, halted } = this.run;
    if (route.last.node === node && this.track.settings.visitors.get(node) === this.plan) return true;
    if (halted) return false;
    const tail = this.#distanceOf(this.plan.parts.length - 1, distance);
    return (
      (isMouth(node) && route.dipsBetween(tail, distance)) || route.between(tail, distance).includes(node)
    );
  }

  #place({ route, distance: engineDistance, full }: Run): PlacedPart[] {
    return this.plan.parts.map(({ type, color }, index) => {
      const distance = this.#distanceOf(index, engineDistance);
      const { node: target, underground } = route.targetAt(distance);
      return { type, color, pose: route.poseAt(distance), target, underground, full: full[index] === true };
    });
  }

  #distanceOf(partIndex: number, engineDistance: number): number {
    return engineDistance - partIndex * PITCH * this.cart.length;
  }

  #exchangePassengers(index: number, node: LevelNode, full: boolean[]): PassengerEvent[] {
    const { color } = node;
    const { parts } = this.plan;
    if (color === null || parts[index]?.color !== color) return [];
    const trainColor = parts[full.indexOf(true)]?.color;
    if (node.type === 'station' && full[index] && trainColor === color) {
      full[index] = false;
      return [{ kind: 'alighted', color }];
    }
    if (full[index] || !this.track.hasPassengers(node)) return [];
    full[index] = true;
    this.track.board(node);
    return [{ kind: 'boarded', color }];
  }
}
