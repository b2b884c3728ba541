import {
  distanceBetween,
  type Point,
  type Pose,
  relativeTo,
  toRadians,
  wrapAngle,
} from '../../geometry/pose.js';
import { AT_REST, type Wheels, wheelsFrom } from '../../geometry/wheels.js';
import { clamp } from '../../support/numbers.js';
import { lengthOf } from './floor-map.js';

/** Seconds from one of a manoeuvre's speeds to the next. */
export const CONTROL_PERIOD = 0.05;
/** In cm/s. Below the least, a Thymio's wheels may not turn at all. */
const SPEED = { most: 6, least: 1 };
const TURNING = { most: 3.5, least: 0.6 };
/** In cm/s for each centimetre and each radian that is left. Low enough for a link that lags by 0.3 s. */
const GAIN = { distance: 1.2, angle: 6 };
const LOOKAHEAD = 5;
/** It turns on the spot while its way lies further off than this. */
const WIDEST_BEARING = toRadians(30);
const CLOSE = { distance: 0.25, angle: toRadians(1) };
/** A robot that has moved less than this in so many seconds is stuck. */
const STUCK = { seconds: 2.5, distance: 0.4, angle: toRadians(4) };

/** Gives the wheels' speeds, one for each control period, and then whether it got there. */
export type Manoeuvre = Generator<Wheels, boolean>;

/** `robot` is read afresh for each speed, here and below. */
export function* follow(robot: Pose, route: readonly Point[]): Manoeuvre {
  const ahead = [...route];
  const seconds = 15 + (3 * lengthOf(route)) / SPEED.most;
  const hasArrived = yield* steer(robot, seconds, () => {
    while (ahead[0] && distanceBetween(robot, ahead[0]) < LOOKAHEAD) ahead.shift();
    return ahead[0] && towards(bearingOf(robot, ahead[0]), SPEED.most);
  });
  return hasArrived && (yield* driveOnto(robot, route.at(-1) ?? robot));
}

export function turnTo(robot: Pose, angle: number): Manoeuvre {
  return steer(robot, 15, () => {
    const left = wrapAngle(angle - robot.angle);
    return Math.abs(left) < CLOSE.angle ? undefined : wheelsFrom(0, bounded(left * GAIN.angle, TURNING));
  });
}

/** Forwards or backwards along the line on which `goal` points, for a place with no room to turn in. */
export function driveAlong(robot: Pose, goal: Pose): Manoeuvre {
  return steer(robot, 20, () => {
    const { x, y, angle } = relativeTo(goal, robot);
    if (Math.abs(x) < CLOSE.distance) return undefined;
    const heading = Math.sign(x) * Math.atan2(y, LOOKAHEAD);
    return wheelsFrom(bounded(-x * GAIN.distance, SPEED) / 2, turningFor(wrapAngle(heading - angle)));
  });
}

export function* wait(seconds: number): Generator<Wheels, void> {
  for (let waited = 0; waited < seconds; waited += CONTROL_PERIOD) yield AT_REST;
}

/** For the last few centimetres, forwards or backwards. */
function driveOnto(robot: Pose, goal: Point): Manoeuvre {
  return steer(robot, 15, () => {
    const { x, y } = relativeTo(robot, { ...goal, angle: 0 });
    if (Math.abs(x) < CLOSE.distance && Math.abs(y) < 2 * CLOSE.distance) return undefined;
    // So near, the bearing swings with each sighting, and is not worth turning for.
    const bearing = Math.abs(y) < CLOSE.distance ? 0 : Math.atan(y / x);
    return towards(bearing, bounded(x * GAIN.distance, SPEED));
  });
}

/** Until `next` gives no more speeds. It fails if the robot is stuck, or the time is up. */
function* steer(robot: Pose, seconds: number, next: () => Wheels | undefined): Manoeuvre {
  let moved = { x: robot.x, y: robot.y, angle: robot.angle, time: 0 };
  for (let time = 0; time < seconds && time - moved.time < STUCK.seconds; time += CONTROL_PERIOD) {
    const speeds = next();
    if (!speeds) return true;
    yield speeds;
    const turn = Math.abs(wrapAngle(robot.angle - moved.angle));
    if (turn > STUCK.angle || distanceBetween(robot, moved) > STUCK.distance)
      moved = { x: robot.x, y: robot.y, angle: robot.angle, time };
  }
  return false;
}

function towards(bearing: number, speed: number): Wheels {
  return wheelsFrom(speed * Math.max(0, 1 - (bearing / WIDEST_BEARING) ** 2), turningFor(bearing));
}

function turningFor(bearing: number): number {
  return clamp(bearing * GAIN.angle, -TURNING.most, TURNING.most);
}

function bearingOf(robot: Pose, { x, y }: Point): number {
  return wrapAngle(Math.atan2(y - robot.y, x - robot.x) - robot.angle);
}

function bounded(speed: number, { least, most }: typeof SPEED): number {
  return Math.sign(speed) * clamp(Math.abs(speed), least, most);
}
