import { EventEmitter } from 'node:events';
import type { DeviceSpec } from '../devices/address.js';
import { type Connect, Device, type DeviceType } from '../devices/device.js';
import { suggestedType, wantedType } from '../devices/identification.js';
import { deviceTypes, kindOf, physicalKinds } from '../devices/registry.js';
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
    const { type } =
      world.robots.find(({ name }) => name === spec.robot) ??
      refuse(`is for ${robot}, which is not in the world.${didYouMean(spec.robot, names)}`);
    if (!kindOf(type).hardware) {
      const nouns = physicalKinds().map(({ noun }) => noun);
      refuse(`is for ${robot}, but ${kindOf(type).noun} can only be virtual. Name ${nouns.join(' or ')}.`);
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

/** A session's devices, and which robot each one is. */
export class Fleet extends EventEmitter<{ bound: [robot: BridgeRobot]; unbound: [robot: BridgeRobot] }> {
  devices: readonly Device[] = [];
  readonly #bridge: Bridge;
  readonly #connect: Connect;

  constructor(bridge: Bridge, specs: readonly DeviceSpec[], connect: Connect) {
    super();
    this.#bridge = bridge;
    this.#connect = connect;
    this.add(specs);
    bridge.on('tick', () => this.devices.forEach((device) => device.tick()));
  }

  /** A device that names its robot has it from now on. The others wait until they are started and identified. */
  add(specs: readonly DeviceSpec[]): Device[] {
    const bridge = this.#bridge;
    checkDevices([...this.devices.map(({ spec }) => spec), ...specs], bridge.world);
    this.checkRobotsAreFree(specs, this.devices);
    if (specs.length > 0) bridge.requireGrip();
    return specs.map((spec) => {
      const device = new Device(spec, { ...bridge.options, connect: this.#connect });
      device.type = foreseenType(spec, bridge.world);
      this.devices = [...this.devices, device];
      if (spec.robot !== undefined) this.#bind(device, bridge.robot(spec.robot));
      return device;
    });
  }

  /** Refuses a new device for a robot that one of those that stay has, though it may not name it. */
  checkRobotsAreFree(specs: readonly DeviceSpec[], staying: readonly Device[]): void {
    for (const { label, robot } of specs) {
      const holder = staying.find((device) => robot !== undefined && this.#robotOf(device)?.name === robot);
      if (!holder) continue;
      throw new InputError(
        `The device ${quote(label)} is for ${quote(robot)}, which is the robot on ${holder.spec.label} now. ` +
          'Name another robot for either device.',
      );
    }
  }

  /** Resolves when each has been tried once. */
  async start(devices = this.devices): Promise<void> {
    const attempts = devices.map((device) => ({ device, attempt: device.start() }));
    // A quick device must not take the robot of a slower one that was given before it.
    for (const { device, attempt } of attempts.filter(({ device }) => device.spec.robot === undefined)) {
      await attempt;
      if (device.driver) this.#bindToFirstFree(device);
      else device.once('online', () => this.#bindToFirstFree(device));
    }
    await Promise.all(attempts.map(({ attempt }) => attempt));
  }

  /** Stops the device and lets go of it. Its robot is then virtual. */
  async remove(device: Device): Promise<void> {
    const { log } = this.#bridge.options;
    const robot = this.#robotOf(device);
    if (robot?.physical?.mayBeMoving)
      log.warn(`${robot.name} is out of reach and may still be moving. Pick it up.`);
    robot?.release('its device was removed');
    await device.removeAllListeners().close();
    this.devices = this.devices.filter((other) => other !== device);
    log.info(`${device.spec.label}: removed.${robot ? ` ${robot.name} is virtual now.` : ''}`);
    if (!robot) return;
    robot.unbind();
    this.emit('unbound', robot);
  }

  async close(): Promise<void> {
    await Promise.all(this.devices.map((device) => device.close()));
  }

  #robotOf(device: Device): BridgeRobot | undefined {
    return this.#bridge.robots.find(({ physical }) => physical?.device === device);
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
    if (device.driver) warnOfDoubts();
    device.on('online', warnOfDoubts);
    device.on('offline', () => {
      if (physical.mayBeMoving)
        log.warn(`${robot.name} cannot stop by itself and may still be moving. Pick it up.`);
    });
  }
}
