import { InputError } from '../../support/errors.js';
import type { DaemonContext, Service } from './service.js';

export async function serveAseba(context: DaemonContext): Promise<Service> {
  const { config, host } = context;
  const { 'aseba-port': port, advertise } = config;
  if (port === undefined) {
    if (advertise) throw new InputError('--advertise has nothing to announce. Add --aseba-port 33333.');
    return { clientCounts: () => ({ aseba: 0 }) };
  }
  const { AsebaServer } = await import('../../servers/aseba/server.js');
  const zeroconf = advertise ? await import('../../servers/aseba/zeroconf.js') : undefined;
  const announcer = await zeroconf?.advertiseTargets(host, context);
  const server = new AsebaServer({ host, port }, context, announcer);
  await server.start();
  return { clientCounts: () => ({ aseba: server.clientCount }), close: () => server.close() };
}
