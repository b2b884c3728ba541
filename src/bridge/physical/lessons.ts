import { type Pose, relativeTo, wrapAngle } from '../../geometry/pose.js';
import { addWheels, AT_REST, fasterWheel, type Wheels, wheelsFrom } from '../../geometry/wheels.js';
import type { Belief, Gains } from './belief.js';

/** Centimetres of wheel travel that are judged together. */
const STRETCH = 10;
/** A share of the travel. A robot whose wheels were further off was held or pushed. */
const MOST_CORRECTION = 0.35;
const MOST_FACTOR = 1.6;
const MOST_TRIM = 0.15;

/** Keeps what a filter learns of the wheels only from stretches on which the robot rolled freely. */
export class Lessons {
  /** Centimetres of travel that the gains rest on. */
  distance = 0;
  /** The belief at the end of the last such stretch. */
  taught: Belief;
  #travel = 0;
  #correction: Wheels = AT_REST;

  constructor(belief: Belief) {
    this.taught = belief;
  }

  /** After `travel` cm, a measurement has moved a belief from `before`. Gives the belief to go on with. */
  review(belief: Belief, before: Pose, travel: number, axle: number): Belief {
    const { x, angle } = relativeTo(before, belief.pose);
    this.#correction = addWheels(this.#correction, wheelsFrom(x, (wrapAngle(angle) * axle) / 2));
    this.#travel += travel;
    const isFree = fasterWheel(this.#correction) <= MOST_CORRECTION * Math.max(this.#travel, STRETCH);
    if (!isFree || !arePlausible(belief.gains)) return this.discard(belief);
    if (this.#travel >= STRETCH) {
      this.distance += this.#travel;
      this.taught = belief;
      this.#beginStretch();
    }
    return belief;
  }

  /** Takes back what this stretch has taught. */
  discard(belief: Belief): Belief {
    this.#beginStretch();
    return belief.withGainsOf(this.taught);
  }

  #beginStretch(): void {
    this.#travel = 0;
    this.#correction = AT_REST;
  }
}

function arePlausible({ scale, trim, axle }: Gains): boolean {
  return Math.abs(trim) < MOST_TRIM && Math.max(scale, 1 / scale, axle, 1 / axle) < MOST_FACTOR;
}
