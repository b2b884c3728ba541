import { isDeepStrictEqual } from 'node:util';
import { checkDevices } from '../../bridge/fleet.js';
import { InputError } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import { type LoadedWorld, loadWorld } from '../../world/load.js';
import { type Configuration, readConfiguration } from '../config.js';
import { OPTION_NAMES, type Settings } from '../options/options.js';
import { linesOf } from '../output.js';
import type { Flags } from '../settings.js';
import { recordRun } from './recording.js';
import type { DaemonContext } from './service.js';

export function readWorld(settings: Settings, log: Log): LoadedWorld {
  if (settings.world === undefined) {
    throw new InputError('No world is given. Try "robobridge --world sumo.json", or see robobridge --help.');
  }
  const loaded = loadWorld(settings.world);
  loaded.warnings.forEach(log.warn);
  return loaded;
}

/** Gives what reads the configuration and its world again. Files that cannot be used leave everything as it was. */
export function reloader(context: DaemonContext, flags: Flags): () => void {
  const { session, editor, log } = context;
  let last = { world: editor.loaded.world, devices: context.config.devices };
  let reloading = Promise.resolve();

  async function reload(): Promise<void> {
    const config = readConfiguration(flags);
    const loaded = readWorld(config, log);
    const { devices } = config;
    const hasOtherDevices = !isDeepStrictEqual(devices, last.devices);
    const revivesRecording = context.bridge.state().recording?.state === 'failed';
    // A reload that has other work to do leaves an unchanged world running, with whatever was edited in the viewer.
    const keepsWorld =
      (hasOtherDevices || revivesRecording) &&
      [last.world, editor.loaded.world].some((world) => isDeepStrictEqual(world, loaded.world));
    if (hasOtherDevices) checkOtherDevices(config, keepsWorld ? editor.loaded : loaded, session.lockstep);

    await session.devices.removeAllBut(devices);
    if (!keepsWorld) editor.load(loaded);
    last = { world: loaded.world, devices };
    log.info(
      keepsWorld
        ? 'Reloaded the configuration. The world is the same, and runs on.'
        : `Reloaded ${config.world}. Every robot has stopped and waits for a new command.`,
    );
    warnOfRestart(context.config, config, log);
    await session.devices.addMissing(devices);
    if (revivesRecording)
      await recordRun(context).catch((error: unknown) => linesOf(error).forEach(log.error));
  }

  const fail = (error: unknown): void =>
    ['The reload failed, and the running world stays as it was:', ...linesOf(error)].forEach(log.error);
  return () => void (reloading = reloading.then(reload).catch(fail));
}

function checkOtherDevices(config: Configuration, { world }: LoadedWorld, lockstep: boolean): void {
  if (lockstep)
    throw new InputError('The devices of an arena in lockstep cannot change while it runs. Restart it.');
  config.checkDevicesFit(world);
  checkDevices(config.devices, world);
}

function warnOfRestart(running: Settings, wanted: Settings, log: Log): void {
  const changed = OPTION_NAMES.filter(
    (name) => name !== 'world' && name !== 'device' && !isDeepStrictEqual(running[name], wanted[name]),
  );
  if (changed.length > 0) log.warn(`Changes to ${changed.join(', ')} need a restart.`);
}
