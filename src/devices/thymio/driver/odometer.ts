import { odometerGain, type Report } from '../../../aseba/guard/report.js';
import { addWheels, AT_REST, fasterWheel, scaleWheels, type Wheels } from '../../../geometry/wheels.js';
import { toInt16 } from '../../../support/numbers.js';
import type { Profile } from '../../profile.js';
import { fromFirmwareUnits } from '../../units.js';

/** The firmware clamps targets to 1000, and noise adds a little. */
const FASTEST_READING = 1200;

/** Turns the guard's sums into travel, and keeps it across loads until it is collected. */
export class Odometer {
  readonly #profile: Profile;
  readonly #motorPeriod: number;
  #latest: Report | undefined;
  #speeds = AT_REST;
  #uncollected = AT_REST;

  /** Each term of the guard's sums stands for `motorPeriod` seconds. */
  constructor(profile: Profile, motorPeriod: number) {
    this.#profile = profile;
    this.#motorPeriod = motorPeriod;
  }

  get latest(): Report | undefined {
    return this.#latest;
  }

  /** In cm/s, between the last two reports. */
  get speeds(): Wheels {
    return this.#speeds;
  }

  /** Centimetres that the wheels rolled between two reports of one load. */
  travelBetween(earlier: Report, later: Report): Wheels {
    return fromFirmwareUnits(this.#profile, scaleWheels(odometerGain(earlier, later), this.#motorPeriod));
  }

  /** Counts on from the report of a guard that has yet to run. */
  restart(report: Report): void {
    this.#latest = report;
    this.#speeds = AT_REST;
  }

  /** Takes a report if it comes from the same load, is newer and is possible. */
  accept(report: Report): boolean {
    const latest = this.#latest;
    if (latest?.signature !== report.signature) return false;
    const runs = toInt16(report.runs - latest.runs);
    if (runs <= 0 || fasterWheel(odometerGain(latest, report)) > runs * FASTEST_READING) return false;
    const travel = this.travelBetween(latest, report);
    this.#latest = report;
    this.#speeds = scaleWheels(travel, 1 / (runs * this.#motorPeriod));
    this.#uncollected = addWheels(this.#uncollected, travel);
    return true;
  }

  /** The wheels kept their last speeds for this long with no guard to measure them, and were then braked. */
  addUnmeasured(seconds: number): void {
    this.#uncollected = addWheels(
      this.#uncollected,
      scaleWheels(this.#speeds, seconds + this.#profile.motorLag),
    );
  }

  collect(): Wheels {
    const travel = this.#uncollected;
    this.#uncollected = AT_REST;
    return travel;
  }
}
