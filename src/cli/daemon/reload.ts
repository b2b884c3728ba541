import { InputError } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import { loadWorld } from '../../world/load.js';
import type { World } from '../../world/world.js';
import type { Settings } from '../options/options.js';
import { linesOf } from '../output.js';
import { type Flags, readSettings } from '../settings.js';
import type { DaemonContext } from './service.js';

export function readWorld(settings: Settings, log: Log): World {
  if (settings.world === undefined) {
    throw new InputError('No world is given. Try "robobridge --world sumo.json", or see robobridge --help.');
  }
  const { world, warnings } = loadWorld(settings.world);
  warnings.forEach(log.warn);
  return world;
}

/** Reads the configuration and its world again. A world that cannot be used leaves the running one as it was. */
export function reload({ config, bridge, log }: DaemonContext, flags: Flags): void {
  try {
    const settings = readSettings(flags);
    bridge.load(readWorld(settings, log));
    log.info(`Reloaded ${settings.world}. Every robot has stopped and waits for a new command.`);
    const changed = Object.entries(settings).filter(
      ([name, value]) => name !== 'world' && String(value) !== String(config[name as keyof Settings]),
    );
    if (changed.length > 0)
      log.warn(`Changes to ${changed.map(([name]) => name).join(', ')} need a restart.`);
  } catch (error) {
    ['The reload failed, and the running world stays as it was:', ...linesOf(error)].forEach(log.error);
  }
}
