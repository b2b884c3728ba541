import { BleAdapter } from '../../links/ble.js';
import type { Link } from '../../links/link.js';
import { realPath, type UsbId, usbIdOf } from '../../links/serial-ports.js';
import { openSerial } from '../../links/serial.js';
import { openTcp } from '../../links/tcp.js';
import type { Clock } from '../../support/clock.js';
import { Failure } from '../../support/errors.js';
import { Turns } from '../../support/turns.js';
import type { Address, DeviceSpec } from './address.js';
import type { DeviceType } from './device.js';
import type { Driver } from './driver.js';
import { BleRobots } from '../epuck/driver/ble-robots.js';
import { connectEpuck } from '../epuck/driver/connect.js';
import { Dialogue } from '../epuck/driver/dialogue.js';
import { checkType, identify, typeByPort, wantedType } from './identification.js';
import { loadProfile, type Profile } from './profile.js';
import { isBluetoothSerial, profileByUsbId } from './recognition.js';
import { AsebaBus, CABLED_NODE } from '../thymio/driver/bus.js';
import { connectThymio, stopThymios } from '../thymio/driver/connect.js';

/** Seconds. /dev/rfcomm opens at once, and only then does the system start to call the robot. */
const BLUETOOTH_PATIENCE = 10;

type WiredAddress = Exclude<Address, { kind: 'ble' }>;

export interface ConnectorOptions {
  readonly clock: Clock;
  readonly openEmulated: (spec: DeviceSpec) => Link | Promise<Link>;
  /** These stand in for the system's ports and adapter. */
  readonly openSerial?: (path: string) => Promise<Link>;
  readonly usbIdOf?: (path: string) => Promise<UsbId | undefined>;
  readonly ble?: BleAdapter;
}

/** A port with Thymios behind it, and the profile that its USB id suggests. */
interface AsebaPort {
  readonly bus: AsebaBus;
  readonly profile: Profile | undefined;
}

interface Port {
  readonly turns: Turns;
  aseba?: AsebaPort;
}

/** An e-puck, already stopped, or a bus that stays open until it is released. */
type Reached = { readonly driver: Driver } | (AsebaPort & { readonly release: () => Promise<void> });

/** Turns a device's address into a driver: opens its link, finds out what is there, and picks the profile. */
export class Connector {
  readonly #options: ConnectorOptions;
  readonly #ble: BleRobots;
  readonly #ports = new Map<string, Port>();
  #closed = false;

  constructor(options: ConnectorOptions) {
    this.#options = options;
    this.#ble = new BleRobots(options.ble ?? new BleAdapter(options.clock), options.clock);
  }

  /** One attempt. A `Failure` names the stage and the cure, and leaves no link open. */
  async connect(spec: DeviceSpec, expected: DeviceType | undefined): Promise<Driver> {
    const reached = await this.#reach(spec, expected);
    if ('driver' in reached) return reached.driver;
    const suggestsRadio = (spec.node ?? CABLED_NODE) !== CABLED_NODE;
    const profile =
      spec.profile ?? reached.profile ?? loadProfile(suggestsRadio ? 'thymio2-wireless' : 'thymio2');
    try {
      return await connectThymio(reached.bus, { profile, clock: this.#options.clock, nodeId: spec.node });
    } finally {
      await reached.release();
    }
  }

  /** Reaches the robot, stops it and lets go. */
  async stop(spec: DeviceSpec, expected: DeviceType | undefined): Promise<void> {
    if (spec.address.kind === 'emulated') return;
    const reached = await this.#reach(spec, expected);
    if ('driver' in reached) return reached.driver.close();
    try {
      await stopThymios(reached.bus, spec.node);
    } finally {
      await reached.release();
    }
  }

  /** Lets go of the Bluetooth adapter. Close the drivers first, or their last stop cannot be sent. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#ble.adapter.close();
  }

  async #reach(spec: DeviceSpec, expected: DeviceType | undefined): Promise<Reached> {
    if (this.#closed) throw new Failure('robobridge is shutting down.');
    const { address } = spec;
    const wanted = wantedType(spec, expected);
    if (address.kind === 'ble') {
      return { driver: await this.#ble.connect(address.addressOrName, spec.profile) };
    }
    const port = this.#portAt(address);
    return port.turns.take(async () => {
      if (port.aseba?.bus.closed === false) {
        checkType('thymio2', wanted);
      } else {
        // A bus that has just ended may still have the port open.
        await port.aseba?.bus.close();
        const opened = await this.#open(spec, address, wanted);
        if ('driver' in opened) return opened;
        port.aseba = opened;
      }
      return { ...port.aseba, release: port.aseba.bus.hold() };
    });
  }

  /** Devices at one port take turns to open it, and then share its bus. Each emulated robot has its own. */
  #portAt(address: WiredAddress): Port {
    if (address.kind === 'emulated') return { turns: new Turns() };
    const key =
      address.kind === 'serial' ? realPath(address.path) : `${address.host.toLowerCase()}:${address.port}`;
    const port = this.#ports.get(key) ?? { turns: new Turns() };
    this.#ports.set(key, port);
    return port;
  }

  async #open(
    spec: DeviceSpec,
    address: WiredAddress,
    wanted: DeviceType | undefined,
  ): Promise<AsebaPort | { driver: Driver }> {
    const { clock } = this.#options;
    const path = address.kind === 'serial' ? address.path : undefined;
    const overBluetooth = path !== undefined && isBluetoothSerial(realPath(path));
    const usb =
      path === undefined || overBluetooth ? undefined : await (this.#options.usbIdOf ?? usbIdOf)(path);
    const known = typeByPort(spec.profile, usb, overBluetooth);
    // Opening a Thymio's port starts its stored program.
    if (known === 'thymio2') checkType(known, wanted);

    const link = await this.#openLink(spec, address);
    try {
      const found = known ?? (await identify(link, clock, wanted));
      // An e-puck that comes back on a Thymio's port may still be rolling.
      if (found === 'epuck' && wanted === 'thymio2') await new Dialogue(link, clock).stop();
      checkType(found, wanted);
      if (found === 'thymio2') return { bus: new AsebaBus(link, clock), profile: usb && profileByUsbId(usb) };
      const profile = spec.profile ?? loadProfile('epuck');
      return {
        driver: await connectEpuck(link, {
          profile,
          clock,
          patience: overBluetooth ? BLUETOOTH_PATIENCE : undefined,
        }),
      };
    } catch (error) {
      await link.close();
      throw error;
    }
  }

  async #openLink(spec: DeviceSpec, address: WiredAddress): Promise<Link> {
    const options = this.#options;
    switch (address.kind) {
      case 'serial':
        return options.openSerial?.(address.path) ?? openSerial(address.path, options.clock);
      case 'tcp':
        return openTcp(address.host, address.port, options.clock);
      case 'emulated':
        return options.openEmulated(spec);
    }
  }
}
