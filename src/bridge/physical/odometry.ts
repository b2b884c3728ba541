import {
  addWheels,
  AT_REST,
  isAtRest,
  scaleWheels,
  subtractWheels,
  type Wheels,
} from '../../geometry/wheels.js';

/** Seconds of odometry that are kept, and so the oldest fix that can be placed in time. */
export const OLDEST_FIX = 10;
/** Seconds. Reports of one instant still keep their order. */
const LEAST_INTERVAL = 1e-6;

interface Moment {
  readonly time: number;
  /** Centimetres that each wheel had counted by then. */
  readonly total: Wheels;
}

/** What a real robot's wheels have counted, and when. */
export class Odometry {
  #newest: Moment;
  readonly #moments: Moment[];

  constructor(time: number) {
    this.#newest = { time, total: AT_REST };
    this.#moments = [this.#newest];
  }

  /** Of the newest report. */
  get time(): number {
    return this.#newest.time;
  }

  /** Adds arcs that took equally long, and ended at this time. */
  add(arcs: readonly Wheels[], time: number): void {
    const start = this.time;
    const duration = Math.max(time - start, LEAST_INTERVAL);
    (arcs.length > 0 ? arcs : [AT_REST]).forEach((arc, index, { length }) => {
      const end =
        index === length - 1
          ? Math.max(time, start + LEAST_INTERVAL)
          : start + (duration * (index + 1)) / length;
      this.#newest = { time: end, total: addWheels(this.#newest.total, arc) };
      this.#moments.push(this.#newest);
    });
  }

  forgetBefore(time: number): void {
    while ((this.#moments[1]?.time ?? time) < time) this.#moments.shift();
  }

  travelBetween(from: number, to: number): Wheels {
    return subtractWheels(this.#totalAt(to), this.#totalAt(from));
  }

  /** The same travel, in the order in which it was rolled. */
  arcsBetween(from: number, to: number): Wheels[] {
    if (to <= from) return [];
    const inner = this.#moments.slice(this.#countUpTo(from), this.#countUpTo(to)).map(({ total }) => total);
    const start = this.#totalAt(from);
    return [...inner, this.#totalAt(to)]
      .map((total, index) => subtractWheels(total, inner[index - 1] ?? start))
      .filter((arc) => !isAtRest(arc));
  }

  #totalAt(time: number): Wheels {
    const count = this.#countUpTo(time);
    const [before, after] = [this.#moments[count - 1], this.#moments[count]];
    if (!before || !after) return (before ?? after ?? this.#newest).total;
    const share = (time - before.time) / (after.time - before.time);
    return addWheels(before.total, scaleWheels(subtractWheels(after.total, before.total), share));
  }

  #countUpTo(time: number): number {
    let [low, high] = [0, this.#moments.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#moments[middle]?.time ?? Infinity) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
