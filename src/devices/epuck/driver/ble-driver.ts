import { decodeProximity, encodeWheels, PROXIMITY_BYTES } from '../asercom/readings.js';
import { addWheels, AT_REST, isAtRest, scaleWheels, type Wheels } from '../../../geometry/wheels.js';
import type { Link } from '../../links/link.js';
import type { Clock } from '../../../support/clock.js';
import { Failure } from '../../../support/errors.js';
import type { Driver, DriverOptions } from '../../driver.js';
import { listen } from '../../listening.js';
import { fromFirmwareUnits } from '../../units.js';
import { EpuckDriver } from './epuck-driver.js';

/** Seconds between two notifications. A command waits for up to as long inside the robot. */
const NOTIFICATION_PERIOD = 0.066;
const LISTENING_TIME = 0.6;
const STOP = Uint8Array.from(encodeWheels(AT_REST));

function decodeNotification(bytes: Buffer): number[] | undefined {
  return bytes.length === PROXIMITY_BYTES ? decodeProximity(bytes, 0) : undefined;
}

/** Only the makers' BLE firmware sends readings unasked. This writes nothing. */
export async function hearsBleFirmware(link: Link, clock: Clock): Promise<boolean> {
  let heard = 0;
  const twice = (bytes: Buffer): true | undefined =>
    (decodeNotification(bytes) && ++heard === 2) || undefined;
  return (await listen(link, clock, LISTENING_TIME, twice)) ?? false;
}

/** The makers' BLE firmware for the e-puck2. It has no counters, so travel is reckoned from the speeds sent. */
export class BleDriver extends EpuckDriver {
  readonly description = 'e-puck2, BLE firmware';
  readonly hasOdometry = false;
  readonly lacksLeds = true;
  protected readonly ready = true;
  #steps = AT_REST;
  #reckonedUntil = this.clock.now();

  static async connect(link: Link, options: DriverOptions, patience: number): Promise<BleDriver> {
    link.write(STOP);
    if (await listen(link, options.clock, patience, decodeNotification))
      return new BleDriver(link, options, STOP);
    throw new Failure(
      'it sends no readings. Set its selector to 3 and press reset. If its radio carries asercom, use ?profile=esp-spp.',
    );
  }

  travelSince(previous: Driver): Wheels | undefined {
    return previous instanceof BleDriver && isAtRest(previous.rolling) ? AT_REST : undefined;
  }

  protected request(speeds: Wheels): void {
    this.#write(speeds);
  }

  protected writeStop(): void {
    this.#write(AT_REST);
  }

  protected receive(bytes: Buffer): void {
    const proximity = decodeNotification(bytes);
    if (!proximity) return void this.emit('skipped', bytes.length);
    this.#reckon();
    const travel = fromFirmwareUnits(this.profile, this.#steps);
    this.#steps = AT_REST;
    this.report({ roundTrip: NOTIFICATION_PERIOD, travel, proximity, batteryVolts: undefined });
  }

  #write(speeds: Wheels): void {
    this.#reckon();
    this.link.write(Uint8Array.from(encodeWheels(speeds)));
  }

  #reckon(): void {
    const now = this.clock.now();
    this.#steps = addWheels(this.#steps, scaleWheels(this.sent, now - this.#reckonedUntil));
    this.#reckonedUntil = now;
  }
}
