import { type Pose, toRadians, wrapAngle } from '../../geometry/pose.js';
import { fasterWheel, forwardPart, roll, type Wheels } from '../../geometry/wheels.js';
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

type Vector = readonly number[];
/** Over x, y, angle, scale, trim and axle. */
type Covariance = readonly Vector[];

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
  private constructor(
    readonly pose: Pose,
    readonly gains: Gains,
    readonly covariance: Covariance,
  ) {}

  static at(pose: Pose, { position, angle }: Deviation): Belief {
    const covariance = diagonal([position, position, angle, ...UNCALIBRATED]);
    return new Belief(pose, { scale: 1, trim: 0, axle: 1 }, covariance);
  }

  /** For the position, in the direction in which it is least certain. */
  get deviation(): Deviation {
    const [[xx = 0, xy = 0] = [], [, yy = 0] = [], [, , angle = 0] = []] = this.covariance;
    return { position: Math.sqrt((xx + yy) / 2 + Math.hypot((xx - yy) / 2, xy)), angle: Math.sqrt(angle) };
  }

  /** What the wheels go over the ground when they count this. */
  overGround({ left, right }: Wheels): Wheels {
    const { scale, trim } = this.gains;
    return { left: left * scale * (1 - trim), right: right * scale * (1 + trim) };
  }

  /** Starts afresh from a pose, with what `taught` knew of the gains. */
  static movedTo(pose: Pose, { position, angle }: Deviation, taught: Belief): Belief {
    return new Belief(pose, taught.gains, join(diagonal([position, position, angle]), taught.covariance));
  }

  /** Takes back what was learned of the gains since `earlier`. */
  withGainsOf(earlier: Belief): Belief {
    return new Belief(this.pose, earlier.gains, join(this.covariance, earlier.covariance));
  }

  rolled(counted: Wheels, profileAxle: number): Belief {
    const { scale, axle: axleFactor } = this.gains;
    const [travel, axle] = [this.overGround(counted), profileAxle * axleFactor];
    const pose = roll(this.pose, travel, axle);
    const [dx, dy, turn] = [pose.x - this.pose.x, pose.y - this.pose.y, pose.angle - this.pose.angle];
    const [cos, sin] = [Math.cos(pose.angle - turn / 2), Math.sin(pose.angle - turn / 2)];
    /** How the pose changes when the arc is this much longer, and turns this much more. */
    const effect = (longer: number, more: number): Vector => [
      longer * cos - (more * dy) / 2,
      longer * sin + (more * dx) / 2,
      more,
    ];
    const byGains = [
      effect(forwardPart(travel) / scale, turn / scale),
      effect((scale * (counted.right - counted.left)) / 2, (scale * (counted.right + counted.left)) / axle),
      effect(0, -turn / axleFactor),
    ];
    const jacobian = [
      [1, 0, -dy],
      [0, 1, dx],
      [0, 0, 1],
    ].map((row, index) => [...row, ...byGains.map((column) => column[index] ?? 0)]);
    const carry = (vector: Vector): Vector =>
      vector.map((value, index) => (jacobian[index] ? dot(jacobian[index], vector) : value));

    const slipOf = (wheel: number): number => SLIP * Math.sqrt(Math.abs(wheel));
    const [left, right, root] = [slipOf(travel.left), slipOf(travel.right), Math.sqrt(fasterWheel(travel))];
    const noises = [
      effect(left / 2, -left / axle),
      effect(right / 2, right / axle),
      [-sin * SIDE_SLIP * root, cos * SIDE_SLIP * root],
    ];
    const covariance = transpose(this.covariance.map(carry)).map((column, row) =>
      carry(column).map((value, index) => {
        if (row >= POSE_SIZE)
          return index === row ? value + ((GAIN_DRIFT[row - POSE_SIZE] ?? 0) * root) ** 2 : value;
        return noises.reduce((sum, noise) => sum + (noise[row] ?? 0) * (noise[index] ?? 0), value);
      }),
    );
    return new Belief(pose, this.gains, covariance);
  }

  /** `surprise` is the squared distance of the measurement from this belief, in standard deviations. */
  corrected({ pose, along, across, angle }: Measurement): { belief: Belief; surprise: number } {
    const [cos, sin] = [Math.cos(pose.angle), Math.sin(pose.angle)];
    const miss = [pose.x - this.pose.x, pose.y - this.pose.y, wrapAngle(pose.angle - this.pose.angle)];
    const nudge = [NUDGE.position, NUDGE.position, NUDGE.angle];
    let covariance: Covariance = this.covariance.map((row, index) =>
      row.with(index, (row[index] ?? 0) + (nudge[index] ?? 0) ** 2),
    );
    let change: Vector = covariance.map(() => 0);
    let surprise = 0;
    // The three errors are independent, so they can be taken one by one, and no matrix is inverted.
    for (const [direction, deviation] of [
      [[0, 0, 1], angle],
      [[-sin, cos, 0], across],
      [[cos, sin, 0], along],
    ] as const) {
      const shared = covariance.map((row) => dot(direction, row));
      const variance = dot(direction, shared) + deviation ** 2;
      const innovation = dot(direction, miss) - dot(direction, change);
      surprise += innovation ** 2 / variance;
      change = addScaled(change, shared, innovation / variance);
      covariance = covariance.map((row, index) => addScaled(row, shared, -(shared[index] ?? 0) / variance));
    }
    const [x = 0, y = 0, turn = 0, scale = 0, trim = 0, axle = 0] = change;
    const belief = new Belief(
      { x: this.pose.x + x, y: this.pose.y + y, angle: this.pose.angle + turn },
      { scale: this.gains.scale + scale, trim: this.gains.trim + trim, axle: this.gains.axle + axle },
      covariance,
    );
    return { belief, surprise };
  }
}

function dot(a: Vector, b: Vector): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
}

function addScaled(a: Vector, b: Vector, factor: number): Vector {
  return a.map((value, index) => value + (b[index] ?? 0) * factor);
}

function transpose(matrix: Covariance): Covariance {
  return matrix.map((_, index) => matrix.map((row) => row[index] ?? 0));
}

function diagonal(deviations: Vector): Covariance {
  return deviations.map((deviation, row) =>
    deviations.map((_, index) => (index === row ? deviation ** 2 : 0)),
  );
}

/** The pose's part of one covariance and the gains' part of another, as independent. */
function join(ofPose: Covariance, ofGains: Covariance): Covariance {
  return ofGains.map((values, row) =>
    values.map((value, index) => {
      if (row < POSE_SIZE && index < POSE_SIZE) return ofPose[row]?.[index] ?? 0;
      return row < POSE_SIZE || index < POSE_SIZE ? 0 : value;
    }),
  );
}
