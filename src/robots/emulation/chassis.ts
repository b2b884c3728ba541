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

/** In cm/s. Friction holds a wheel that is slower than this and not driven. */
const STANDSTILL = 0.01;

/** The body of an emulated robot: two lagging motors, and the true pose that no driver is told. */
export class Chassis {
  pose: Pose = ORIGIN;
  /** In cm/s: what the motors strive for, and what they do. */
  targets: Wheels = AT_REST;
  speeds: Wheels = AT_REST;
  /** Centimetres that each wheel has rolled in all. */
  travel: Wheels = AT_REST;

  /** `motorLag` is the motors' time constant in seconds. */
  constructor(
    readonly axle: number,
    readonly motorLag: number,
  ) {}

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
    this.pose = roll(this.pose, rolled, this.axle);
  }
}
