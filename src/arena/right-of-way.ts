import { Gap, measureGap } from '../geometry/gap.js';
import { distanceBetween, type Point } from '../geometry/pose.js';
import type { Figure } from '../geometry/shape.js';
import type { Arena } from './arena.js';
import type { Body } from './body.js';
import { roomToYield } from './room-to-yield.js';

/** Centimetres that a train goes at a time. Contacts undo an overlap this small at once. */
export const LONGEST_MOVE = 0.25;
/** A free body that would be this deep in a cart is wedged, or stands where the cart is to appear. */
const DEEPEST_SHOVE = 0.5;
/** Centimetres kept ahead from a robot that cannot be shoved, so that it has room to drive off, and from other railways. */
const CLEARANCE = 2;
/** A real robot that has driven up to a train's side reaches this far in at most. Else each would wait for the other. */
const GRAZE = 0.3;
const ROUNDING = 1e-6;

export interface CartMove {
  readonly body: Body;
  readonly to: Figure;
  isInArena: boolean;
  /** Kept by `mayMeet`: whether a body that is not of its railway was near when all were last filed. */
  isNearStranger: boolean;
}

/** Decides whether a railway's carts may move, and sweeps aside what is in front of them. */
export class RightOfWay {
  /** Whether the last claim met a free body. */
  isShoving = false;
  readonly #gap = new Gap();
  #stoppingPlaces: Figure[] = [];

  /** `travel` is how far the fastest of the `carts` goes in one move. */
  constructor(
    private readonly arena: Arena,
    private readonly carts: ReadonlySet<Body>,
    private readonly travel: number,
  ) {}

  beginStep(): void {
    this.#stoppingPlaces = this.arena.robots.flatMap(({ stoppingPlace }) => stoppingPlace ?? []);
  }

  /** Whether a cart needs to claim its moves in a step in which it goes this far. One that may appear always does. */
  mayMeet(move: CartMove, travel: number): boolean {
    if (!move.isInArena) return true;
    const { body } = move;
    // Twice the travel, since other carts may shove something towards it.
    body.sight = body.shape.radius + 2 * travel + CLEARANCE;
    for (const place of this.#stoppingPlaces) {
      if (distanceBetween(body, place) <= body.sight + place.shape.radius) return true;
    }
    const filing = body.inSightFiling;
    const { items, count } = this.arena.neighbourhood.inSightOf(body);
    if (body.inSightFiling !== filing) {
      move.isNearStranger = false;
      for (let index = 0; index < count; index++)
        move.isNearStranger ||= !this.carts.has(items[index] ?? body);
    }
    return move.isNearStranger;
  }

  /** Whether all of these moves can be made. Free bodies in the way are nudged aside even if not. */
  claim(moves: readonly CartMove[]): boolean {
    this.isShoving = false;
    let isClear = true;
    for (const move of moves) {
      // A cart that is about to appear comes from nowhere. One that stands is a wreck, and holds up no train.
      if (!move.isInArena) move.body.moveTo(move.to);
      else if (distanceBetween(move.body, move.to) === 0) continue;
      for (const place of this.#stoppingPlaces) if (this.#comesTooClose(move, place)) isClear = false;
      for (const other of this.#surroundings(move)) {
        if (!this.carts.has(other) && !this.#getsPast(move, other)) isClear = false;
      }
    }
    return isClear;
  }

  #surroundings({ body, to, isInArena }: CartMove): Iterable<Body> {
    const { neighbourhood } = this.arena;
    const reach = body.shape.radius + distanceBetween(body, to) + CLEARANCE;
    return isInArena ? neighbourhood.near(body, reach).toArray() : neighbourhood.nearNewcomer(body, reach);
  }

  #getsPast(move: CartMove, other: Body): boolean {
    switch (other.mobility) {
      case 'free':
        return this.#shove(move, other);
      case 'driven':
      case 'guided':
        return !this.#comesTooClose(move, other);
      case 'fixed':
        return !this.#runsInto(move, other, -ROUNDING);
    }
  }

  /** For what moves but cannot be shoved. */
  #comesTooClose(move: CartMove, obstacle: Figure): boolean {
    return this.#runsInto(move, obstacle, CLEARANCE) && waysOut(move.to, obstacle)[0].distance > GRAZE;
  }

  /** A cart may always draw away from what is too close to it. */
  #runsInto({ body, to }: CartMove, obstacle: Figure, clearance: number): boolean {
    const gap = this.#gap;
    if (!measureGap(to, obstacle, clearance, gap)) return false;
    const after = gap.size;
    return !measureGap(body, obstacle, clearance, gap) || after <= gap.size + ROUNDING;
  }

  /** Says whether the free body can yield to this move. Contacts do the shoving once the cart has moved. */
  #shove({ to }: CartMove, other: Body): boolean {
    const gap = this.#gap;
    if (!measureGap(to, other, -ROUNDING, gap)) return true;
    this.isShoving = true;
    const depth = -gap.size;
    const away = { x: gap.normalX, y: gap.normalY };
    const yields = depth <= DEEPEST_SHOVE && roomToYield(this.arena, other, away, depth) >= depth - ROUNDING;
    const isAhead = Math.abs(away.x * to.cos + away.y * to.sin) > Math.SQRT1_2;
    if (isAhead || !yields) this.#nudgeAside(to, other, yields ? this.travel : LONGEST_MOVE);
    return yields;
  }

  /** A flat front would push a body along the track for ever. It goes to the nearer side that has room. */
  #nudgeAside(cart: Figure, body: Body, step: number): void {
    const way = waysOut(cart, body).find(
      ({ direction, distance }) => roomToYield(this.arena, body, direction, distance) >= distance - ROUNDING,
    );
    if (!way) return;
    const { x, y } = way.direction;
    this.arena.place(body, { x: body.x + x * step, y: body.y + y * step, angle: body.angle });
  }
}

interface WayOut {
  readonly direction: Point;
  readonly distance: number;
}

/** The moves to either side that would take a figure out of a cart's lane, the shorter first. */
function waysOut(cart: Figure, figure: Figure): [WayOut, WayOut] {
  const towards = (x: number, y: number): WayOut => ({
    direction: { x, y },
    distance: cart.extent(x, y) + figure.extent(-x, -y) - ((figure.x - cart.x) * x + (figure.y - cart.y) * y),
  });
  const [left, right] = [towards(-cart.sin, cart.cos), towards(cart.sin, -cart.cos)];
  return left.distance <= right.distance ? [left, right] : [right, left];
}
