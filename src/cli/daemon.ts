import { Bridge } from '../bridge/bridge.js';
import { runDemo } from '../session/demo.js';
import { Fleet, foreseenType } from '../bridge/fleet.js';
import { Connector } from '../robots/devices/connector.js';
import { Access, isLoopback } from '../servers/access.js';
import type { ServerContext } from '../servers/context.js';
import { formatEndpoint } from '../servers/listen.js';
import { startRobWorldServer } from '../servers/robworld/server.js';
import { startWebServer } from '../servers/web/server.js';
import { systemClock as clock, within } from '../support/clock.js';
import { InputError } from '../support/errors.js';
import type { Log } from '../support/log.js';
import { loadWorld } from '../world/load.js';
import type { World } from '../world/world.js';
import { type Configuration, readConfiguration } from './config.js';
import { emulatedLinks } from '../robots/emulation/emulated-links.js';
import { guardEndings } from './endings.js';
import type { Settings } from './options.js';
import { linesOf, openLog } from './output.js';
import { keepDeviceNote } from './service/device-note.js';
import { type Flags, readSettings } from './settings.js';
import { keepStopLatch } from './stop-latch.js';
import { feedWatchdog, notify } from './systemd.js';
import { version } from './version.js';

/** Seconds. A client that starts on the log's last line then finds the robots that are there online. */
const WAIT_FOR_DEVICES = 1.5;

/** Puts the parts together, and runs them until a signal, a fault or `--duration` ends the process. */
export async function runDaemon(flags: Flags): Promise<void> {
  const daemon = new Daemon(readConfiguration(flags));
  const end = guardEndings({
    stopRobots: () => daemon.stopRobots(),
    tidyUp: () => daemon.tidyUp(),
    beforeSuspension: () => daemon.holdRobots(),
    reload: flags.config === undefined ? undefined : () => daemon.reload(flags),
  });
  await daemon.start(() => void end()).catch(end);
}

class Daemon {
  readonly #config: Configuration;
  readonly #log: Log;
  readonly #bridge: Bridge;
  readonly #connector: Connector;
  readonly #fleet: Fleet;
  readonly #servers: { close(): unknown }[] = [];
  #recording: { close(): Promise<void> } | undefined;

  constructor(config: Configuration) {
    const log = openLog(config['log-level']);
    const world = readWorld(config, log);
    config.checkDevicesFit(world);
    const { seed, noise, sensors, margin } = config;
    const timeouts = { commandTimeout: config['command-timeout'], fixTimeout: config['fix-timeout'] };
    this.#config = config;
    this.#log = log;
    this.#bridge = new Bridge(world, {
      seed,
      noise,
      sensors,
      margin,
      ...timeouts,
      edgeStop: config['edge-stop'],
      clock,
      log,
    });
    this.#connector = new Connector({
      clock,
      openEmulated: emulatedLinks(clock, seed, (spec) => foreseenType(spec, world)),
    });
    this.#fleet = new Fleet(this.#bridge, config.devices, (spec, type) =>
      this.#connector.connect(spec, type),
    );
  }

  async start(finish: () => void): Promise<void> {
    const [bridge, log] = [this.#bridge, this.#log];
    const { duration, demo, record, 'state-dir': stateFolder = process.env.STATE_DIRECTORY } = this.#config;
    if (stateFolder) {
      keepStopLatch(bridge, stateFolder);
      keepDeviceNote(bridge, stateFolder);
    }
    // Ports come before devices, so that a second daemon started by mistake touches no robot.
    const announcements = await this.#listen();
    if (record !== undefined) await this.#record(record);

    const stopLoop = bridge.run();
    this.#servers.push({ close: stopLoop });
    if (duration !== undefined) bridge.on('tick', () => bridge.time >= duration && finish());
    feedWatchdog(bridge, log);
    await within(clock, WAIT_FOR_DEVICES, this.#fleet.start());
    if (demo) runDemo(bridge);
    announcements.forEach(log.info);
    notify(log, 'READY=1');
  }

  /** A world that cannot be used leaves the running one as it was. */
  reload(flags: Flags): void {
    const log = this.#log;
    try {
      const settings = readSettings(flags);
      this.#bridge.load(readWorld(settings, log));
      log.info(`Reloaded ${settings.world}. Every robot has stopped and waits for a new command.`);
      const changed = Object.entries(settings).filter(
        ([name, value]) => name !== 'world' && String(value) !== String(this.#config[name as keyof Settings]),
      );
      if (changed.length > 0)
        log.warn(`Changes to ${changed.map(([name]) => name).join(', ')} need a restart.`);
    } catch (error) {
      ['The reload failed, and the running world stays as it was:', ...linesOf(error)].forEach(log.error);
    }
  }

  /** Only the emergency stop keeps a client from sending the next speed. */
  holdRobots(): void {
    if (this.#fleet.devices.length > 0) this.#bridge.stop();
  }

  async stopRobots(): Promise<void> {
    this.#bridge.haltAll('shutting down');
    const closing = this.#fleet.close();
    for (const server of this.#servers) server.close();
    await closing;
    await this.#connector.close();
  }

  async tidyUp(): Promise<void> {
    await this.#recording?.close();
  }

  /** Gives the lines that tell users where to connect. */
  async #listen(): Promise<string[]> {
    const [config, bridge, log] = [this.#config, this.#bridge, this.#log];
    const { host = bridge.world.host, port = bridge.world.port } = config;
    const access = new Access({ allow: config.allow, allowOrigin: config['allow-origin'] });
    const context = { bridge, access, clock, log };

    const robWorld = await startRobWorldServer({ host, port }, context);
    this.#servers.push(robWorld);
    const aseba = await this.#listenForAseba(host, context);
    const webHost = config['web-host'];
    const web = await startWebServer({
      ...context,
      source: bridge,
      controls: bridge,
      host: webHost,
      port: config['web-port'],
      token: config['web-token'],
      clientCounts: () => ({ robworld: robWorld.clientCount, aseba: aseba?.clientCount ?? 0 }),
    });
    this.#servers.push(web);
    if (!isLoopback(webHost) && config['web-token'] === undefined) {
      log.warn('The viewer can only look and stop: off loopback, every other change needs --web-token.');
    }
    return [
      `RobWorld clients: ${formatEndpoint({ host, port: robWorld.port })}`,
      `Viewer and web API: http://${formatEndpoint({ host: webHost, port: web.port })}/`,
    ];
  }

  async #listenForAseba(host: string, context: ServerContext): Promise<{ clientCount: number } | undefined> {
    const { 'aseba-port': port, advertise } = this.#config;
    if (port === undefined) {
      if (advertise) throw new InputError('--advertise has nothing to announce. Add --aseba-port 33333.');
      return undefined;
    }
    const { AsebaServer } = await import('../servers/aseba/server.js');
    const announcer = advertise
      ? (await import('../servers/aseba/zeroconf.js')).zeroconf(this.#log)
      : undefined;
    const server = new AsebaServer({ host, port }, context, announcer);
    this.#servers.push(server);
    await server.start();
    return server;
  }

  async #record(target: string): Promise<void> {
    const { startRecording } = await import('../recording/recorder.js');
    const { seed, noise } = this.#config;
    const profiles = (): Record<string, object> =>
      Object.fromEntries(
        this.#bridge.robots.flatMap(({ name, physical }) => {
          const profile = physical?.device.lastDriver?.profile;
          return profile ? [[name, profile]] : [];
        }),
      );
    const recording = await startRecording(target, this.#bridge, {
      seed,
      noise,
      version,
      log: this.#log,
      profiles,
    });
    this.#recording = recording;
    this.#log.info(`Recording to ${recording.path}`);
  }
}

function readWorld(settings: Settings, log: Log): World {
  if (settings.world === undefined) {
    throw new InputError('No world is given. Try "robobridge --world sumo.json", or see robobridge --help.');
  }
  const { world, warnings } = loadWorld(settings.world);
  warnings.forEach(log.warn);
  return world;
}
