import { type Clock, sleep, within } from '../../support/clock.js';
import { Failure, messageOf } from '../../support/errors.js';
import { Turns } from '../../support/turns.js';
import { ADAPTER_GONE, BleLink } from './ble-link.js';
import { explainAdapterState, type Noble, type Peripheral } from './ble-noble.js';

/** Seconds. */
const POWER_ON_TIMEOUT = 3;
const COMMAND_TIMEOUT = 2;
const CONNECT_TIMEOUT = 2;

/** One instance of noble, from power-on until the adapter goes down or stops answering. */
export class BleRadio {
  #ended = false;
  #scanning = false;
  #scanners = 0;
  readonly #turns = new Turns();
  readonly #links = new Set<BleLink>();

  static async powerOn(noble: Noble, clock: Clock): Promise<BleRadio> {
    const radio = new BleRadio(noble, clock);
    // A first "poweredOff" is normal.
    let state = noble.state;
    const settled = new Promise<void>((resolve) => {
      noble.on('stateChange', (next) => {
        if (state === 'poweredOn') void radio.end();
        if (state !== 'unauthorized') state = next;
        if (next === 'poweredOn' || next === 'unauthorized') resolve();
      });
    });
    if (state !== 'poweredOn' && state !== 'unauthorized') await within(clock, POWER_ON_TIMEOUT, settled);
    if (state === 'poweredOn') return radio;
    await radio.end();
    throw new Failure(explainAdapterState(state));
  }

  private constructor(
    readonly noble: Noble,
    readonly clock: Clock,
  ) {
    noble.setMaxListeners(0);
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Shows each advertisement to `see` until that returns true, or for `seconds`. Scans overlap freely. */
  async scan(seconds: number, see: (peripheral: Peripheral) => boolean): Promise<void> {
    let finish: () => void;
    const seen = new Promise<void>((resolve) => (finish = resolve));
    const onDiscover = (peripheral: Peripheral): void => void (see(peripheral) && finish());
    this.noble.on('discover', onDiscover);
    this.#scanners++;
    try {
      await this.#turns.take(() => this.#setScanning(true));
      await within(this.clock, seconds, seen);
    } finally {
      this.noble.off('discover', onDiscover);
      this.#scanners--;
      this.#resumeScanning();
    }
  }

  /** An adapter makes one connection at a time, and none while it scans. */
  async connect(peripheral: Peripheral): Promise<BleLink> {
    try {
      return await this.#turns.take(async () => {
        await this.#setScanning(false);
        await this.#reach(peripheral);
        const link: BleLink = new BleLink(peripheral, this.clock, () => this.#disconnect(link, peripheral));
        this.#links.add(link);
        return link;
      });
    } finally {
      this.#resumeScanning();
    }
  }

  /** Loses all links and lets go of the adapter. */
  async end(): Promise<void> {
    if (this.#ended) return;
    this.#ended = true;
    for (const link of this.#links) link.lose(ADAPTER_GONE);
    // Stopped from within one of its own events, noble would go on to open a UART adapter again.
    await sleep(this.clock, 0);
    try {
      this.noble.stop();
    } catch {
      // It throws when the adapter never opened, and then there is nothing to let go of.
    }
  }

  async #reach(peripheral: Peripheral): Promise<void> {
    try {
      const connected = peripheral.connectAsync().then(() => true);
      if (await within(this.clock, CONNECT_TIMEOUT, connected)) return;
      // A pending attempt would block all others.
      peripheral.cancelConnect();
      throw new Error('no answer');
    } catch (error) {
      throw new Failure(
        `it advertises, but connecting failed (${messageOf(error)}). Bring it nearer, or reset it.`,
      );
    }
  }

  async #disconnect(link: BleLink, peripheral: Peripheral): Promise<void> {
    this.#links.delete(link);
    if (peripheral.state !== 'connected') return;
    await this.#command(() => peripheral.disconnectAsync()).catch(() => undefined);
  }

  #resumeScanning(): void {
    this.#turns.take(() => this.#setScanning(this.#scanners > 0)).catch(() => undefined);
  }

  async #setScanning(on: boolean): Promise<void> {
    if (on === this.#scanning && !this.#ended) return;
    await this.#command(() =>
      on ? this.noble.startScanningAsync([], true) : this.noble.stopScanningAsync(),
    );
    this.#scanning = on;
  }

  /** An adapter that ignores a command was reset behind noble's back. Only a new instance recovers from that. */
  async #command(send: () => Promise<void>): Promise<void> {
    const answered = async (): Promise<boolean> => (await send(), true);
    if (
      !this.#ended &&
      (await within(
        this.clock,
        COMMAND_TIMEOUT,
        answered().catch(() => false),
      ))
    )
      return;
    // Never under a robot that may be moving. If the adapter is truly gone, its links soon fall silent and close.
    if (this.#links.size > 0)
      throw new Failure('the Bluetooth adapter does not answer. Check that it is plugged in and on.');
    await this.end();
    throw new Failure(`${ADAPTER_GONE}. Check that it is plugged in and on.`);
  }
}
