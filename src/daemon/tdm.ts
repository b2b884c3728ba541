import { formatEndpoint } from '../servers/listen.js';
import type { DaemonContext, Service } from './service.js';

export async function serveTdm(context: DaemonContext): Promise<Service | undefined> {
  const { config, host, log } = context;
  const { 'tdm-port': port, 'tdm-ws-port': webSocketPort, 'tdm-password': password } = config;
  if (!config.tdm) {
    if (password !== undefined) log.warn('--tdm-password does nothing without --tdm.');
    return undefined;
  }
  const { startTdmServer } = await import('../servers/tdm/server.js');
  const server = await startTdmServer({ host, port, webSocketPort, password }, context);
  const withdraw = config['tdm-announce'] ? await server.announce() : undefined;
  return {
    announcements: [
      `Thymio Device Manager: ${formatEndpoint({ host, port: server.port })}`,
      `Thymio Device Manager for web apps: ws://${formatEndpoint({ host, port: server.webSocketPort })}`,
    ],
    clientCounts: () => ({ tdm: server.clientCount }),
    close() {
      withdraw?.();
      server.close();
    },
  };
}
