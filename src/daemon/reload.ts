import { isDeepStrictEqual } from 'node:util';
import { checkDevices } from '../devices/identification.js';
import { InputError } from '../support/errors.js';
import type { Log } from '../support/log.js';
import { type LoadedWorld, loadWorld } from '../world/load.js';
import type { World } from '../world/world.js';
import { type Configuration, readConfiguration } from './config/configuration.js';
import { OPTION_NAMES, type Settings } from './config/options.js';
import { linesOf } from './log.js';
import type { Flags } from './config/settings.js';
import { recordRun } from './recording.js';
import type { DaemonContext } from './service.js';

export function worldOf({ world }: Settings): string {
  if (world !== undefined) return world;
  throw new InputError('No world is given. Try "robobridge --world sumo.json", or see robobridge --help.');
}

export function readWorld(settings: Settings, log: Log): LoadedWorld {
  const loaded = loadWorld(worldOf(settings));
  loaded.warnings.forEach(log.warn);
  return loaded;
}

/** Gives what reads the configuration and its world again. Files that cannot be used leave everything as it was. */
export function reloader(context: DaemonContext, flags: Flags): () => void {
  const { session, editor, log } = context;
  let last = { digest: editor.document.opened.digest, devices: context.config.devices };
  let reloading = Promise.resolve();

  async function reload(): Promise<void> {
    const config = readConfiguration(flags);
    const { devices } = config;
    const hasOtherDevices = !isDeepStrictEqual(devices, last.devices);
    const revivesRecording = context.bridge.state().recording?.state === 'failed';
    let { digest } = last;
    const isLoaded = await editor.reload(worldOf(config), async ({ document, world, warnings }) => {
      warnings.forEach(log.warn);
      ({ digest } = document);
      // A reload that has other work to do leaves an unchanged world running, with whatever was edited in the viewer.
      const keepsWorld =
        (hasOtherDevices || revivesRecording) && [last.digest, editor.document.digest].includes(digest);
      if (hasOtherDevices)
        checkOtherDevices(config, keepsWorld ? context.bridge.world : world, session.lockstep);
      await session.devices.removeAllBut(devices);
      return !keepsWorld;
    });
    last = { digest, devices };
    log.info(
      isLoaded
        ? `Reloaded ${config.world}. Every robot has stopped and waits for a new command.`
        : 'Reloaded the configuration. The world is the same, and runs on.',
    );
    if (isLoaded && editor.document.setAside !== undefined)
      log.warn('The unsaved edits are set aside, for the viewer to bring back.');
    warnOfRestart(context.config, config, log);
    await session.devices.addMissing(devices);
    if (revivesRecording)
      await recordRun(context).catch((error: unknown) => linesOf(error).forEach(log.error));
  }

  const fail = (error: unknown): void =>
    ['The reload failed, and the running world stays as it was:', ...linesOf(error)].forEach(log.error);
  return () => void (reloading = reloading.then(reload).catch(fail));
}

function checkOtherDevices(config: Configuration, world: World, lockstep: boolean): void {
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
