import { FIRMWARE_MOTOR_PERIOD } from './firmware.js';

/** How fast a node runs. Times are in whole microseconds, so that they add up exactly. */
export interface Pace {
  /** What one step of the VM takes. */
  readonly stepTime: number;
  /** For how many steps a handler keeps messages and new motor targets waiting. Without it, neither waits. */
  readonly stepsPerPass?: number;
  /** Between two of these events. */
  readonly periods: Readonly<Record<'motor' | 'prox' | 'buttons' | 'acc' | 'temperature', number>>;
}

/** For programs in the daemon: the documented rates, which fit the arena's steps, and a debugger that never waits. */
export const NOMINAL_PACE: Pace = {
  stepTime: 5,
  periods: { motor: 10_000, prox: 100_000, buttons: 50_000, acc: 62_500, temperature: 1_000_000 },
};

/** As the robot runs. What a step takes there is not known, and lies between 3 and 10 microseconds. */
export function firmwarePace(firmware: number, stepTime = NOMINAL_PACE.stepTime): Pace {
  const motor = Math.round(FIRMWARE_MOTOR_PERIOD * 1e6);
  return {
    stepTime,
    stepsPerPass: firmware >= 7 && firmware <= 13 ? 1000 : 65_535,
    periods: { motor, prox: 10 * motor, buttons: 2 * motor, acc: 62_000, temperature: 992_000 },
  };
}
