import { EventEmitter } from 'node:events';
import type { DeviceSpec } from '../robots/devices/address.js';
import { type Connect, Device, type DeviceType } from '../robots/devices/device.js';
import { wantedType } from '../robots/devices/identification.js';
import { toDegrees } from '../geometry/pose.js';
import { InputError, messageOf } from '../support/errors.js';
import { round } from '../support/numbers.js';
import { didYouMean, quote } from '../support/text.js';
import type { World } from '../world/world.js';
import type { Bridge } from './bridge.js';
import type { BridgeRobot } from './robot.js';

/** The type that a device must have, as far as that shows before it is connected. */
export function foreseenType(spec: DeviceSpec, world: World): DeviceType | undefined {
  const named = world.robots.find(({ name }) => name === spec.robot)?.type;
  if (named) return named === 'marxbot' ? undefined : (named as DeviceType);
  const byAddress = { emulated: 'thymio2', ble: 'epuck', serial: undefined, tcp: undefined } as const;
  return spec.profile?.robot ?? (spec.node === undefined ? byAddress[spec.address.kind] : 'thymio2');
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
    const type = foreseenType(spec, world);
    if (!names.includes(spec.robot))
      refuse(`is for ${robot}, which is not in the world.${didYouMean(spec.robot, names)}`);
    if (!type) refuse(`is for ${robot}, but a marXbot can only be virtual. Name a Thymio or an e-puck.`);
    if (earlier.some((other) => other.robot === spec.robot))
      refuse(`is for ${robot}, which has a device already.`);
  });

  for (const types of [['thymio2'], ['epuck'], ['thymio2', 'epuck', undefined]]) {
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

/** The daemon's devices, and which robot each one is. */
export class Fleet extends EventEmitter<{ bound: [robot: BridgeRobot] }> {
  readonly devices: readonly Device[];
  readonly #bridge: Bridge;

  /** A device that names its robot has it from now on. The others wait until they are identified. */
  constructor(bridge: Bridge, specs: readonly DeviceSpec[], connect: Connect) {
    super();
    checkDevices(specs, bridge.world);
    this.#bridge = bridge;
    this.devices = specs.map((spec) => {
      const device = new Device(spec, { ...bridge.options, connect });
      device.type = foreseenType(spec, bridge.world);
      if (spec.robot !== undefined) this.#bind(device, bridge.robot(spec.robot));
      return device;
    });
    bridge.on('tick', () => this.devices.forEach((device) => device.tick()));
  }

  /** Resolves when every device has been tried once. */
  async start(): Promise<void> {
    const attempts = this.devices.map((device) => ({ device, attempt: device.start() }));
    // A quick device must not take the robot of a slower one that was given before it.
    for (const { device, attempt } of attempts.filter(({ device }) => device.spec.robot === undefined)) {
      await attempt;
      if (device.driver) this.#bindToFirstFree(device);
      else device.once('online', () => this.#bindToFirstFree(device));
    }
    await Promise.all(attempts.map(({ attempt }) => attempt));
  }

  async close(): Promise<void> {
    await Promise.all(this.devices.map((device) => device.close()));
  }

  #bindToFirstFree(device: Device): void {
    const robot = this.#bridge.robots.find(({ model, physical }) => model.type === device.type && !physical);
    if (robot) return this.#bind(device, robot);
    this.#bridge.options.log.error(
      `${device.spec.label}: there are more devices than robots of the type ${device.type}, so this one is left out. ` +
        'Add a robot to the world, or remove this --device.',
    );
    void device.close();
  }

  #bind(device: Device, robot: BridgeRobot): void {
    const { log } = this.#bridge.options;
    const physical = this.#bridge.bind(robot, device);
    this.emit('bound', robot);
    const { x, y, angle } = robot.body;
    const place = `x = ${round(x, 1)} cm, y = ${round(y, 1)} cm, facing ${round(toDegrees(angle), 1)}° (anticlockwise from +x)`;
    const assumption =
      physical.poseFrom === 'last run'
        ? `where the last run left it, at ${place}. If it is back on its start mark, run "robobridge place".`
        : `on its start mark. Place the middle of its axle at ${place}.`;
    const where = physical.camera ? 'drives once the camera has seen it.' : `is assumed to be ${assumption}`;
    log.info(`${robot.name} is the robot on ${device.spec.label}, and ${where}`);

    const warnOfDoubts = (): void => {
      if (device.driver?.hasOdometry === false) {
        log.warn(
          `${robot.name}: this link has no wheel counters, so the twin follows the speeds that are sent.`,
        );
      }
      if (physical.twin.poseUncertain) {
        log.warn(
          `${robot.name} may have moved unseen. Put it where its twin is, or set its pose in the viewer.`,
        );
      }
    };
    warnOfDoubts();
    device.on('online', warnOfDoubts);
    device.on('offline', () => {
      if (physical.mayBeMoving)
        log.warn(`${robot.name} cannot stop by itself and may still be moving. Pick it up.`);
    });
  }
}
