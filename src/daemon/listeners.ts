import type { Endpoint } from '../servers/listen.js';
import type { World } from '../world/world.js';
import type { Settings } from './config/options.js';

export interface Listener extends Endpoint {
  readonly name: string;
  /** The flag that moves it. */
  readonly option: string;
}

/** The fixed ports on which a daemon with these settings would listen. */
export function listenersOf(settings: Settings, world: Pick<World, 'host' | 'port' | 'robots'>): Listener[] {
  const { host = world.host, port = world.port, 'aseba-port': firstAsebaPort } = settings;
  const thymios = world.robots.filter(({ model }) => model.runsAseba);
  const asebaTargets = thymios.map(({ name, asebaPort }, at) => ({
    name: `${name} as an Aseba target`,
    host,
    port: firstAsebaPort === undefined ? (asebaPort ?? 0) : firstAsebaPort && firstAsebaPort + at,
    option: '--aseba-port',
  }));
  const deviceManager = [
    { name: 'the device manager', host, port: settings['tdm-port'], option: '--tdm-port' },
    { name: 'the device manager’s WebSocket', host, port: settings['tdm-ws-port'], option: '--tdm-ws-port' },
  ];
  return [
    { name: 'RobWorld clients', host, port, option: '--port' },
    { name: 'the viewer', host: settings['web-host'], port: settings['web-port'], option: '--web-port' },
    ...asebaTargets,
    ...(settings.tdm ? deviceManager : []),
  ].filter((listener) => listener.port !== 0);
}
