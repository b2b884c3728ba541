import { encodeWifiCommand, WifiDecoder } from '../../../asercom/wifi.js';
import { AT_REST } from '../../../geometry/wheels.js';
import type { Link } from '../../../links/link.js';
import { Failure } from '../../../support/errors.js';
import type { DriverOptions } from '../../devices/driver.js';
import { listen } from '../../devices/listening.js';
import { CountingDriver } from './counting-driver.js';
import { type Count, isWithinReach } from './odometer.js';

/** The e-puck2's WiFi firmware, which streams reports once it has had a command. */
export class WifiDriver extends CountingDriver {
  readonly description = 'e-puck2, WiFi firmware';
  readonly #decoder: WifiDecoder;
  /** When the command was written that no report has followed yet. */
  #unansweredSince: number | undefined;
  #roundTrip = 0;

  static async connect(link: Link, options: DriverOptions, patience: number): Promise<WifiDriver> {
    const decoder = new WifiDecoder();
    const time = options.clock.now();
    link.write(encodeWifiCommand(AT_REST, false));
    const report = await listen(link, options.clock, patience, (bytes) => decoder.push(bytes)?.at(-1));
    if (report) return new WifiDriver(link, options, decoder, { counters: report.counters, time });
    throw new Failure(
      'no e-puck2 answers in its WiFi protocol. Set its selector to 15, press reset, and close any other client.',
    );
  }

  private constructor(link: Link, options: DriverOptions, decoder: WifiDecoder, count: Count) {
    super(link, options, 2, count);
    this.#decoder = decoder;
  }

  /** The robot takes one command for each report, and queues the others. */
  protected get ready(): boolean {
    return this.#unansweredSince === undefined;
  }

  protected request(): void {
    this.#unansweredSince = this.clock.now();
    this.link.write(encodeWifiCommand(this.speeds, this.ring));
  }

  protected writeStop(): void {
    this.link.write(encodeWifiCommand(AT_REST, this.ring));
  }

  protected receive(bytes: Buffer): void {
    const now = this.clock.now();
    const reports = this.#decoder.push(bytes);
    if (!reports) return this.#startOver(bytes, 'its reports are garbled');
    for (const report of reports) {
      if (!isWithinReach(this.count, report.counters, now)) {
        return this.#startOver(bytes, 'its step counters jumped, as when it restarts');
      }
      if (this.#unansweredSince !== undefined) this.#roundTrip = now - this.#unansweredSince;
      this.#unansweredSince = undefined;
      // A report that was held up was read before it arrived, by up to the time that we waited for it.
      this.accept(report, now - this.#roundTrip, this.#roundTrip);
    }
    this.flush();
  }

  /** The stream has no mark by which to find the start of a packet again. */
  #startOver(bytes: Buffer, reason: string): void {
    this.emit('skipped', bytes.length);
    this.lose(reason);
  }
}
