import { close, existsSync, fsync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Bridge } from '../../bridge/bridge.js';
import { messageOf } from '../../support/errors.js';

/** Keeps the emergency stop through a restart. The file says so by being there, so no crash can garble it. */
export function keepStopLatch(bridge: Bridge, folder: string): void {
  const { log } = bridge.options;
  const path = join(folder, 'emergency-stop');
  if (existsSync(path)) bridge.stop();

  bridge.on('event', (event) => {
    try {
      if (event.kind === 'resume') rmSync(path, { force: true });
      else if (event.kind === 'safety' && event.robot === null) create(path);
    } catch (error) {
      log.error(
        `The emergency stop will not be the same after a restart: ${messageOf(error)}. Check --state-dir.`,
      );
    }
  });
}

/** Someone may pull the plug next, so it goes to the disk now. The robots' stop must not wait for that. */
function create(path: string): void {
  const file = openSync(path, 'w');
  fsync(file, () => close(file, () => undefined));
}
