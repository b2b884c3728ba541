import { Gap, measureGap } from '../geometry/gap.js';
import { distanceBetween, type Point } from '../geometry/pose.js';
import { Figure, rectangle } from '../geometry/shape.js';
import type { CartSize } from './level.js';
import type { Train } from './train.js';

const ROUNDING = 1e-9;
/** In cart lengths: how far trains may go before their pairs are listed again. One move is never longer than 1. */
const HORIZON = 2;

interface Part {
  readonly train: Train;
  readonly index: number;
  /** When the pairs were listed. */
  readonly centre: Point;
}

interface Pair {
  readonly own: Part;
  readonly other: Part;
  /** They cannot touch before the fastest train has gone this far. */
  apartUntil: number;
}

/**
 * Finds the trains that touch. It lists the pairs of parts that could soon meet, and looks at each only when it
 * may have closed its gap, so that the cost grows with the number of parts and not with its square.
 */
export class Collisions {
  #pairs: Map<Train, Pair[]> | undefined;
  /** How far the fastest train has gone since the pairs were listed, before and after the present move. */
  #before = 0;
  #after = 0;
  readonly #horizon: number;
  /** Parts whose centres are further apart than this do not touch. */
  readonly #diagonal: number;
  readonly #box: Figure;
  readonly #otherBox: Figure;
  readonly #gap = new Gap();

  constructor(
    private readonly trains: readonly Train[],
    { length, width }: CartSize,
  ) {
    this.#box = new Figure(rectangle(length, width));
    this.#otherBox = new Figure(this.#box.shape);
    this.#horizon = HORIZON * length;
    this.#diagonal = 2 * this.#box.shape.radius + 1000 * ROUNDING;
  }

  /** Must follow every change to a train but a move. */
  forget(): void {
    this.#pairs = undefined;
  }

  /** Must come before each round in which the trains move, none further than `travel`. */
  expectMove(travel: number): void {
    if (!this.#pairs || this.#after + travel > this.#horizon) {
      this.#pairs = this.#listPairs();
      this.#after = 0;
    }
    this.#before = this.#after;
    this.#after += travel;
  }

  /** Touching counts. Parts underground meet only each other. */
  touchesAnother(train: Train): boolean {
    for (const pair of this.#pairs?.get(train) ?? []) {
      if (pair.apartUntil <= this.#after && this.#touch(pair)) return true;
    }
    return false;
  }

  #touch(pair: Pair): boolean {
    const { own, other } = pair;
    const room =
      distanceBetween(own.train.centreOf(own.index), other.train.centreOf(other.index)) - this.#diagonal;
    pair.apartUntil = this.#before + room / 2;
    if (room > 0 || own.train.isUnderground(own.index) !== other.train.isUnderground(other.index))
      return false;
    this.#box.moveTo(own.train.poseOf(own.index));
    this.#otherBox.moveTo(other.train.poseOf(other.index));
    return measureGap(this.#box, this.#otherBox, ROUNDING, this.#gap);
  }

  /** A train that has exploded needs none of its own. */
  #listPairs(): Map<Train, Pair[]> {
    const started = this.trains.filter(({ run }) => run);
    const pairs = new Map(started.filter(({ run }) => !run?.exploded).map((train) => [train, [] as Pair[]]));
    if (pairs.size === 0 || started.length === 1) return pairs;
    const parts = started
      .flatMap((train) =>
        train.plan.parts.map((_, index) => ({ train, index, centre: train.centreOf(index) })),
      )
      .sort((a, b) => a.centre.x - b.centre.x);
    const reach = this.#diagonal + 2 * this.#horizon;
    parts.forEach((own, at) => {
      for (let next = at + 1; next < parts.length; next++) {
        const other = parts[next];
        if (other === undefined || other.centre.x - own.centre.x > reach) break;
        if (other.train === own.train || Math.abs(other.centre.y - own.centre.y) > reach) continue;
        const apartUntil = (distanceBetween(own.centre, other.centre) - this.#diagonal) / 2;
        pairs.get(own.train)?.push({ own, other, apartUntil });
        pairs.get(other.train)?.push({ own: other, other: own, apartUntil });
      }
    });
    return pairs;
  }
}
