import { LOOKAHEAD } from '../arena/grip/motion.js';
import { Gap, measureGap, measureGapToWall } from '../geometry/gap.js';
import type { Pose } from '../geometry/pose.js';
import { Figure } from '../geometry/shape.js';
import { AT_REST, fasterWheel, scaleWheels, type Wheels } from '../geometry/wheels.js';
import type { Twin } from './physical/twin.js';

/** Centimetres between the places that are tried, and the depth that counts as having run into something. */
const STRIDE = 0.5;

/** Finds out whether a real robot ran into something while the loop was stalled. It may be out on the other side. */
export class StallPath {
  #last: { time: number; place: Pose | undefined; speeds: Wheels } = {
    time: 0,
    place: undefined,
    speeds: AT_REST,
  };

  /** The loop has just checked the robot's way. */
  noteCheck(twin: Twin, now: number): void {
    this.#last = { time: now, place: twin.body.stoppingPlace?.pose, speeds: twin.sent.current };
  }

  wasBlocked(twin: Twin, now: number): boolean {
    const { time, place, speeds } = this.#last;
    if (!place || now - time <= LOOKAHEAD) return false;
    const { arena, body } = twin;
    const travel = scaleWheels(speeds, now - time);
    const strides = Math.ceil(fasterWheel(travel) / STRIDE);
    const path = Array.from(
      { length: strides },
      (_, at) => new Figure(body.shape, twin.after(place, scaleWheels(travel, (at + 1) / strides))),
    );
    const [start, gap] = [new Figure(body.shape, place), new Gap()];
    const runsInto = (isWithin: (figure: Figure, reach: number) => boolean): boolean => {
      const deepest = (isWithin(start, 0) ? gap.size : 0) - STRIDE;
      return path.some((figure) => isWithin(figure, deepest));
    };
    const reach = body.shape.radius + fasterWheel(travel) + Math.hypot(place.x - body.x, place.y - body.y);
    // What it was pushing would have moved along.
    const isPushed = (other: Figure): boolean => measureGap(start, other, 2 * STRIDE, gap);
    const others = arena.neighbourhood
      .near(body, reach)
      .toArray()
      .filter((other) => !other.isMovable || !isPushed(other));
    return (
      others.some((other) => runsInto((figure, within) => measureGap(figure, other, within, gap))) ||
      arena.walls.some((wall) => runsInto((figure, within) => measureGapToWall(figure, wall, within, gap)))
    );
  }
}
