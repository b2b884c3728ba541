import { type EpuckModel, PROXIMITY_SENSORS } from '../asercom/readings.js';
import { AT_REST, isAtRest, type Wheels } from '../../../geometry/wheels.js';
import { toInt16 } from '../../../support/numbers.js';
import type { Chassis } from '../../emulation/chassis.js';
import { EMULATOR_STEP } from '../../emulation/emulator.js';
import { Stepper } from './stepper.js';

/** Centimetres: a wheel of 41 mm turns once in 1000 steps. */
const STEP = 0.01288;

/** These readings stand for 4 V. */
const BATTERY = { 1: 2438, 2: 3277 };

/** What an emulated e-puck's firmware reads and sets, whichever protocol it speaks. */
export class EpuckBoard {
  readonly proximity = new Array<number>(PROXIMITY_SENSORS).fill(0);
  readonly ground = [0, 0, 0];
  battery: number;
  ring = false;
  readonly #left: Stepper;
  readonly #right: Stepper;
  #speeds = AT_REST;
  #counterOffsets = AT_REST;

  constructor(
    readonly model: EpuckModel,
    readonly chassis: Chassis,
  ) {
    this.battery = BATTERY[model];
    this.#left = new Stepper(model);
    this.#right = new Stepper(model);
  }

  /** In steps a second, as they were last asked for. */
  get speeds(): Wheels {
    return this.#speeds;
  }

  set speeds(speeds: Wheels) {
    this.#speeds = speeds;
    this.setMotors(speeds);
  }

  get counters(): Wheels {
    const { left, right } = this.chassis.travel;
    const count = (travel: number, offset: number): number => {
      const steps = Math.round(travel / STEP + offset);
      return this.model === 1 ? toInt16(steps) : steps | 0;
    };
    return { left: count(left, this.#counterOffsets.left), right: count(right, this.#counterOffsets.right) };
  }

  set counters({ left, right }: Wheels) {
    const { travel } = this.chassis;
    this.#counterOffsets = { left: left - travel.left / STEP, right: right - travel.right / STEP };
  }

  /** Turns the wheels for one step of the emulator. */
  advance(): void {
    const { chassis } = this;
    chassis.targets = { left: STEP * this.#left.advance(), right: STEP * this.#right.advance() };
    if (!isAtRest(chassis.targets) || !isAtRest(chassis.speeds)) chassis.advance(EMULATOR_STEP);
    this.#showTargets();
  }

  /** Leaves `speeds` as they were last asked for. */
  setMotors({ left, right }: Wheels): void {
    this.#left.set(left);
    this.#right.set(right);
    this.#showTargets();
  }

  #showTargets(): void {
    this.chassis.targets = { left: STEP * this.#left.speed, right: STEP * this.#right.speed };
  }
}

/** One of the programs that an e-puck can run. A restart makes a new one. */
export interface EpuckFirmware {
  receive(bytes: Uint8Array): void;
  step?(): void;
  /** A host has connected. */
  accept?(): void;
  /** The host has gone. No firmware stops the wheels for that. */
  hangUp?(): void;
}

export type Send = (bytes: Uint8Array) => void;
