import type { Link } from '../links/link.js';
import type { UsbId } from '../links/serial-ports.js';
import type { Clock } from '../support/clock.js';
import { Failure } from '../support/errors.js';
import { quote } from '../support/text.js';
import type { DeviceSpec } from './address.js';
import type { DeviceType } from './device.js';
import { probe } from './probe.js';
import { isEpuckProgrammer, profileByUsbId } from './recognition.js';

const NAMES: Record<DeviceType, string> = { thymio2: 'a Thymio', epuck: 'an e-puck' };

/** The type that the robot's name and the device's settings call for, if they do. */
export function wantedType(
  { profile, node }: DeviceSpec,
  expected: DeviceType | undefined,
): DeviceType | undefined {
  if (profile && expected && profile.robot !== expected) {
    throw new Failure(
      `the profile ${quote(profile.name)} is for ${NAMES[profile.robot]}, but the robot is ${NAMES[expected]}. Change ?profile=.`,
    );
  }
  const wanted = expected ?? profile?.robot;
  if (node === undefined) return wanted;
  if (wanted === 'epuck') throw new Failure('an e-puck has no node id. Leave ?node= out.');
  return 'thymio2';
}

export function checkType(found: DeviceType, wanted: DeviceType | undefined): void {
  if (wanted === undefined || found === wanted) return;
  throw new Failure(
    `this is ${NAMES[found]}, not ${NAMES[wanted]}. Give it to a robot of the type ${found}, or find the right device with "robobridge devices".`,
  );
}

/** What is known before a port is opened. Undefined where only a probe can tell. */
export function typeByPort(
  { address, profile }: DeviceSpec,
  usb: UsbId | undefined,
  overBluetooth: boolean,
): DeviceType | undefined {
  if (usb && isEpuckProgrammer(usb)) {
    throw new Failure(
      'this is a port of an e-puck2\'s programmer. Take the robot\'s own port, which "robobridge devices" shows, with the selector at 8.',
    );
  }
  if (profile?.protocol !== 'epuck2-wifi' && profile?.protocol !== 'epuck2-ble') {
    return overBluetooth ? 'epuck' : usb && profileByUsbId(usb)?.robot;
  }
  // These two firmwares would not take a probe for text.
  const kind = profile.protocol === 'epuck2-wifi' ? 'tcp' : 'ble';
  if (address.kind === kind || address.kind === 'emulated') return 'epuck';
  throw new Failure(
    `the profile ${quote(profile.name)} is for a ${kind}: address. Here, leave ?profile= out.`,
  );
}

/** Probes. Silence may be an e-puck that is out of step, but its bytes are not risked where a Thymio should be. */
export async function identify(
  link: Link,
  clock: Clock,
  wanted: DeviceType | undefined,
): Promise<DeviceType> {
  const found = await probe(link, clock);
  if (found) checkType(found, wanted);
  else if (wanted === 'thymio2') {
    throw new Failure(
      'no Thymio answers. Switch it on, and check that this is its port with "robobridge devices".',
    );
  }
  return found ?? 'epuck';
}
