import type { Pose } from '../geometry/pose.js';
import { disc, Figure } from '../geometry/shape.js';
import { forwardPart, roll, scaleWheels, turningPart, type Wheels, wheelsFrom } from '../geometry/wheels.js';
import type { Arena } from './arena.js';
import { EMBEDDED, findObstacles, type Obstacle } from './obstacles.js';
import type { Robot } from './robot.js';

/** Centimetres between the poses that are tried along a path. */
const SPACING = 1.5;
const BISECTIONS = 7;
const ROUNDING = 1e-6;
/** A Thymio alongside a wall cannot turn away without its tail swinging 0.76 cm into it. */
const TAIL_SWING = 0.8;
/** A Thymio's round nose is a polygon here, whose corners stand out 0.02 cm. They must not catch on a wall. */
const NOSE_SWING = 0.05;

interface Lookahead {
  /** Where the real robot would come to rest if it were told to stop now. */
  readonly start: Figure;
  /** The speeds must be free for this long. Gaps then close smoothly, with this time constant. */
  readonly seconds: number;
  /** The commanded forward speed, which decides what it is strong enough to push. */
  readonly effort: number;
  readonly axle: number;
  /** Centimetres to keep between physical robots. */
  readonly margin: number;
}

/**
 * As much of the wanted wheel speeds as takes a twin no deeper into any obstacle. Turning is kept
 * where it is free, and forward speed gives way. The same object comes back if nothing is in the way.
 */
export function freeMotion(arena: Arena, twin: Robot, wanted: Wheels, lookahead: Lookahead): Wheels {
  const { start, seconds, effort, axle, margin } = lookahead;
  const forward = forwardPart(wanted);
  const turning = turningPart(wanted);
  const rimSpeed = Math.abs(forward) + (Math.abs(turning) * twin.shape.radius) / (axle / 2);
  const travel = rimSpeed * seconds;
  const obstacles = findObstacles(arena, twin, { start, travel, speed: effort, margin });
  if (obstacles.length === 0) return wanted;

  const samples = Math.ceil(travel / SPACING);
  const moments = Array.from({ length: samples }, (_, index) => (seconds * (index + 1)) / samples);
  const [probe, tail] = [new Figure(twin.shape), new Figure(disc(twin.model.tailRadius))];
  const rim = new Figure(disc(twin.shape.radius), start);
  const after = (speeds: Wheels, time: number): Pose => roll(start, scaleWheels(speeds, time), axle);
  const staysWithin = (speeds: Wheels, allowed: (obstacle: Obstacle, time: number) => number): boolean =>
    obstacles.every((obstacle) =>
      moments.every((time) => {
        const trespass = obstacle.trespass(probe.moveTo(after(speeds, time)));
        return trespass === 0 || trespass <= allowed(obstacle, time) + ROUNDING;
      }),
    );

  const tailSwing = (obstacle: Obstacle, pose: Pose): number => obstacle.trespass(tail.moveTo(pose));
  const allowedWhenTurning = (obstacle: Obstacle): number => {
    const now = obstacle.trespass(start);
    const upTo = (swung: number, most: number): number =>
      swung <= now + Math.min(most, obstacle.leeway) ? swung : 0;
    return Math.max(
      now,
      upTo(tailSwing(obstacle, start), TAIL_SWING),
      upTo(obstacle.trespass(rim), NOSE_SWING),
    );
  };
  // Driving must add nothing to what turning alone does, nor to what it could do next. Otherwise wriggling
  // would work a robot through a wall, or its side through a corner. What is embedded may take any way out.
  const drivesFreely = (speeds: Wheels): boolean =>
    staysWithin(speeds, (obstacle, time) => {
      const swing = Math.max(TAIL_SWING, tailSwing(obstacle, start));
      const isEmbedded = obstacle.trespass(start) > EMBEDDED;
      if (!isEmbedded && tailSwing(obstacle, after(speeds, time)) > swing + ROUNDING) return 0;
      const turned = obstacle.trespass(probe.moveTo(after(wheelsFrom(0, turningPart(speeds)), time)));
      return Math.min(turned, allowedWhenTurning(obstacle));
    });
  if (drivesFreely(wanted)) return wanted;

  const freeTurning = largestPart(turning, (part) => staysWithin(wheelsFrom(0, part), allowedWhenTurning));
  return wheelsFrom(
    largestPart(forward, (part) => drivesFreely(wheelsFrom(part, freeTurning))),
    freeTurning,
  );
}

function largestPart(whole: number, isFree: (part: number) => boolean): number {
  if (whole === 0 || isFree(whole)) return whole;
  let free = 0;
  for (let halving = 1; halving <= BISECTIONS; halving++) {
    if (isFree(free + whole / 2 ** halving)) free += whole / 2 ** halving;
  }
  return free;
}
