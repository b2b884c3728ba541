import assert from 'node:assert';
import { createHash } from 'node:crypto';
import type { Bridge } from '../bridge/bridge.js';
import { Fleet, foreseenType } from '../bridge/fleet.js';
import type { Link } from '../links/link.js';
import type { DeviceSpec } from '../robots/devices/address.js';
import { Connector, type ConnectorOptions } from '../robots/devices/connector.js';
import { EmulatedLinks, type Emulation } from '../robots/emulation/emulated-links.js';
import type { EmulatedRobot } from '../robots/emulation/emulator.js';

/** What stands in for the system's ports and adapter, and for the built-in emulators. */
export type Links = Partial<Omit<ConnectorOptions, 'clock'>>;

/** A session's real and emulated robots, with the links that reach them. */
export class Devices {
  readonly fleet: Fleet;
  readonly #bridge: Bridge;
  readonly #connector: Connector;
  readonly #emulated: EmulatedLinks;
  /** The robot for which each emulator draws its noise. */
  readonly #noiseNames = new Map<DeviceSpec, string>();

  constructor(bridge: Bridge, specs: readonly DeviceSpec[], links: Links = {}) {
    const { clock } = bridge.options;
    this.#bridge = bridge;
    this.#emulated = new EmulatedLinks(clock);
    this.#connector = new Connector({ clock, openEmulated: (spec) => this.#openEmulated(spec), ...links });
    this.fleet = new Fleet(bridge, specs, (spec, type) => this.#connector.connect(spec, type));
    this.fleet.on('bound', ({ name }) => this.alignEmulator(name));
  }

  /** Resolves when every device has been tried once. */
  start(): Promise<void> {
    return this.fleet.start();
  }

  /** The emulator behind a robot on `--device emulated`, whose `chassis.pose` is where it truly is. */
  emulatorOf(robotName: string): EmulatedRobot | undefined {
    return this.emulationOf(robotName)?.robot;
  }

  /** The same, with the cable to it. */
  emulationOf(robotName: string): Emulation | undefined {
    const spec = this.#bridge.robot(robotName).physical?.device.spec;
    return spec && this.#emulated.get(spec);
  }

  /** Puts an emulated robot where its twin is, as a person would a real one. Does nothing to any other. */
  alignEmulator(robotName: string): void {
    const emulator = this.emulatorOf(robotName);
    const { x, y, angle } = this.#bridge.robot(robotName).body;
    if (emulator) emulator.chassis.pose = { x, y, angle };
  }

  /** Stops every robot and lets go of it. */
  async close(): Promise<void> {
    await this.fleet.close();
    for (const { spec } of this.fleet.devices) this.#emulated.remove(spec);
    await this.#connector.close();
  }

  async #openEmulated(spec: DeviceSpec): Promise<Link> {
    const isNew = !this.#emulated.get(spec);
    const type = foreseenType(spec, this.#bridge.world) ?? assert.fail('an emulated device has a type');
    const link = await this.#emulated.open(spec, type, this.#seedFor(spec, type));
    if (isNew && spec.robot !== undefined) this.alignEmulator(spec.robot);
    return link;
  }

  /** A device without a robot's name draws for the robot that it is about to get. */
  #seedFor(spec: DeviceSpec, type: string): number {
    const taken = new Set(this.#noiseNames.values());
    const nextFree = this.#bridge.robots.find(
      ({ name, model, physical }) => model.type === type && !physical && !taken.has(name),
    );
    const name = this.#noiseNames.get(spec) ?? spec.robot ?? nextFree?.name ?? spec.label;
    this.#noiseNames.set(spec, name);
    return createHash('sha1').update(`${this.#bridge.seed} emulator ${name}`).digest().readUInt32LE();
  }
}
