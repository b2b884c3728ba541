import type { Advertiser } from '../../links/ble.js';
import type { Link } from '../../links/link.js';
import type { SerialPortInfo } from '../../links/serial-ports.js';
import type { Clock } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import type { DeviceType } from './device.js';
import { isBluetoothSerial, isEpuckProgrammer, profileByUsbId, profilesByService } from './recognition.js';
import { AsebaBus } from '../thymio/driver/bus.js';

/** Seconds to wait for the robots behind a dongle. */
const ROLL_CALL = 2;
const DONGLE = 'thymio2-wireless';
/** Every e-puck2 with the makers' BLE firmware advertises this. */
const MAKERS_BLE_NAME = 'E-PUCK2_BLESPP';
/** A PC has dozens of these, whether or not there is a socket. */
const BUILT_IN_PORT = /^\/dev\/ttyS\d+$/;

export interface ListedDevice {
  /** The text to give to `--device`. */
  readonly device: string;
  readonly link: 'serial' | 'ble';
  /** What it seems to be. Null for anything that is not known as a robot. */
  readonly type: DeviceType | null;
  readonly description: string;
  readonly path?: string;
  /** As vendor:product. */
  readonly usb?: string;
  readonly node?: number;
  readonly name?: string;
  readonly services?: readonly string[];
  /** In dBm. */
  readonly signal?: number;
}

export interface Listing {
  /** Robots come first. */
  readonly devices: ListedDevice[];
  /** What could not be looked at, and why. */
  readonly notes: string[];
}

export interface ListingSources {
  readonly clock: Clock;
  serialPorts(): Promise<SerialPortInfo[]>;
  advertisers(): Promise<Advertiser[]>;
  /** Without this no port is opened, and a dongle is listed in place of its robots. */
  readonly openDongle?: (path: string) => Promise<Link>;
}

export async function listDevices(sources: ListingSources): Promise<Listing> {
  const notes: string[] = [];
  const orNote = <Item>(subject: string, items: Promise<Item[]>): Promise<Item[]> =>
    items.catch((error: unknown) => {
      notes.push(`${subject}: ${messageOf(error)}`);
      return [];
    });
  const expand = async (port: SerialPortInfo): Promise<ListedDevice[]> => {
    const listed = describePort(port);
    if (!sources.openDongle || !isDongle(port)) return [listed];
    const nodes = await orNote(port.path, callNodes(sources.openDongle(port.path), sources.clock));
    if (nodes.length === 0) return [{ ...listed, description: 'Thymio wireless dongle; no robot answers' }];
    return nodes.map((node) => ({
      ...listed,
      device: `${listed.device}?node=${node}`,
      description: 'Wireless Thymio II',
      node,
    }));
  };

  const [ports, advertisers] = await Promise.all([
    orNote('Serial ports are not listed', sources.serialPorts()),
    orNote('Bluetooth LE is not listed', sources.advertisers()),
  ]);
  const serial = await Promise.all(ports.filter(({ path }) => !BUILT_IN_PORT.test(path)).map(expand));
  const ble = advertisers.map(describeAdvertiser).sort((a, b) => a.device.localeCompare(b.device));
  const devices = [...serial.flat(), ...ble].sort(
    (a, b) => Number(a.type === null) - Number(b.type === null),
  );
  return { devices, notes };
}

function isDongle({ usb }: SerialPortInfo): boolean {
  return usb !== undefined && profileByUsbId(usb)?.name === DONGLE;
}

async function callNodes(opening: Promise<Link>, clock: Clock): Promise<number[]> {
  const bus = new AsebaBus(await opening, clock);
  return bus.discover(ROLL_CALL).finally(() => bus.close());
}

function describePort(port: SerialPortInfo): ListedDevice {
  const { path, stablePath, usb } = port;
  const type = isBluetoothSerial(path) ? 'epuck' : ((usb && profileByUsbId(usb)?.robot) ?? null);
  return {
    device: stablePath,
    link: 'serial',
    type,
    description: portDescription(port, type),
    path,
    usb: usb && `${usb.vendor}:${usb.product}`,
  };
}

function portDescription(port: SerialPortInfo, type: DeviceType | null): string {
  if (isDongle(port)) return 'Thymio wireless dongle; --nodes lists its robots';
  if (type === 'thymio2') return 'Thymio II on USB';
  if (type === 'epuck')
    return port.usb ? 'e-puck2 on USB (selector 8)' : 'Bluetooth serial port, as of an e-puck (selector 3)';
  return port.usb && isEpuckProgrammer(port.usb)
    ? 'e-puck2 programmer, not for robobridge'
    : 'unknown serial port';
}

function describeAdvertiser({ address, name, services, signal }: Advertiser): ListedDevice {
  const listed = { device: `ble:${address}`, link: 'ble' as const, name, services, signal };
  if (name === MAKERS_BLE_NAME)
    return { ...listed, type: 'epuck', description: "e-puck2 with the makers' BLE firmware" };
  const profiles = profilesByService(services).map((profile) => profile.name);
  return profiles.length === 0
    ? { ...listed, type: null, description: 'unknown BLE device' }
    : { ...listed, type: 'epuck', description: `may be an e-puck (profile ${profiles.join(' or ')})` };
}
