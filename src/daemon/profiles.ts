import { profileRoute } from '../servers/web/routes/profile.js';
import type { DaemonContext, Service } from './service.js';

export function serveProfiles({ bridge }: DaemonContext): Promise<Service> {
  return Promise.resolve({ routes: [profileRoute(bridge)] });
}
