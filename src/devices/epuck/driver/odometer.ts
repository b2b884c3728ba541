import { difference } from '../asercom/readings.js';
import { AT_REST, fasterWheel, isAtRest, scaleWheels, type Wheels } from '../../../geometry/wheels.js';

/** Steps a second. An e-puck2 is clamped to 1100. */
const FASTEST = 1250;
/** An e-puck 1 rounds its step period down, and so runs up to this much faster than it is told. */
const OVERSPEED = 1.12;
/** Steps, for the doubt about when a counter was read. */
const SLACK = 125;
/** Beyond this many steps, 16 bits no longer tell how often a counter wrapped. */
const HALF_RANGE = 2 ** 15;

/** The step counters, read no earlier than this time. */
export interface Count {
  readonly counters: Wheels;
  readonly time: number;
}

/** Whether an e-puck could have got from a count to these counters by `time`. */
export function isWithinReach(before: Count, counters: Wheels, time: number): boolean {
  const reach = FASTEST * (time - before.time) + SLACK;
  return reach < HALF_RANGE && fasterWheel(difference(counters, before.counters)) <= reach;
}

/** Whether counters can be trusted after a gap, in which the robot rolled on at `speeds` or restarted. */
export function bridgesGap(before: Count, counters: Wheels, time: number, speeds: Wheels): boolean {
  if (isAtRest(counters) && !isAtRest(before.counters)) return false;
  const farthest = scaleWheels(speeds, OVERSPEED * (time - before.time));
  const explains = (start: Wheels): boolean => {
    const { left, right } = difference(counters, start);
    return isOnTheWay(left, farthest.left) && isOnTheWay(right, farthest.right);
  };
  if (fasterWheel(farthest) + SLACK >= HALF_RANGE) return false;
  if (explains(before.counters)) return true;
  // A restart counts from zero. Anything else may be a command that was garbled on its way.
  return !explains(AT_REST) && isWithinReach(before, counters, time);
}

function isOnTheWay(steps: number, farthest: number): boolean {
  return steps >= Math.min(0, farthest) - SLACK && steps <= Math.max(0, farthest) + SLACK;
}
