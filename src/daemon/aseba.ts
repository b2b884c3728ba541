import type { AsebaServer } from '../servers/aseba/server.js';
import { buttonRoutes } from '../servers/web/routes/buttons.js';
import { InputError, messageOf } from '../support/errors.js';
import { StoredCards } from './state/sd-cards.js';
import type { DaemonContext, Service } from './service.js';

/** What Aseba programs need of the daemon: their buttons, their SD cards, and the ports of their tools. */
export async function serveAseba(context: DaemonContext): Promise<Service> {
  const { config, session, bridge, stateFolder, log } = context;
  if (stateFolder) {
    const cards = new StoredCards(stateFolder, context);
    session.aseba.cardStore = (robotName) => cards.cardOf(robotName);
    session.onClose(() => cards.save());
  }

  let server: AsebaServer | undefined;
  const start = async (): Promise<void> => void (server = await startServer(context));
  const needsPorts = (): boolean =>
    config['aseba-port'] !== undefined ||
    bridge.world.robots.some(({ asebaPort }) => asebaPort !== undefined);
  const startOnceNeeded = (): void => {
    if (!needsPorts()) return;
    bridge.off('world', startOnceNeeded);
    start().catch((error: unknown) => log.error(messageOf(error)));
  };
  if (needsPorts()) await start();
  else if (config.advertise)
    throw new InputError('--advertise has nothing to announce. Add --aseba-port 33333.');
  else bridge.on('world', startOnceNeeded);

  return {
    routes: buttonRoutes(context),
    clientCounts: () => ({ aseba: server?.clientCount ?? 0 }),
    close: () => server?.close(),
  };
}

async function startServer(context: DaemonContext): Promise<AsebaServer> {
  const { config, host } = context;
  const { AsebaServer } = await import('../servers/aseba/server.js');
  const zeroconf = config.advertise ? await import('../servers/aseba/zeroconf.js') : undefined;
  const server = new AsebaServer(
    { host, port: config['aseba-port'] },
    context,
    await zeroconf?.advertiseTargets(host, context),
  );
  await server.start();
  return server;
}
