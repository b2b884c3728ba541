import { Gap, measureGap } from '../geometry/gap.js';
import { distanceBetween, type Pose } from '../geometry/pose.js';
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
  readonly pose: Pose;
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
    const ownPose = own.train.poseOf(own.index);
    const otherPose = other.train.poseOf(other.index);
    const room = distanceBetween(ownPose, otherPose) - this.#diagonal;
    pair.apartUntil = this.#before + room / 2;
    if (room > 0 || own.train.isUnderground(own.index) !== other.train.isUnderground(other.index))
      return false;
    return measureGap(this.#box.moveTo(ownPose), this.#otherBox.moveTo(otherPose), ROUNDING, this.#gap);
  }

  /** A train that has exploded needs none of its own. */
  #listPairs(): Map<Train, Pair[]> {
    const started = this.trains.filter(({ run }) => run);
    const pairs = new Map(started.filter(({ run }) => !run?.exploded).map((train) => [train, [] as Pair[]]));
    if (pairs.size === 0 || started.length === 1) return pairs;
    const parts = started
      .flatMap((train) => train.plan.parts.map((_, index) => ({ train, index, pose: train.poseOf(index) })))
      .sort((a, b) => a.pose.x - b.pose.x);
    const reach = this.#diagonal + 2 * this.#horizon;
    parts.forEach((own, at) => {
      for (let next = at + 1; next < parts.length; next++) {
        const other = parts[next];
        if (other === undefined || other.pose.x - own.pose.x > reach) break;
        if (other.train === own.train || Math.abs(other.pose.y - own.pose.y) > reach) continue;
        const apartUntil = (distanceBetween(own.pose, other.pose) - this.#diagonal) / 2;
        pairs.get(own.train)?.push({ own, other, apartUntil });
        pairs.get(other.train)?.push({ own: other, other: own, apartUntil });
      }
    });
    return pairs;
  }
}
