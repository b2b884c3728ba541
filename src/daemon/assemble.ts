import { Access } from '../servers/access.js';
import { WorldEditor } from '../background/world-editor.js';
import { loadModelProfiles } from '../devices/model-profiles.js';
import { systemLinks } from '../devices/system-links.js';
import { Session } from '../session/session.js';
import type { Log } from '../support/log.js';
import type { Revision } from '../world/document.js';
import type { Configuration } from './config/configuration.js';
import { keepDeviceNote } from './state/device-note.js';
import { PoseNote } from './state/pose-note.js';
import { keepStopLatch } from './state/stop-latch.js';
import type { DaemonContext } from './service.js';

/** The session that a configuration describes. Nothing runs yet. */
export function assemble(
  config: Configuration,
  opened: Revision,
  stateFolder: string | undefined,
  log: Log,
): DaemonContext {
  const { world } = opened;
  config.checkDevicesFit(world);
  const poses = stateFolder ? new PoseNote(stateFolder, world, log) : undefined;
  const session = new Session(world, {
    savedPoses: poses?.savedPoses,
    log,
    devices: config.devices,
    links: systemLinks(),
    seed: config.seed,
    noise: config.noise,
    model: config.model,
    contacts: config.contacts,
    profiles: loadModelProfiles(config['model-profile'], world, config.model),
    lockstep: config.lockstep,
    sensors: config.sensors,
    margin: config.margin,
    commandTimeout: config['command-timeout'],
    fixTimeout: config['fix-timeout'],
    edgeStop: config['edge-stop'],
  });
  const { bridge, clock } = session;
  if (poses) session.onClose(poses.keep(bridge));
  const access = new Access({ allow: config.allow, allowOrigin: config['allow-origin'] });
  const editor = new WorldEditor(bridge, opened);
  return {
    config,
    editor,
    session,
    bridge,
    access,
    clock,
    log,
    stateFolder,
    host: config.host ?? world.host,
  };
}

/** Lets the emergency stop and the list of devices outlive the process. */
export function keepState({ config, session, bridge, log, stateFolder }: DaemonContext): void {
  if (stateFolder) {
    keepStopLatch(bridge, stateFolder);
    keepDeviceNote(session, stateFolder);
  } else if (config.devices.length > 0) {
    log.info('Without a state folder, neither the robots’ poses nor the emergency stop outlive a restart.');
  }
}
