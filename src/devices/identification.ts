import { Failure, InputError } from '../support/errors.js';
import { quote } from '../support/text.js';
import type { Protocol, RobotKind } from './kind.js';
import { deviceTypes, hardwareOf, kindOf, physicalKinds } from './registry.js';
import type { Address, DeviceSpec } from './address.js';
import type { DeviceType } from './device.js';
import type { Profile } from './profile.js';
import { shippedProfiles } from './recognition.js';

export function withoutArticle({ noun }: RobotKind): string {
  return noun.replace(/^an? /, '');
}

function firstTypeWith(feature: 'hasNodeIds' | 'hasBluetooth'): DeviceType | undefined {
  return physicalKinds().find(({ hardware }) => hardware[feature])?.model.type;
}

export function protocolOf({ robot, protocol }: Profile): Protocol | undefined {
  return hardwareOf(robot).protocols[protocol];
}

/** The type that a device's address and settings point to, if they do. */
export function suggestedType({ address, profile, node }: DeviceSpec): DeviceType | undefined {
  if (profile) return profile.robot;
  if (node !== undefined) return firstTypeWith('hasNodeIds');
  if (address.kind === 'ble') return firstTypeWith('hasBluetooth');
  return address.kind === 'emulated' ? deviceTypes()[0] : undefined;
}

/**
 * The type that the robot's name, the address and the settings call for, if any does. Where they contradict
 * each other no attempt can succeed, and this throws an `InputError`.
 */
export function wantedType(spec: DeviceSpec, expected: DeviceType | undefined): DeviceType | undefined {
  const { address, profile, node } = spec;
  if (profile) checkProfile(profile, address.kind, expected);
  // An emulator that stands in for a port is probed like one.
  const isOpenQuestion = address.kind === 'emulated' && !profile && node === undefined;
  const wanted = expected ?? (isOpenQuestion ? undefined : suggestedType(spec));
  if (wanted === undefined) return undefined;
  const [kind, { hasBluetooth, hasNodeIds }] = [kindOf(wanted), hardwareOf(wanted)];
  if (address.kind === 'ble' && !hasBluetooth) {
    const others = physicalKinds().flatMap(({ noun, hardware }) => (hardware.hasBluetooth ? noun : []));
    const cure = node === undefined ? `Give this device to ${others.join(' or ')}.` : 'Leave ?node= out.';
    throw new InputError(`no ${withoutArticle(kind)} has Bluetooth. ${cure}`);
  }
  if (node !== undefined && !hasNodeIds)
    throw new InputError(`${kind.noun} has no node id. Leave ?node= out.`);
  return wanted;
}

function checkProfile(profile: Profile, link: Address['kind'], expected: DeviceType | undefined): void {
  const refuse = (reason: string): never => {
    throw new InputError(`the profile ${quote(profile.name)} ${reason}`);
  };
  const { noun } = kindOf(profile.robot);
  if (expected && profile.robot !== expected)
    refuse(`is for ${noun}, but the robot is ${kindOf(expected).noun}. Change ?profile=.`);
  const known = Object.keys(hardwareOf(profile.robot).protocols).join(' or ');
  const { onlyOver } =
    protocolOf(profile) ??
    refuse(`has the protocol ${profile.protocol}, but ${noun} speaks ${known}. Change it.`);
  if (onlyOver && link !== onlyOver && link !== 'emulated')
    refuse(`is for a ${onlyOver}: address. Here, leave ?profile= out.`);
  if (link === 'ble' && !profile.ble) {
    const names = shippedProfiles().flatMap(({ name, ble }) => (ble ? name : []));
    refuse(`names no BLE service. Leave ?profile= out, or extend one of ${names.join(', ')}.`);
  }
}

export function checkType(found: DeviceType, wanted: DeviceType | undefined): void {
  if (wanted === undefined || found === wanted) return;
  throw new Failure(
    `this is ${kindOf(found).noun}, not ${kindOf(wanted).noun}. Give it to a robot of the type ${found}, or find the right device with "robobridge devices".`,
  );
}
