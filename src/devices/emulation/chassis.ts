import { ORIGIN, type Pose } from '../../geometry/pose.js';
import {
  addWheels,
  AT_REST,
  fasterWheel,
  roll,
  scaleWheels,
  subtractWheels,
  type Wheels,
} from '../../geometry/wheels.js';
import { Random } from '../../support/random.js';
import type { WheelErrors } from './wheel-errors.js';

/** In cm/s. Friction holds a wheel that is slower than this and not driven. */
const STANDSTILL = 0.01;
/** Centimetres of a wheel's travel over which its slip stays the same. */
const SLIP_LENGTH = 2;

/** The body of an emulated robot: two lagging motors, and the true pose that no driver is told. */
export class Chassis {
  pose: Pose = ORIGIN;
  /** In cm/s: what the motors strive for, and what they do. */
  targets: Wheels = AT_REST;
  speeds: Wheels = AT_REST;
  /** Centimetres that each wheel has turned through in all, which is what odometry can measure. */
  travel: Wheels = AT_REST;
  #errors: Required<WheelErrors> | undefined;
  #random = new Random(0);

  /** `motorLag` is the motors' time constant in seconds. */
  constructor(
    readonly axle: number,
    readonly motorLag: number,
  ) {}

  /** From now on the true pose departs from the odometry. */
  setWheelErrors({ slip = 0, mismatch = 0 }: WheelErrors, seed = 1): void {
    this.#errors = slip === 0 && mismatch === 0 ? undefined : { slip, mismatch };
    this.#random = new Random(seed);
  }

  advance(seconds: number): void {
    const excess = subtractWheels(this.speeds, this.targets);
    const remaining = Math.exp(-seconds / this.motorLag);
    const rolled = addWheels(
      scaleWheels(this.targets, seconds),
      scaleWheels(excess, this.motorLag * (1 - remaining)),
    );
    this.speeds = addWheels(
      this.targets,
      fasterWheel(excess) < STANDSTILL ? AT_REST : scaleWheels(excess, remaining),
    );
    this.travel = addWheels(this.travel, rolled);
    this.pose = roll(this.pose, this.#overGround(rolled), this.axle);
  }

  #overGround(turned: Wheels): Wheels {
    if (!this.#errors) return turned;
    const { slip, mismatch } = this.#errors;
    // Drawn by distance, so that a seed gives the same path however the steps fall.
    const grip = (wheel: number, travel: number): number => {
      this.#random.jumpTo(wheel, Math.floor(travel / SLIP_LENGTH));
      return 1 - this.#random.uniform(0, 2 * slip);
    };
    return {
      left: turned.left * (1 - mismatch / 2) * grip(0, this.travel.left),
      right: turned.right * (1 + mismatch / 2) * grip(1, this.travel.right),
    };
  }
}
