import { isDeepStrictEqual } from 'node:util';
import type { DeviceSpec } from '../devices/address.js';
import { InputError } from '../support/errors.js';
import { readConfiguration, worldOf } from './config/configuration.js';
import { OPTION_NAMES } from './config/options.js';
import type { Flags } from './config/settings.js';
import type { Daemon } from './daemon.js';
import { linesOf } from './log.js';
import { makePlan } from './plan.js';

/** Gives what reads the configuration and its world again. Files that cannot be used leave everything as it was. */
export function reloader(daemon: Daemon, flags: Flags): () => void {
  const { session, bridge, editor, log } = daemon;
  let last = { digest: editor.document.opened.digest, devices: daemon.config.devices };
  let reloading = Promise.resolve();

  async function reload(): Promise<void> {
    const config = readConfiguration(flags);
    const { devices } = config;
    const hasOtherDevices = !isDeepStrictEqual(devices, last.devices);
    if (hasOtherDevices && session.lockstep)
      throw new InputError('The devices of an arena in lockstep cannot change while it runs. Restart it.');
    const revivesRecording = bridge.state().recording?.state === 'failed';
    let { digest } = last;
    let removed: DeviceSpec[] = [];
    const loading = editor.reload(worldOf(config), async ({ document, warnings }, arena) => {
      warnings.forEach(log.warn);
      ({ digest } = document);
      // A reload that has other work to do leaves an unchanged world running, with whatever was edited in the viewer.
      const keepsWorld =
        (hasOtherDevices || revivesRecording) && [last.digest, editor.document.digest].includes(digest);
      removed = await session.devices.removeAllBut(devices, (staying) => {
        if (!keepsWorld) bridge.checkTwinsFit(arena, staying);
        makePlan(config, keepsWorld ? bridge.world : arena.world);
      });
      return !keepsWorld;
    });
    const isLoaded = await loading.catch(async (error: unknown) => {
      // While those were let go, a real robot has driven to where the new world has something.
      if (removed.length > 0) await session.devices.addMissing(last.devices);
      throw error;
    });
    last = { digest, devices };
    log.info(
      isLoaded
        ? `Reloaded ${config.world}. Every robot has stopped and waits for a new command.`
        : 'Reloaded the configuration. The world is the same, and runs on.',
    );
    if (isLoaded && editor.document.setAside !== undefined)
      log.warn('The unsaved edits are set aside, for the viewer to bring back.');
    const changed = OPTION_NAMES.filter(
      (name) =>
        name !== 'world' && name !== 'device' && !isDeepStrictEqual(daemon.config[name], config[name]),
    );
    if (changed.length > 0) log.warn(`Changes to ${changed.join(', ')} need a restart.`);
    await session.devices.addMissing(devices);
    if (revivesRecording) await daemon.record().catch((error: unknown) => linesOf(error).forEach(log.error));
  }

  const fail = (error: unknown): void =>
    ['The reload failed, and the running world stays as it was:', ...linesOf(error)].forEach(log.error);
  return () => void (reloading = reloading.then(reload).catch(fail));
}
