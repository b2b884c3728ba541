import { batteryVolts, difference, type EpuckModel, type Report } from '../asercom/readings.js';
import type { Wheels } from '../../../geometry/wheels.js';
import type { Link } from '../../links/link.js';
import type { Driver, DriverOptions } from '../../driver.js';
import { fromFirmwareUnits } from '../../units.js';
import { EpuckDriver } from './epuck-driver.js';
import { type Count, bridgesGap } from './odometer.js';

/** A driver for a protocol that reports the step counters. */
export abstract class CountingDriver extends EpuckDriver {
  readonly hasOdometry = true;
  /** The counters at the last sample. */
  protected count: Count;
  readonly #model: EpuckModel;
  readonly #firstCount: Count;
  readonly #connectedAt: number;

  constructor(link: Link, options: DriverOptions, stop: Uint8Array, model: EpuckModel, count: Count) {
    super(link, options, stop);
    this.#model = model;
    this.count = this.#firstCount = count;
    this.#connectedAt = options.clock.now();
  }

  travelSince(previous: Driver): Wheels | undefined {
    if (!(previous instanceof CountingDriver)) return undefined;
    const { counters } = this.#firstCount;
    if (!bridgesGap(previous.count, counters, this.#connectedAt, previous.rolling)) return undefined;
    return fromFirmwareUnits(this.profile, difference(counters, previous.count.counters));
  }

  /** Takes a report that was read no earlier than `time`. */
  protected accept(report: Report, time: number, roundTrip: number): void {
    const steps = difference(report.counters, this.count.counters);
    this.count = { counters: report.counters, time };
    this.report({
      roundTrip,
      travel: fromFirmwareUnits(this.profile, steps),
      proximity: report.proximity,
      batteryVolts: batteryVolts(this.#model, report.battery),
    });
  }
}
