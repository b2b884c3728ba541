import {
  GROUND_SENSORS,
  type GuardMemory,
  PROXIMITY_SENSORS,
  type Report,
} from '../../../aseba/guard/memory.js';
import type { Sample } from '../../devices/driver.js';
import type { Channel } from './channel.js';
import { Polls } from './polls.js';

/** The firmware's battery gauge divides the sum of the two `_vbat` readings by this. */
const BATTERY_UNITS_PER_VOLT = 397.8;
/** Well above what either kind of sensor gives. */
const HIGHEST_READING = 8191;

export type Readings = Pick<Sample, 'proximity' | 'ground' | 'batteryVolts'>;

export function readingsOf({ proximity, ground, battery }: Report): Readings {
  return { proximity, ground, batteryVolts: battery > 0 ? battery / BATTERY_UNITS_PER_VOLT : undefined };
}

/** Reads the firmware's own sensor variables, for the times when no guard runs to copy them. */
export class SensorPolls extends Polls {
  readonly #groundOffset: number;

  constructor(channel: Channel, { real }: GuardMemory) {
    super(channel, real.proximity, real.ground + GROUND_SENSORS - real.proximity);
    this.#groundOffset = real.ground - real.proximity;
  }

  /** These words carry no check, so only their range can show that they were garbled. */
  read(words: readonly number[]): Readings | undefined {
    const proximity = words.slice(0, PROXIMITY_SENSORS);
    const ground = words.slice(this.#groundOffset, this.#groundOffset + GROUND_SENSORS);
    const isPossible = [...proximity, ...ground].every((value) => value >= 0 && value <= HIGHEST_READING);
    return isPossible ? { proximity, ground, batteryVolts: undefined } : undefined;
  }
}
