import { isLoopback } from '../servers/access.js';
import { formatEndpoint } from '../servers/listen.js';
import { startWebServer } from '../servers/web/server.js';
import type { DaemonContext, Service } from './service.js';

/** Serves the arena, and the routes of the other services. */
export async function serveWeb(context: DaemonContext, services: readonly Service[]): Promise<Service> {
  const { config, bridge, access, clock, log } = context;
  const { 'web-host': host, 'web-port': port, 'web-token': token } = config;
  const web = await startWebServer({
    source: bridge,
    controls: bridge,
    routes: services.flatMap(({ routes = [] }) => routes),
    clientCounts: () =>
      Object.fromEntries(services.flatMap((service) => Object.entries(service.clientCounts?.() ?? {}))),
    ...{ host, port, token, access, clock, log },
  });
  if (!isLoopback(host) && token === undefined) {
    log.warn('The viewer can only look and stop: off loopback, every other change needs --web-token.');
  }
  return {
    announcements: [`Viewer and web API: http://${formatEndpoint({ host, port: web.port })}/`],
    close: () => web.close(),
  };
}
