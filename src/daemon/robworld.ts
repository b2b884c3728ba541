import { formatEndpoint } from '../servers/listen.js';
import { startRobWorldServer } from '../servers/robworld/server.js';
import type { DaemonContext, Service } from './service.js';

export async function serveRobWorld(context: DaemonContext): Promise<Service> {
  const { host, config, bridge } = context;
  const server = await startRobWorldServer({ host, port: config.port ?? bridge.world.port }, context);
  return {
    announcements: [`RobWorld clients: ${formatEndpoint({ host, port: server.port })}`],
    clientCounts: () => ({ robworld: server.clientCount }),
    close: () => server.close(),
  };
}
