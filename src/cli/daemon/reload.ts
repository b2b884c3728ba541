import { InputError } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import { type LoadedWorld, loadWorld } from '../../world/load.js';
import type { Settings } from '../options/options.js';
import { linesOf } from '../output.js';
import { type Flags, readSettings } from '../settings.js';
import type { DaemonContext } from './service.js';

export function readWorld(settings: Settings, log: Log): LoadedWorld {
  if (settings.world === undefined) {
    throw new InputError('No world is given. Try "robobridge --world sumo.json", or see robobridge --help.');
  }
  const loaded = loadWorld(settings.world);
  loaded.warnings.forEach(log.warn);
  return loaded;
}

/** Reads the configuration and its world again. A world that cannot be used leaves the running one as it was. */
export function reload({ config, editor, log }: DaemonContext, flags: Flags): void {
  try {
    const settings = readSettings(flags);
    editor.load(readWorld(settings, log));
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
