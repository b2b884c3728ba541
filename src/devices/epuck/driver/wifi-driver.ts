import type { Report } from '../asercom/readings.js';
import { encodeWifiCommand, WIFI_PAUSE, WifiDecoder } from '../asercom/wifi.js';
import { AT_REST, type Wheels } from '../../../geometry/wheels.js';
import type { Link } from '../../links/link.js';
import { Failure } from '../../../support/errors.js';
import type { DriverOptions } from '../../driver.js';
import { listen } from '../../listening.js';
import { CountingDriver } from './counting-driver.js';
import { bridgesGap, type Count, isWithinReach } from './odometer.js';

/**
 * The e-puck2's WiFi firmware, which streams reports once it has had a command. It takes only ten connections
 * until it is switched off, so a stream that is out of step is mended on the same one.
 */
export class WifiDriver extends CountingDriver {
  readonly description = 'e-puck2, WiFi firmware';
  readonly #decoder: WifiDecoder;
  /** When the command was written that no report has followed yet. */
  #unansweredSince: number | undefined;
  #roundTrip = 0;
  /** Reports were missed, and the next one must show whether the counters went on meanwhile. */
  #hasGap = false;

  static async connect(link: Link, options: DriverOptions, patience: number): Promise<WifiDriver> {
    const decoder = new WifiDecoder();
    const time = options.clock.now();
    const askForReports = encodeWifiCommand(AT_REST, false);
    const reports: Report[] = [];
    link.write(askForReports);
    const report = await listen(link, options.clock, patience, (bytes) => {
      const wasInStep = decoder.isInStep;
      reports.push(...decoder.push(bytes));
      if (decoder.isInStep !== wasInStep) link.write(wasInStep ? WIFI_PAUSE : askForReports);
      // The first report was buffered before we connected.
      return reports.slice(1).at(-1);
    });
    if (report) return new WifiDriver(link, options, decoder, { counters: report.counters, time });
    throw new Failure(
      'no e-puck2 answers in its WiFi protocol. Set its selector to 15, and close any other client. ' +
        'Then switch it off and on, which it also needs after ten connections.',
    );
  }

  private constructor(link: Link, options: DriverOptions, decoder: WifiDecoder, count: Count) {
    super(link, options, encodeWifiCommand(AT_REST, false), 2, count);
    this.#decoder = decoder;
  }

  /** The robot takes one command for each report, and queues the others. */
  protected get ready(): boolean {
    return this.#unansweredSince === undefined && this.#decoder.isInStep;
  }

  protected request(speeds: Wheels): void {
    this.#unansweredSince = this.clock.now();
    this.link.write(encodeWifiCommand(speeds, this.ring));
  }

  protected writeStop(): void {
    this.link.write(encodeWifiCommand(AT_REST, this.ring));
  }

  protected receive(bytes: Buffer): void {
    const wasInStep = this.#decoder.isInStep;
    for (const report of this.#decoder.push(bytes)) {
      if (this.#take(report)) continue;
      this.#decoder.fallOutOfStep();
      break;
    }
    if (this.#decoder.isInStep) return this.flush();
    this.emit('skipped', bytes.length);
    if (wasInStep) this.#pause();
  }

  /** False for a report that cannot be true. */
  #take(report: Report): boolean {
    const now = this.clock.now();
    if (this.#hasGap && !bridgesGap(this.count, report.counters, now, this.rolling)) {
      this.count = { counters: report.counters, time: now };
      this.halt('its step counters jumped, as when it restarts');
      this.emit('travelLost');
    } else if (!this.#hasGap && !isWithinReach(this.count, report.counters, now)) {
      return false;
    }
    this.#hasGap = false;
    if (this.#unansweredSince !== undefined) this.#roundTrip = now - this.#unansweredSince;
    this.#unansweredSince = undefined;
    // A report that was held up was read before it arrived, by up to the time that we waited for it.
    this.accept(report, now - this.#roundTrip, this.#roundTrip);
    return true;
  }

  #pause(): void {
    this.link.write(WIFI_PAUSE);
    this.sent = AT_REST;
    this.#hasGap = true;
    this.#unansweredSince = undefined;
    this.sinceRequest = Infinity;
  }
}
