import type { UsbId } from '../../links/serial-ports.js';
import { loadProfile, type Profile, shippedProfileNames } from './profile.js';

const MOBSYA = '0617';
/** Its two ports come up beside the robot's own. */
const EPUCK2_PROGRAMMER: UsbId = { vendor: '1d50', product: '6018' };

let shipped: Profile[] | undefined;

export function shippedProfiles(): Profile[] {
  return (shipped ??= shippedProfileNames().map(loadProfile));
}

function sameId(a: UsbId, b: UsbId): boolean {
  return a.vendor === b.vendor && a.product === b.product;
}

/** All that the Thymio's makers sell counts as a Thymio, so that none of it is ever sent an e-puck's bytes. */
export function profileByUsbId(id: UsbId): Profile | undefined {
  const listed = shippedProfiles().find(({ usb }) => usb?.some((known) => sameId(known, id)));
  return listed ?? (id.vendor === MOBSYA ? loadProfile('thymio2') : undefined);
}

export function isEpuckProgrammer(id: UsbId): boolean {
  return sameId(id, EPUCK2_PROGRAMMER);
}

/** No Thymio has Bluetooth. */
export function isBluetoothSerial(path: string): boolean {
  return /^\/dev\/rfcomm\d+$/.test(path);
}

/** There are two for the service abf0. */
export function profilesByService(services: readonly string[]): Profile[] {
  return shippedProfiles().filter(({ ble }) => ble && services.includes(ble.service));
}
