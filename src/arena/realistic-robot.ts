import type { Wheels } from '../geometry/wheels.js';
import type { Profile } from '../robots/devices/profile.js';
import type { RealisticModel, RobotModel } from '../robots/model.js';
import { clamp } from '../support/numbers.js';
import { Random } from '../support/random.js';
import type { RobotDescription } from '../world/world.js';
import { STEP } from './body.js';
import { Robot } from './robot.js';

/** In cm/s. A wheel this near its target has reached it, or a robot would never quite come to rest. */
const SETTLED = 0.001;
/** The published series are the extremes, and noise must not carry a reading past them. */
const SENSITIVITY = [0.1, 0.9] as const;

/** The wheels of one particular robot. */
interface Drive {
  /** Of the speed that it is told, and that its odometry reports, the robot really makes this much. */
  readonly gain: Wheels;
  readonly topSpeed: Wheels;
  readonly axle: number;
  readonly motorLag: number;
}

/** One of the many real robots of a kind, drawn from the seed and its name. */
export class RealisticRobot extends Robot {
  /** From 0 for the weakest proximity sensors that were measured, to 1 for the strongest. */
  readonly sensitivity: number;
  readonly #drive: Drive;
  /** The part of the way to its target that a wheel's speed goes in one step. */
  readonly #agility: number;
  #left = 0;
  #right = 0;

  /** With a profile, it drives as the real robot does under that profile. */
  constructor(
    description: RobotDescription,
    readonly realistic: RealisticModel,
    seed: number,
    profile: Profile | undefined,
  ) {
    super(description);
    const random = new Random(seed, 'individual', this.name);
    this.sensitivity = random.uniform(...SENSITIVITY);
    this.#drive = profile ? calibratedDrive(profile) : drawDrive(this.model, realistic, random);
    this.#agility = 1 - Math.exp(-STEP / this.#drive.motorLag);
  }

  protected override get freeSpeeds(): Wheels {
    return { left: this.#left, right: this.#right };
  }

  override advance(): boolean {
    const { gain, topSpeed, axle } = this.#drive;
    this.#left = this.#approach(this.#left, clamp(this.leftSpeed, -topSpeed.left, topSpeed.left));
    this.#right = this.#approach(this.#right, clamp(this.rightSpeed, -topSpeed.right, topSpeed.right));
    return this.roll(
      this.#left * gain.left * this.leftNoise,
      this.#right * gain.right * this.rightNoise,
      axle,
    );
  }

  override halt(): void {
    super.halt();
    this.#left = this.#right = 0;
  }

  #approach(speed: number, target: number): number {
    return Math.abs(target - speed) < SETTLED ? target : speed + (target - speed) * this.#agility;
  }
}

function drawDrive({ topSpeed, axle }: RobotModel, realistic: RealisticModel, random: Random): Drive {
  const gain = trimmed(
    random.uniform(...realistic.speedGain),
    random.uniform(-realistic.trim, realistic.trim),
  );
  return { gain, topSpeed: trimmed(topSpeed, 0), axle, motorLag: realistic.motorLag };
}

/** The driver corrects for a calibrated robot's wheel scale and trim, so they show only in its top speed. */
function calibratedDrive({ wheelScale, trim, topSpeed, axle, motorLag }: Profile): Drive {
  return { gain: trimmed(1, 0), topSpeed: trimmed(topSpeed * wheelScale, trim), axle, motorLag };
}

function trimmed(mean: number, trim: number): Wheels {
  return { left: mean * (1 - trim), right: mean * (1 + trim) };
}
