import type { Bridge } from '../bridge/bridge.js';
import { Fleet, foreseenType } from '../bridge/fleet.js';
import type { DeviceSpec } from '../robots/devices/address.js';
import { Connector, type ConnectorOptions } from '../robots/devices/connector.js';
import { emulatedLinks } from '../robots/emulation/emulated-links.js';

/** What stands in for the system's ports and adapter, and for the built-in emulators. */
export type Links = Partial<Omit<ConnectorOptions, 'clock'>>;

/** A session's real and emulated robots, with the links that reach them. */
export class Devices {
  readonly fleet: Fleet;
  readonly #connector: Connector;

  constructor(bridge: Bridge, specs: readonly DeviceSpec[], links: Links = {}) {
    const { clock, seed } = bridge.options;
    const openEmulated = emulatedLinks(clock, seed, (spec) => foreseenType(spec, bridge.world));
    this.#connector = new Connector({ clock, openEmulated, ...links });
    this.fleet = new Fleet(bridge, specs, (spec, type) => this.#connector.connect(spec, type));
  }

  /** Resolves when every device has been tried once. */
  start(): Promise<void> {
    return this.fleet.start();
  }

  /** Stops every robot and lets go of it. */
  async close(): Promise<void> {
    await this.fleet.close();
    await this.#connector.close();
  }
}
