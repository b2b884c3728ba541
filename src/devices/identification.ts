import { Failure, InputError, messageOf } from '../support/errors.js';
import { didYouMean, quote } from '../support/text.js';
import type { World } from '../world/world.js';
import { deviceTypes, type Hardware, HARDWARE, hardwareOf, type Protocol } from './hardware.js';
import type { Address, DeviceSpec } from './address.js';
import type { DeviceType } from './device.js';
import { type Profile, shippedProfiles } from './profile.js';

export function withoutArticle({ model: { noun } }: Hardware): string {
  return noun.replace(/^an? /, '');
}

function firstTypeWith(feature: 'hasNodeIds' | 'hasBluetooth'): DeviceType | undefined {
  return HARDWARE.find((hardware) => hardware[feature])?.model.type;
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
  const kind = hardwareOf(wanted);
  const { hasBluetooth, hasNodeIds } = kind;
  if (address.kind === 'ble' && !hasBluetooth) {
    const others = HARDWARE.flatMap((other) => (other.hasBluetooth ? other.model.noun : []));
    const cure = node === undefined ? `Give this device to ${others.join(' or ')}.` : 'Leave ?node= out.';
    throw new InputError(`no ${withoutArticle(kind)} has Bluetooth. ${cure}`);
  }
  if (node !== undefined && !hasNodeIds)
    throw new InputError(`${kind.model.noun} has no node id. Leave ?node= out.`);
  return wanted;
}

function checkProfile(profile: Profile, link: Address['kind'], expected: DeviceType | undefined): void {
  const refuse = (reason: string): never => {
    throw new InputError(`the profile ${quote(profile.name)} ${reason}`);
  };
  const { noun } = hardwareOf(profile.robot).model;
  if (expected && profile.robot !== expected)
    refuse(`is for ${noun}, but the robot is ${hardwareOf(expected).model.noun}. Change ?profile=.`);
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
    `this is ${hardwareOf(found).model.noun}, not ${hardwareOf(wanted).model.noun}. Give it to a robot of the type ${found}, or find the right device with "robobridge devices".`,
  );
}

/** The type that a device must have, as far as that shows before it is connected. */
export function foreseenType(spec: DeviceSpec, world: World): DeviceType | undefined {
  const named = world.robots.find(({ name }) => name === spec.robot)?.type;
  return named === undefined ? suggestedType(spec) : deviceTypes().find((type) => type === named);
}

/** Refuses devices that cannot all get a robot of this world. */
export function checkDevices(specs: readonly DeviceSpec[], world: World): void {
  const names = world.robots.map(({ name }) => name);
  specs.forEach((spec, index) => {
    const refuse = (reason: string): never => {
      throw new InputError(`The device ${quote(spec.label)} ${reason}`);
    };
    const earlier = specs.slice(0, index);
    if (spec.address.kind !== 'emulated' && earlier.some((other) => isSameRobot(spec, other))) {
      refuse('is given twice. Remove one, or tell robots behind a dongle apart with ?node=ID.');
    }
    try {
      wantedType(spec, foreseenType(spec, world));
    } catch (error) {
      refuse(`cannot work: ${messageOf(error)}`);
    }
    if (spec.robot === undefined) return;
    const robot = quote(spec.robot);
    const { type, model } =
      world.robots.find(({ name }) => name === spec.robot) ??
      refuse(`is for ${robot}, which is not in the world.${didYouMean(spec.robot, names)}`);
    if (!deviceTypes().includes(type)) {
      const nouns = HARDWARE.map((hardware) => hardware.model.noun);
      refuse(`is for ${robot}, but ${model.noun} can only be virtual. Name ${nouns.join(' or ')}.`);
    }
    if (earlier.some((other) => other.robot === spec.robot))
      refuse(`is for ${robot}, which has a device already.`);
  });

  for (const types of [...deviceTypes().map((type) => [type]), [...deviceTypes(), undefined]]) {
    const devices = specs.filter((spec) => types.includes(foreseenType(spec, world))).length;
    const robots = world.robots.filter(({ type }) => types.includes(type)).length;
    if (devices <= robots) continue;
    const counts = `${devices} against ${robots} of the type ${types.filter(Boolean).join(' or ')}`;
    throw new InputError(
      `There are more devices than robots: ${counts}. Add a robot to the world, or remove a --device.`,
    );
  }
}

function isSameRobot(a: DeviceSpec, b: DeviceSpec): boolean {
  const sameNode = a.node === b.node || a.node === undefined || b.node === undefined;
  return sameNode && JSON.stringify(a.address) === JSON.stringify(b.address);
}
