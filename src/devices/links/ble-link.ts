import { EventEmitter } from 'node:events';
import { type Clock, within } from '../../support/clock.js';
import { Failure, messageOf } from '../../support/errors.js';
import type { Characteristic, Peripheral } from './ble-noble.js';
import type { Link, LinkEvents } from './link.js';

/** What one packet holds unless both ends agree on more. Small modules never do. */
const PIECE = 20;
/** Seconds. After a link is lost, noble's calls stay pending for ever. */
const GATT_TIMEOUT = 3;
const LONGEST_FLUSH = 0.5;

export const ADAPTER_GONE = 'the Bluetooth adapter was reset or removed';
const REASONS = new Map<unknown, string>([
  [8, 'it is out of range or switched off'],
  [19, 'it closed the link'],
  [3, ADAPTER_GONE],
]);

/** The UUIDs of a service that carries bytes both ways. */
export interface Gatt {
  readonly service: string;
  readonly write: string;
  readonly notify: string;
}

/** A link over two characteristics of a connected peripheral. Each notification is one `data` event. */
export class BleLink extends EventEmitter<LinkEvents> implements Link {
  readonly #peripheral: Peripheral;
  readonly #clock: Clock;
  readonly #disconnect: () => Promise<void>;
  #outlet: Characteristic | undefined;
  #writes: Promise<void> = Promise.resolve();
  #piecesWaiting = 0;
  #lost = false;
  #closing: Promise<void> | undefined;

  constructor(peripheral: Peripheral, clock: Clock, disconnect: () => Promise<void>) {
    super();
    this.#peripheral = peripheral;
    this.#clock = clock;
    this.#disconnect = disconnect;
    peripheral.on('disconnect', this.#onDisconnect);
  }

  get busy(): boolean {
    return this.#piecesWaiting > 0;
  }

  /** Subscribes to the first of these services that the peripheral has, and returns it. */
  async subscribe(choices: readonly Gatt[]): Promise<Gatt> {
    const services = await this.#call('listing its services', () =>
      this.#peripheral.discoverServicesAsync([]),
    );
    const gatt = choices.find((choice) => services.some(({ uuid }) => uuid === choice.service));
    const service = services.find(({ uuid }) => uuid === gatt?.service);
    if (!gatt || !service) {
      const wanted = [...new Set(choices.map((choice) => choice.service))].join(' or ');
      const found = services.map(({ uuid }) => uuid).join(', ') || 'none';
      throw new Failure(
        `it lacks the service ${wanted}; it has ${found}. Check the address, or give a ?profile= with its UUIDs.`,
      );
    }
    const characteristics = await this.#call('reading its service', () =>
      service.discoverCharacteristicsAsync([]),
    );
    const find = (wanted: string): Characteristic => {
      const found = characteristics.find(({ uuid }) => uuid === wanted);
      if (found) return found;
      throw new Failure(
        `its service ${gatt.service} lacks the characteristic ${wanted}. Give a ?profile= with its UUIDs.`,
      );
    };
    this.#outlet = find(gatt.write);
    const inlet = find(gatt.notify).on('data', (bytes) => {
      if (!this.#closing) this.emit('data', bytes);
    });
    await this.#call('subscribing', () => inlet.subscribeAsync());
    return gatt;
  }

  write(bytes: Uint8Array): void {
    const outlet = this.#outlet;
    if (!outlet || this.#closing) return;
    for (let start = 0; start < bytes.length; start += PIECE) {
      const piece = Buffer.from(bytes.subarray(start, start + PIECE));
      this.#piecesWaiting++;
      this.#writes = this.#writes.then(() => this.#writePiece(outlet, piece));
    }
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#flushAndDisconnect());
  }

  /** Ends the link because of something that its peripheral does not report. */
  lose(reason: string): void {
    if (this.#closing) return;
    this.#lost = true;
    void this.close();
    this.emit('lost', reason);
  }

  readonly #onDisconnect = (reason: unknown): void =>
    this.lose(REASONS.get(reason) ?? `the link ended (Bluetooth reason ${String(reason)})`);

  async #writePiece(outlet: Characteristic, piece: Buffer): Promise<void> {
    if (this.#lost) return;
    try {
      await this.#call('writing', () =>
        outlet.writeAsync(piece, outlet.properties.includes('writeWithoutResponse')),
      );
      if (--this.#piecesWaiting === 0) this.emit('idle');
    } catch {
      this.lose('a write failed or got no answer');
    }
  }

  async #flushAndDisconnect(): Promise<void> {
    if (!this.#lost) await within(this.#clock, LONGEST_FLUSH, this.#writes);
    this.#peripheral.off('disconnect', this.#onDisconnect);
    await this.#disconnect();
  }

  async #call<Result>(stage: string, call: () => Promise<Result>): Promise<Result> {
    try {
      const done = await within(
        this.#clock,
        GATT_TIMEOUT,
        call().then((result) => ({ result })),
      );
      if (!done) throw new Error('no answer');
      return done.result;
    } catch (error) {
      throw new Failure(`the link failed while ${stage} (${messageOf(error)}). Bring the robot nearer.`);
    }
  }
}
