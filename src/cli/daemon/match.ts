import { matchRoutes } from '../../servers/web/routes/match.js';
import type { DaemonContext, Service } from './service.js';

export function serveMatches(context: DaemonContext): Promise<Service> {
  return Promise.resolve({ routes: matchRoutes(context) });
}
