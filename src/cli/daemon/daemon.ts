import { Access } from '../../servers/access.js';
import { runDemo } from '../../session/demo.js';
import { WorldEditor } from '../../session/editor.js';
import { loadModelProfiles } from '../../session/model-profiles.js';
import { Session } from '../../session/session.js';
import { within } from '../../support/clock.js';
import { type Configuration, readConfiguration } from '../config.js';
import { guardEndings } from '../endings.js';
import { openLog } from '../output.js';
import { keepDeviceNote } from '../service/device-note.js';
import { PoseNote } from '../service/pose-note.js';
import type { Flags } from '../settings.js';
import { keepStopLatch } from '../stop-latch.js';
import { feedWatchdog, feedWatchdogByTimer, notify } from '../systemd.js';
import { serveAseba } from './aseba.js';
import { watchTable } from './camera.js';
import { serveDevices } from './devices.js';
import { serveEditor } from './editor.js';
import { serveProfiles } from './profiles.js';
import { recordRun } from './recording.js';
import { readWorld, reloader } from './reload.js';
import { serveRobWorld } from './robworld.js';
import type { DaemonContext, Service, StartService } from './service.js';
import { servePrograms } from './start-programs.js';
import { serveTdm } from './tdm.js';
import { serveWeb } from './web.js';

/** Seconds. A client that starts on the log's last line then finds the robots that are there online. */
const WAIT_FOR_DEVICES = 1.5;

const SERVICES: readonly StartService[] = [
  watchTable,
  serveRobWorld,
  serveAseba,
  serveTdm,
  servePrograms,
  serveDevices,
  serveEditor,
  serveProfiles,
];

/** Runs a session and its servers until a signal, a fault or `--duration` ends the process. */
export async function runDaemon(flags: Flags): Promise<void> {
  const context = assemble(readConfiguration(flags));
  const { session, bridge } = context;
  const services: Service[] = [];
  const end = guardEndings({
    async stopRobots() {
      const stopping = session.stopRobots();
      for (const service of services) service.close?.();
      await stopping;
    },
    tidyUp: () => session.tidyUp(),
    beforeSuspension() {
      // Only the emergency stop keeps a client from sending the next speed.
      if (session.devices.fleet.devices.length > 0) bridge.stop();
    },
    reload: flags.config === undefined ? undefined : reloader(context, flags),
  });
  await start(context, services, () => void end()).catch(end);
}

function assemble(config: Configuration): DaemonContext {
  const log = openLog(config['log-level']);
  const loaded = readWorld(config, log);
  const { world } = loaded;
  config.checkDevicesFit(world);
  const { 'state-dir': stateFolder = process.env.STATE_DIRECTORY } = config;
  const poses = stateFolder ? new PoseNote(stateFolder, world, log) : undefined;
  const session = new Session(world, {
    savedPoses: poses?.savedPoses,
    log,
    devices: config.devices,
    seed: config.seed,
    noise: config.noise,
    model: config.model,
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
  const editor = new WorldEditor(bridge, loaded);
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

async function start(context: DaemonContext, services: Service[], finish: () => void): Promise<void> {
  const { config, session, bridge, clock, log, stateFolder } = context;
  const { duration, demo } = config;
  if (stateFolder) {
    keepStopLatch(bridge, stateFolder);
    keepDeviceNote(session, stateFolder);
  } else if (config.devices.length > 0) {
    log.info('Without --state-dir, neither the robots’ poses nor the emergency stop outlive a restart.');
  }
  // Ports come before devices, so that a second daemon started by mistake touches no robot.
  for (const startService of SERVICES) services.push((await startService(context)) ?? {});
  services.push(await serveWeb(context, services));
  await recordRun(context);

  if (duration !== undefined) bridge.on('tick', () => bridge.time >= duration && finish());
  if (session.lockstep) feedWatchdogByTimer(log);
  else feedWatchdog(bridge, log);
  await within(clock, WAIT_FOR_DEVICES, session.start());
  for (const service of services) await service.ready?.();
  if (demo) runDemo(bridge);
  services.flatMap(({ announcements = [] }) => announcements).forEach(log.info);
  notify(log, 'READY=1');
}
