import { GUARD_PERIOD } from '../../../aseba/guard/guard.js';
import { odometerGain, type Report } from '../../../aseba/guard/memory.js';
import {
  addWheels,
  AT_REST,
  fasterWheel,
  scaleWheels,
  subtractWheels,
  type Wheels,
} from '../../../geometry/wheels.js';
import { toInt16 } from '../../../support/numbers.js';
import type { Profile } from '../../devices/profile.js';
import { fromFirmwareUnits } from '../../devices/units.js';

/** The firmware clamps targets to 1000, and noise adds a little. */
const FASTEST_READING = 1200;

/** Wheels that slow down while the guard does not run to measure them. */
interface Coast {
  readonly brakedAt: number;
  /** Seconds from the guard's last run to the brake. */
  readonly delay: number;
  readonly counted: Wheels;
}

/** Centimetres that the wheels rolled between two reports of one load. */
export function travelBetween(profile: Profile, earlier: Report, later: Report): Wheels {
  return fromFirmwareUnits(profile, scaleWheels(odometerGain(earlier, later), GUARD_PERIOD));
}

/** Turns the guard's sums into travel, and keeps it across loads until it is collected. */
export class Odometer {
  readonly #profile: Profile;
  #latest: Report | undefined;
  #speeds = AT_REST;
  #uncollected = AT_REST;
  #coast: Coast | undefined;

  constructor(profile: Profile) {
    this.#profile = profile;
  }

  get latest(): Report | undefined {
    return this.#latest;
  }

  /** Counts on from the report of a guard that has yet to run. */
  restart(report: Report | undefined): void {
    this.#latest = report;
  }

  /** Takes a report if it comes from the same load, is newer and is possible. */
  accept(report: Report): boolean {
    const latest = this.#latest;
    if (latest?.signature !== report.signature) return false;
    const runs = toInt16(report.runs - latest.runs);
    if (runs <= 0 || fasterWheel(odometerGain(latest, report)) > runs * FASTEST_READING) return false;
    const travel = travelBetween(this.#profile, latest, report);
    this.#latest = report;
    this.#speeds = scaleWheels(travel, 1 / (runs * GUARD_PERIOD));
    this.#uncollected = addWheels(this.#uncollected, travel);
    return true;
  }

  /** Until `endCoast`, travel follows from the last measured speeds and the motors' lag. */
  beginCoast(now: number, delay: number): void {
    this.#coast ??= { brakedAt: now, delay, counted: AT_REST };
  }

  endCoast(now: number): void {
    if (!this.#coast) return;
    this.#scaleSpeeds(this.#countCoast(this.#coast, now));
    this.#coast = undefined;
  }

  /** The robot restarted, so its last speeds say nothing about what it did next. */
  forgetSpeeds(): void {
    this.#scaleSpeeds(0);
  }

  collect(now: number): Wheels {
    if (this.#coast) this.#countCoast(this.#coast, now);
    const travel = this.#uncollected;
    this.#uncollected = AT_REST;
    return travel;
  }

  #scaleSpeeds(factor: number): void {
    this.#speeds = scaleWheels(this.#speeds, factor);
  }

  /** Gives the share of the speed that is left. */
  #countCoast(coast: Coast, now: number): number {
    const { motorLag } = this.#profile;
    const elapsed = now - coast.brakedAt;
    const remaining = elapsed >= 10 * motorLag ? 0 : Math.exp(-elapsed / motorLag);
    const counted = scaleWheels(this.#speeds, coast.delay + motorLag * (1 - remaining));
    this.#uncollected = addWheels(this.#uncollected, subtractWheels(counted, coast.counted));
    this.#coast = { ...coast, counted };
    return remaining;
  }
}
