import { type Pose, toRadians, wrapAngle } from '../../geometry/pose.js';
import { fasterWheel, forwardPart, roll, turningPart, type Wheels } from '../../geometry/wheels.js';
import { Covariance, dot, type Vector } from './covariance.js';
import type { Deviation } from './sighting.js';

/** How a robot's wheels differ from its profile. `scale` and `axle` are factors, and `trim` is as in a profile. */
export interface Gains {
  readonly scale: number;
  readonly trim: number;
  readonly axle: number;
}

/** A pose that was measured, with its standard deviations along the robot's heading, across it, and round. */
export interface Measurement {
  readonly pose: Pose;
  readonly along: number;
  readonly across: number;
  readonly angle: number;
}

/** The filter's variables are x, y and angle, and then scale, trim and axle. */
const POSE_SIZE = 3;
/** Standard deviations of the gains of a robot that nobody has calibrated. */
const UNCALIBRATED = [0.08, 0.01, 0.03];
/** Standard deviations after one centimetre, whose squares grow with the travel: each wheel's slip, and sideways. */
const SLIP = 0.04;
const SIDE_SLIP = 0.02;
/** The same for the gains, which change with the battery and the floor. They are remembered for some metres. */
const GAIN_DRIFT = [2e-4, 1e-4, 1e-4];
/** A robot at rest may be nudged by this much from one measurement to the next. */
const NUDGE: Deviation = { position: 0.01, angle: toRadians(0.06) };

/** One moment of an extended Kalman filter over a robot's pose and its wheels' gains. */
export class Belief {
  readonly #covariance: Covariance;

  private constructor(
    readonly pose: Pose,
    readonly gains: Gains,
    covariance: Covariance,
  ) {
    this.#covariance = covariance;
  }

  static at(pose: Pose, { position, angle }: Deviation): Belief {
    const covariance = Covariance.of([position, position, angle, ...UNCALIBRATED]);
    return new Belief(pose, { scale: 1, trim: 0, axle: 1 }, covariance);
  }

  /** For the position, in the direction in which it is least certain. */
  get deviation(): Deviation {
    const covariance = this.#covariance;
    const [xx, xy, yy] = [covariance.at(0, 0), covariance.at(0, 1), covariance.at(1, 1)];
    const position = Math.sqrt((xx + yy) / 2 + Math.hypot((xx - yy) / 2, xy));
    return { position, angle: Math.sqrt(covariance.at(2, 2)) };
  }

  /** What the wheels go over the ground when they count this. */
  overGround({ left, right }: Wheels): Wheels {
    const { scale, trim } = this.gains;
    return { left: left * scale * (1 - trim), right: right * scale * (1 + trim) };
  }

  /** This pose, with what another belief knows of the gains. */
  withGainsOf(other: Belief): Belief {
    const covariance = other.#covariance.copy();
    covariance.replaceFirst(POSE_SIZE, this.#covariance);
    return new Belief(this.pose, other.gains, covariance);
  }

  rolled(counted: Wheels, profileAxle: number): Belief {
    const { gains } = this;
    const travel = this.overGround(counted);
    const axle = profileAxle * gains.axle;
    const pose = roll(this.pose, travel, axle);
    const [dx, dy, turn] = [pose.x - this.pose.x, pose.y - this.pose.y, pose.angle - this.pose.angle];
    const [cos, sin] = [Math.cos(pose.angle - turn / 2), Math.sin(pose.angle - turn / 2)];
    /** How the pose changes when the arc is this much longer, and turns this much more. */
    const effect = (longer: number, more: number): [x: number, y: number, angle: number] => [
      longer * cos - (more * dy) / 2,
      longer * sin + (more * dx) / 2,
      more,
    ];
    const ofScale = effect(forwardPart(travel) / gains.scale, turn / gains.scale);
    const ofTrim = effect(
      gains.scale * turningPart(counted),
      (2 * gains.scale * forwardPart(counted)) / axle,
    );
    const ofAxle = effect(0, -turn / gains.axle);

    const covariance = this.#covariance.copy();
    // The angle comes last, since x and y depend on the old one.
    covariance.mix(0, [1, 0, -dy, ofScale[0], ofTrim[0], ofAxle[0]]);
    covariance.mix(1, [0, 1, dx, ofScale[1], ofTrim[1], ofAxle[1]]);
    covariance.mix(2, [0, 0, 1, ofScale[2], ofTrim[2], ofAxle[2]]);
    covariance.addOuter(effect(SLIP / 2, -SLIP / axle), Math.abs(travel.left));
    covariance.addOuter(effect(SLIP / 2, SLIP / axle), Math.abs(travel.right));
    covariance.addOuter([-sin * SIDE_SLIP, cos * SIDE_SLIP], fasterWheel(travel));
    GAIN_DRIFT.forEach((drift, index) =>
      covariance.addNoise(POSE_SIZE + index, drift * Math.sqrt(fasterWheel(travel))),
    );
    return new Belief(pose, gains, covariance);
  }

  /** `surprise` is the squared distance of the measurement from this belief, in standard deviations. */
  corrected({ pose, along, across, angle }: Measurement): { belief: Belief; surprise: number } {
    const [cos, sin] = [Math.cos(pose.angle), Math.sin(pose.angle)];
    const miss = [pose.x - this.pose.x, pose.y - this.pose.y, wrapAngle(pose.angle - this.pose.angle)];
    const covariance = this.#covariance.copy();
    [NUDGE.position, NUDGE.position, NUDGE.angle].forEach((nudge, index) =>
      covariance.addNoise(index, nudge),
    );
    let change: Vector = [];
    let surprise = 0;
    // The three errors are independent, so they can be taken one by one, and no matrix is inverted.
    const take = (direction: Vector, deviation: number): void => {
      const shared = covariance.times(direction);
      const variance = dot(direction, shared) + deviation ** 2;
      const innovation = dot(direction, miss) - dot(direction, change);
      surprise += innovation ** 2 / variance;
      change = shared.map((value, index) => (change[index] ?? 0) + (value * innovation) / variance);
      covariance.addOuter(shared, -1 / variance);
    };
    take([0, 0, 1], angle);
    take([-sin, cos], across);
    take([cos, sin], along);

    const [x = 0, y = 0, turn = 0, scale = 0, trim = 0, axle = 0] = change;
    const belief = new Belief(
      { x: this.pose.x + x, y: this.pose.y + y, angle: this.pose.angle + turn },
      { scale: this.gains.scale + scale, trim: this.gains.trim + trim, axle: this.gains.axle + axle },
      covariance,
    );
    return { belief, surprise };
  }
}
