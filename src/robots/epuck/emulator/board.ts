import { type EpuckModel, PROXIMITY_SENSORS } from '../../../asercom/readings.js';
import { AT_REST, type Wheels } from '../../../geometry/wheels.js';
import { clamp, toInt16 } from '../../../support/numbers.js';
import type { Chassis } from '../../emulation/chassis.js';

/** Centimetres: a wheel of 41 mm turns once in 1000 steps. */
const STEP = 0.01288;

/** The motors step once in a whole number of ticks of a timer. The battery reading stands for 4 V. */
const HARDWARE = {
  1: { topSpeed: 1000, timerRate: 10_000, battery: 2438 },
  2: { topSpeed: 1100, timerRate: 50_000, battery: 3277 },
};

/** What an emulated e-puck's firmware reads and sets, whichever protocol it speaks. */
export class EpuckBoard {
  readonly proximity = new Array<number>(PROXIMITY_SENSORS).fill(0);
  readonly ground = [0, 0, 0];
  battery: number;
  ring = false;
  #speeds = AT_REST;
  #counterOffsets = AT_REST;

  constructor(
    readonly model: EpuckModel,
    readonly chassis: Chassis,
  ) {
    this.battery = HARDWARE[model].battery;
  }

  /** In steps a second, as they were last asked for. */
  get speeds(): Wheels {
    return this.#speeds;
  }

  set speeds(speeds: Wheels) {
    this.#speeds = speeds;
    this.chassis.targets = { left: this.#realSpeed(speeds.left), right: this.#realSpeed(speeds.right) };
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

  #realSpeed(request: number): number {
    if (request === 0) return 0;
    const { topSpeed, timerRate } = HARDWARE[this.model];
    return (STEP * timerRate) / Math.trunc(timerRate / clamp(request, -topSpeed, topSpeed));
  }
}

/** One of the programs that an e-puck can run. A restart makes a new one. */
export interface EpuckFirmware {
  receive(bytes: Uint8Array): void;
  step?(): void;
  /** The host has gone. No firmware stops the wheels for that. */
  hangUp?(): void;
}

export type Send = (bytes: Uint8Array) => void;
