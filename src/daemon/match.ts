import { matchRoutes } from '../servers/web/routes/match.js';
import { startWarnings } from '../session/match/start-warnings.js';
import type { DaemonContext, Service } from './service.js';

export function serveMatches(context: DaemonContext): Promise<Service> {
  startWarnings(context.bridge.world).forEach(context.log.warn);
  return Promise.resolve({ routes: matchRoutes(context) });
}
