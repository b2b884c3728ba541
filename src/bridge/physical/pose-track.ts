import { compose, interpolate, ORIGIN, type Pose, relativeTo } from '../../geometry/pose.js';
import { forwardPart, roll, type Wheels } from '../../geometry/wheels.js';

import { OLDEST_FIX } from './odometry.js';
export { OLDEST_FIX };

interface Moment {
  readonly time: number;
  readonly pose: Pose;
}

/** Where a real robot is: the newest pose fix, and on top of it what the wheels have rolled since. */
export class PoseTrack {
  /** Centimetres rolled since the fix came. */
  distanceSinceFix = 0;
  #fix: Moment;
  /** Odometry alone, in a frame of its own, and its value at the time of the fix. */
  #newest: Moment;
  #odometryAtFix: Pose = ORIGIN;
  readonly #history: Moment[];

  constructor(start: Pose, time: number) {
    this.#fix = { time: -Infinity, pose: start };
    this.#newest = { time, pose: ORIGIN };
    this.#history = [this.#newest];
  }

  get pose(): Pose {
    return compose(this.#fix.pose, relativeTo(this.#odometryAtFix, this.#newest.pose));
  }

  /** When the fix in use was taken. */
  get fixTime(): number {
    return this.#fix.time;
  }

  /** Seconds by which the fix was taken after the newest odometry, or else 0. */
  get fixLead(): number {
    return Math.max(0, this.#fix.time - this.#newest.time);
  }

  get fixIsNewer(): boolean {
    return this.fixLead > 0;
  }

  /** Adds arcs of wheel travel that ended at this time. */
  roll(arcs: readonly Wheels[], axle: number, time: number): void {
    const fixWasNewer = this.fixIsNewer;
    let { pose } = this.#newest;
    for (const arc of arcs) {
      pose = roll(pose, arc, axle);
      this.distanceSinceFix += Math.abs(forwardPart(arc));
    }
    this.#newest = { time: Math.max(time, this.#newest.time), pose };
    this.#history.push(this.#newest);
    while ((this.#history[1]?.time ?? time) < time - OLDEST_FIX) this.#history.shift();
    // The fix already holds the part of this travel that came before it.
    if (fixWasNewer) this.#odometryAtFix = this.#odometryAt(this.#fix.time);
  }

  /** The robot was at this pose at this time. A fix that is older than the one in use is ignored, and gives false. */
  fix(pose: Pose, time: number): boolean {
    if (time < this.#fix.time) return false;
    this.#fix = { time, pose };
    this.#odometryAtFix = this.#odometryAt(time);
    this.distanceSinceFix = 0;
    return true;
  }

  #odometryAt(time: number): Pose {
    const index = this.#history.findLastIndex((moment) => moment.time <= time);
    const [before, after] = [this.#history[index], this.#history[index + 1]];
    if (!before || !after) return (before ?? after ?? this.#newest).pose;
    return interpolate(before.pose, after.pose, (time - before.time) / (after.time - before.time));
  }
}
