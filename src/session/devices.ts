import assert from 'node:assert';
import { isDeepStrictEqual } from 'node:util';
import type { Bridge } from '../bridge/bridge.js';
import { Fleet, foreseenType } from '../bridge/fleet.js';
import type { DeviceSpec } from '../devices/address.js';
import { Connector, type ConnectorOptions } from '../devices/connector.js';
import type { Device } from '../devices/device.js';
import { EmulatedLinks, type Emulation } from '../devices/emulation/emulated-links.js';
import type { EmulatedRobot } from '../devices/emulation/emulator.js';
import { Refusal } from '../support/errors.js';
import { keyOf } from '../support/random.js';
import { Turns } from '../support/turns.js';

/** What stands in for the system's ports and adapter, and for the built-in emulators. */
export type Links = Partial<Omit<ConnectorOptions, 'clock' | 'log'>>;

export const isEmulated = ({ address }: DeviceSpec): boolean => address.kind === 'emulated';

/** A session's real and emulated robots, with the links that reach them. */
export class Devices {
  readonly fleet: Fleet;
  readonly #bridge: Bridge;
  readonly #connector: Connector;
  readonly #emulated: EmulatedLinks;
  /** The robot for which each emulator draws its noise. */
  readonly #noiseNames = new Map<DeviceSpec, string>();
  readonly #changes = new Turns();
  #closed = false;

  constructor(bridge: Bridge, specs: readonly DeviceSpec[], links: Links = {}) {
    const { clock, log } = bridge.options;
    this.#bridge = bridge;
    this.#emulated = new EmulatedLinks(clock);
    this.#connector = new Connector({
      clock,
      log,
      openEmulated: async (spec) => (await this.#emulate(spec)).cable.open(),
      ...links,
    });
    this.fleet = new Fleet(bridge, specs, (...attempt) => this.#connector.connect(...attempt));
    this.fleet.on('bound', ({ name }) => this.alignEmulator(name));
  }

  /** Resolves when every device has been tried once. */
  start(): Promise<void> {
    return this.fleet.start();
  }

  /**
   * Stops and lets go of each device that is not among these, or whose settings differ, and gives those.
   * Their robots go on as virtual ones. It refuses first if `addMissing` could not give a device its robot.
   */
  removeAllBut(specs: readonly DeviceSpec[]): Promise<DeviceSpec[]> {
    return this.#changes.take(async () => {
      const { staying, leaving, missing } = this.#compare(specs);
      this.fleet.checkRobotsAreFree(missing, staying);
      await Promise.all(leaving.map((device) => this.fleet.remove(device).then(() => this.#forget(device))));
      return leaving.map(({ spec }) => spec);
    });
  }

  /** Adds those of these devices that are not there yet, and gives them once each has been tried. */
  addMissing(specs: readonly DeviceSpec[]): Promise<DeviceSpec[]> {
    return this.#changes.take(async () => {
      const { missing } = this.#compare(specs);
      await this.fleet.start(this.fleet.add(missing));
      return missing;
    });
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
    this.#closed = true;
    await this.fleet.close();
    for (const { spec } of this.fleet.devices) this.#emulated.remove(spec);
    await this.#connector.close();
  }

  #compare(specs: readonly DeviceSpec[]): { staying: Device[]; leaving: Device[]; missing: DeviceSpec[] } {
    if (this.#closed) throw new Refusal('robobridge is shutting down.', 'conflict');
    const missing = [...specs];
    const staying = this.fleet.devices.filter(({ spec, isClosed }) => {
      const index = missing.findIndex((other) => isDeepStrictEqual(other, spec));
      // One that was left out for want of a robot gets another try.
      return index >= 0 && !isClosed && missing.splice(index, 1).length > 0;
    });
    return { staying, missing, leaving: this.fleet.devices.filter((device) => !staying.includes(device)) };
  }

  async #forget({ spec }: Device): Promise<void> {
    this.#emulated.remove(spec);
    this.#noiseNames.delete(spec);
    await this.#connector.forget(spec);
  }

  async #emulate(spec: DeviceSpec): Promise<Emulation> {
    const known = this.#emulated.get(spec);
    if (known) return known;
    const type = foreseenType(spec, this.#bridge.world) ?? assert.fail('an emulated device has a type');
    const made = await this.#emulated.make(spec, type, this.#seedFor(spec, type));
    if (spec.robot !== undefined) this.alignEmulator(spec.robot);
    return made;
  }

  /** A device without a robot's name draws for the robot that it is about to get. */
  #seedFor(spec: DeviceSpec, type: string): number {
    const taken = new Set(this.#noiseNames.values());
    const nextFree = this.#bridge.robots.find(
      ({ name, model, physical }) => model.type === type && !physical && !taken.has(name),
    );
    const name = spec.robot ?? nextFree?.name ?? spec.label;
    this.#noiseNames.set(spec, name);
    return keyOf(`emulator ${this.#bridge.seed} ${name}`);
  }
}
