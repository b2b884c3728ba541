import { alongArc, distanceBetween, type Pose, wrapAngle } from '../../geometry/pose.js';
import { type CountedMoves, LONGEST_DELAY } from './camera-delay.js';
import type { RobotSighting } from './sighting.js';

/** Centimetres of wheel travel that are judged together, and the share of it that a marker may be off. */
const STRETCH = 4;
const TOLERANCE = 0.5;
/** Seconds. The odometry of a slower stretch would be forgotten. */
const LONGEST_STRETCH = 8;
/** One stretch is missed whenever a robot is moved by hand. */
const MOST_MISSES = 2;
/** Centimetres. A marker that has followed so far is the right one, and a later miss is a robot that is held. */
const PROVEN_AFTER = 50;
/** Seconds out of sight in which someone may have stuck it on afresh. */
const HANDLED_AFTER = 1;
/** All are tried, since a wrong marker also misleads the estimate of the delay. */
const DELAYS = Array.from({ length: 11 }, (_, index) => (index * LONGEST_DELAY) / 10);

/**
 * Notices a marker that is stuck on the wrong way round, or on another robot than the one on this link.
 * The twin would follow it, and no virtual wall would stop the robot that really drives.
 */
export class MarkerCheck {
  #start: RobotSighting | undefined;
  #seenAt = -Infinity;
  #followed = 0;
  #misses = 0;

  get hasFailed(): boolean {
    return this.#misses > MOST_MISSES;
  }

  add(sighting: RobotSighting, wheels: CountedMoves): void {
    const now = sighting.arrivedAt;
    if (now - this.#seenAt > HANDLED_AFTER) [this.#start, this.#misses] = [undefined, 0];
    this.#seenAt = now;
    if (this.hasFailed || this.#followed > PROVEN_AFTER) return;
    const start = (this.#start ??= sighting);
    if (now - start.arrivedAt > LONGEST_STRETCH) this.#start = sighting;

    const radius = wheels.axle / 2;
    const apart = (a: Pose, b: Pose): number =>
      Math.max(distanceBetween(a, b), Math.abs(wrapAngle(a.angle - b.angle)) * radius);
    const countedAt = (seconds: number): { travel: number; end: Pose } => {
      const { ahead, turn } = wheels.moveBetween(start.arrivedAt - seconds, now - seconds);
      return { travel: Math.abs(ahead) + Math.abs(turn) * radius, end: alongArc(start.pose, ahead, turn) };
    };
    if (countedAt(0).travel < STRETCH) return;
    this.#start = sighting;

    const isExplained = DELAYS.map(countedAt).some(
      ({ travel, end }) => apart(end, sighting.pose) <= TOLERANCE * Math.max(travel, STRETCH),
    );
    if (!isExplained) return void this.#misses++;
    // A marker that stands still is explained by a long delay, which proves nothing.
    if (apart(start.pose, sighting.pose) < TOLERANCE * STRETCH) return;
    this.#misses = 0;
    this.#followed += distanceBetween(start.pose, sighting.pose);
  }
}
