import { Gap, measureGap } from '../geometry/gap.js';
import { distanceBetween, type Point } from '../geometry/pose.js';
import type { Figure } from '../geometry/shape.js';
import type { Arena } from './arena.js';
import type { Body } from './body.js';
import { roomToYield } from './shoving.js';

/** Centimetres that a train goes at a time. Contacts undo an overlap this small at once. */
export const LONGEST_MOVE = 0.25;
/** A free body that would be this deep in a cart is wedged, or stands where the cart is to appear. */
const DEEPEST_SHOVE = 0.5;
/** Centimetres kept from a physical robot, and from the carts of another railway. */
const CLEARANCE = 0.2;
const ROUNDING = 1e-6;

export interface CartMove {
  readonly body: Body;
  readonly to: Figure;
}

/** Decides whether a railway's carts may move, and sweeps aside what is in front of them. */
export class RightOfWay {
  /** Whether the last claim met a free body. */
  isShoving = false;
  readonly #gap = new Gap();

  /** `travel` is how far the fastest of the `carts` goes in one move. */
  constructor(
    private readonly arena: Arena,
    private readonly carts: ReadonlySet<Body>,
    private readonly travel: number,
  ) {}

  /** Whether all of these moves can be made. Free bodies in the way are nudged aside even if not. */
  claim(moves: readonly CartMove[]): boolean {
    const stoppingPlaces = this.arena.robots.flatMap(({ stoppingPlace }) => stoppingPlace ?? []);
    this.isShoving = false;
    let isClear = true;
    for (const move of moves) {
      // A cart that is about to appear comes from nowhere. One that stands is a wreck, and holds up no train.
      if (!this.arena.bodies.has(move.body)) move.body.moveTo(move.to);
      else if (distanceBetween(move.body, move.to) === 0) continue;
      if (stoppingPlaces.some((place) => this.#runsInto(move, place, CLEARANCE))) isClear = false;
      for (const other of this.#surroundings(move)) {
        if (this.carts.has(other)) continue;
        const gives =
          other.mobility === 'free'
            ? this.#shove(move, other)
            : !this.#runsInto(move, other, other.mobility === 'fixed' ? -ROUNDING : CLEARANCE);
        isClear &&= gives;
      }
    }
    return isClear;
  }

  #surroundings({ body, to }: CartMove): Iterable<Body> {
    // Only what is in the arena has a neighbourhood.
    if (!this.arena.bodies.has(body)) return this.arena.bodies;
    return this.arena.neighbourhood
      .near(body, body.shape.radius + distanceBetween(body, to) + CLEARANCE)
      .toArray();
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
  #nudgeAside(cart: Figure, body: Body, distance: number): void {
    const left = { x: -cart.sin, y: cart.cos };
    const right = { x: cart.sin, y: -cart.cos };
    const wayOut = ({ x, y }: Point): number =>
      cart.extent(x, y) + body.extent(-x, -y) - ((body.x - cart.x) * x + (body.y - cart.y) * y);
    const side = (wayOut(left) <= wayOut(right) ? [left, right] : [right, left]).find(
      (direction) =>
        roomToYield(this.arena, body, direction, wayOut(direction)) >= wayOut(direction) - ROUNDING,
    );
    if (side)
      this.arena.place(body, { ...body.pose, x: body.x + side.x * distance, y: body.y + side.y * distance });
  }
}
