import type { Link } from '../../links/link.js';
import type { UsbId } from '../../links/serial-ports.js';
import type { Clock } from '../../support/clock.js';
import { Failure, InputError } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import type { Address, DeviceSpec } from './address.js';
import type { DeviceType } from './device.js';
import { probe } from './probe.js';
import type { Profile } from './profile.js';
import { isEpuckProgrammer, profileByUsbId } from './recognition.js';

const NAMES: Record<DeviceType, string> = { thymio2: 'a Thymio', epuck: 'an e-puck' };
/** Each has one kind of link, and neither would take a probe for text. */
const RADIO_FIRMWARES: Partial<Record<Profile['protocol'], Address['kind']>> = {
  'epuck2-wifi': 'tcp',
  'epuck2-ble': 'ble',
};

/**
 * The type that the robot's name, the address and the settings call for, if any does. Where they contradict
 * each other no attempt can succeed, and this throws an `InputError`.
 */
export function wantedType(
  { address, profile, node }: DeviceSpec,
  expected: DeviceType | undefined,
): DeviceType | undefined {
  if (profile) checkProfile(profile, address.kind, expected);
  const wanted = expected ?? profile?.robot;
  if (address.kind === 'ble' && wanted === 'thymio2') {
    throw new InputError('no Thymio has Bluetooth. Give this device to an e-puck.');
  }
  if (node !== undefined && (address.kind === 'ble' || wanted === 'epuck')) {
    throw new InputError('an e-puck has no node id. Leave ?node= out.');
  }
  return node === undefined ? wanted : 'thymio2';
}

function checkProfile(profile: Profile, kind: Address['kind'], expected: DeviceType | undefined): void {
  const refuse = (reason: string): never => {
    throw new InputError(`the profile ${quote(profile.name)} ${reason}`);
  };
  if (expected && profile.robot !== expected) {
    refuse(`is for ${NAMES[profile.robot]}, but the robot is ${NAMES[expected]}. Change ?profile=.`);
  }
  const onlyKind = RADIO_FIRMWARES[profile.protocol];
  if (onlyKind && kind !== onlyKind && kind !== 'emulated') {
    refuse(`is for a ${onlyKind}: address. Here, leave ?profile= out.`);
  }
  if (kind === 'ble' && !profile.ble) {
    refuse('names no BLE service. Leave ?profile= out, or extend epuck2-ble, esp-spp, hm10 or nordic-uart.');
  }
}

export function checkType(found: DeviceType, wanted: DeviceType | undefined): void {
  if (wanted === undefined || found === wanted) return;
  throw new Failure(
    `this is ${NAMES[found]}, not ${NAMES[wanted]}. Give it to a robot of the type ${found}, or find the right device with "robobridge devices".`,
  );
}

/** What is known before a port is opened. Undefined where only a probe can tell. */
export function typeByPort(
  profile: Profile | undefined,
  usb: UsbId | undefined,
  overBluetooth: boolean,
): DeviceType | undefined {
  if (usb && isEpuckProgrammer(usb)) {
    throw new Failure(
      'this is a port of an e-puck2\'s programmer. Take the robot\'s own port, which "robobridge devices" shows, with the selector at 8.',
    );
  }
  if (overBluetooth || (profile && RADIO_FIRMWARES[profile.protocol])) return 'epuck';
  return usb && profileByUsbId(usb)?.robot;
}

/** Probes. Silence may be an e-puck that is out of step, but its bytes are not risked where a Thymio should be. */
export async function identify(
  link: Link,
  clock: Clock,
  wanted: DeviceType | undefined,
): Promise<DeviceType> {
  const found = await probe(link, clock);
  if (!found && wanted === 'thymio2') {
    throw new Failure(
      'no Thymio answers. Switch it on, and check that this is its port with "robobridge devices".',
    );
  }
  return found ?? 'epuck';
}
