import { freeMotion } from '../../arena/free-motion.js';
import { speedAmongBodies } from '../../arena/shoving.js';
import type { Figure } from '../../geometry/shape.js';
import {
  AT_REST,
  fasterWheel,
  forwardPart,
  isAtRest,
  limitWheels,
  turningPart,
  type Wheels,
  wheelsFrom,
} from '../../geometry/wheels.js';
import { clamp } from '../../support/numbers.js';
import type { ContactReason } from '../reasons.js';
import type { Twin } from './twin.js';

/** Seconds for which a speed must be free. A robot closes in on a wall with this time constant. */
const LOOKAHEAD = 0.25;
/** Seconds. Contacts come and go from step to step, and real wheels should not. */
const PUSH_SMOOTHING = 0.1;
/** In cm/s. A held robot stops below the first and starts again above the second, so that it never chatters. */
const STOPS_BELOW = 0.3;
const STARTS_ABOVE = 1.5;
const NO_PUSH = 0.02;

interface Verdict {
  readonly speeds: Wheels;
  readonly reason: ContactReason | undefined;
}

/** Turns a command into the wheel speeds that the arena allows a real robot. */
export class Governor {
  /** In cm/s: what contacts add to the commanded forward speed, and the sum of the two. */
  #push = 0;
  #forward = 0;
  #decidedAt = -Infinity;

  constructor(
    readonly twin: Twin,
    readonly margin: number,
  ) {}

  allow(asked: Wheels, topSpeed: number, now: number): Verdict {
    const command = limitWheels(asked, topSpeed);
    const effort = forwardPart(command);
    const forward = clamp(this.#pushed(effort, now), -topSpeed, topSpeed);
    const room = topSpeed - Math.abs(forward);
    const wanted = this.#push === 0 ? command : wheelsFrom(forward, clamp(turningPart(command), -room, room));
    const speeds = this.#free(wanted, effort, this.twin.foresee(now));
    if (speeds !== wanted) return { speeds, reason: 'held by an obstacle' };
    return { speeds, reason: this.#push === 0 ? undefined : 'in contact' };
  }

  /** The robot has stopped, and no push carries over. */
  forget(): void {
    this.#push = this.#forward = 0;
  }

  /** As much of these speeds as runs into nothing. The same object comes back if that is all of them. */
  #free(wanted: Wheels, effort: number, start: Figure): Wheels {
    if (isAtRest(wanted)) return wanted;
    const { arena, body, axle, sent } = this.twin;
    const free = freeMotion(arena, body, wanted, {
      start,
      seconds: LOOKAHEAD,
      effort,
      axle,
      margin: this.margin,
    });
    if (free === wanted) return wanted;
    const steadied = (part: (speeds: Wheels) => number): number => {
      const least = part(sent.current) * part(free) > 0 ? STOPS_BELOW : STARTS_ABOVE;
      return Math.abs(part(free)) >= Math.min(least, Math.abs(part(wanted)) - NO_PUSH) ? part(free) : 0;
    };
    const speeds = wheelsFrom(steadied(forwardPart), steadied(turningPart));
    return fasterWheel(speeds) < NO_PUSH ? AT_REST : speeds;
  }

  #pushed(commanded: number, now: number): number {
    const { arena, body, stride } = this.twin;
    // On a slow link a twin jumps clear of what is pushing it, and that does not end the push.
    const target = speedAmongBodies(arena, body, commanded, this.#push === 0 ? 0 : stride);
    const elapsed = Math.min(now - this.#decidedAt, PUSH_SMOOTHING);
    this.#decidedAt = now;
    const smoothed =
      this.#push + (target - commanded - this.#push) * (1 - Math.exp(-elapsed / PUSH_SMOOTHING));
    // After a new command the old push must not throw the robot beyond both its old speed and its new one.
    const forward = clamp(
      commanded + smoothed,
      Math.min(this.#forward, target),
      Math.max(this.#forward, target),
    );
    const isOver = target === commanded && Math.abs(forward - commanded) < NO_PUSH;
    this.#forward = isOver ? commanded : forward;
    this.#push = this.#forward - commanded;
    return this.#forward;
  }
}
