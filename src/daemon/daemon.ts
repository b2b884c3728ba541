import { join } from 'node:path';
import { checkDevices } from '../devices/identification.js';
import { runDemo } from '../session/demo.js';
import { loadModelProfiles } from '../devices/model-profiles.js';
import { checkAssignment } from '../program-files/assignment.js';
import { within } from '../support/clock.js';
import { resume } from '../world/document.js';
import { loadWorld } from '../world/load.js';
import type { World } from '../world/world.js';
import { type Configuration, readConfiguration } from './config/configuration.js';
import { guardEndings } from './shutdown.js';
import { openLog } from './log.js';
import type { Flags } from './config/settings.js';
import { feedWatchdog, feedWatchdogByTimer, notify } from './systemd/notify.js';
import { serveAseba } from './aseba.js';
import { assemble, keepState } from './assemble.js';
import { watchTable } from './camera.js';
import { serveDevices } from './devices.js';
import { serveEditor } from './editor.js';
import { serveMatches } from './match.js';
import { serveProfiles } from './profiles.js';
import { recordRun } from './recording.js';
import { reloader, worldOf } from './reload.js';
import { serveRobWorld } from './robworld.js';
import type { DaemonContext, Service, StartService } from './service.js';
import { servePrograms } from './start-programs.js';
import { openStateFolder } from './state/folder.js';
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
  serveMatches,
  serveDevices,
  serveEditor,
  serveProfiles,
];

/** Runs a session and its servers until a signal, a fault or `--duration` ends the process. */
export async function runDaemon(flags: Flags): Promise<void> {
  const config = readConfiguration(flags);
  const log = openLog(config['log-level']);
  const loaded = loadWorld(worldOf(config));
  const stateFolder = openStateFolder(config, log, true);
  const opened = resume(loaded, stateFolder && join(stateFolder, 'edits'), (world) =>
    checkEditsFit(config, world),
  );
  opened.warnings.forEach(log.warn);
  const context = assemble(config, opened, stateFolder, log);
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

/** Unsaved edits may have removed a robot that an option names, and must not keep the daemon from starting. */
function checkEditsFit(config: Configuration, world: World): void {
  checkDevices(config.devices, world);
  checkAssignment(world, config.programs);
  loadModelProfiles(config['model-profile'], world, config.model);
}

async function start(context: DaemonContext, services: Service[], finish: () => void): Promise<void> {
  const { config, session, bridge, clock, log } = context;
  const { duration, demo } = config;
  keepState(context);
  // Ports come before devices, so that a second daemon started by mistake touches no robot.
  for (const startService of SERVICES) services.push((await startService(context)) ?? {});
  services.push(await serveWeb(context, services));
  await recordRun(context);

  if (duration !== undefined) bridge.on('tick', () => bridge.time >= duration && finish());
  if (session.lockstep) feedWatchdogByTimer(log);
  else feedWatchdog(bridge, log);
  await within(clock, WAIT_FOR_DEVICES, session.start());
  for (const service of services) await service.ready?.();
  if (demo) runDemo(bridge, session);
  services.flatMap(({ announcements = [] }) => announcements).forEach(log.info);
  notify(log, 'READY=1');
}
