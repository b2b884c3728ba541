import { json } from '../servers/web/replies.js';
import { get } from '../servers/web/routes/route.js';
import type { DaemonContext, Service } from './service.js';

/** Lists every device. The state has only those that have got a robot, which one that never answered may not have. */
export function serveDevices({ session, bridge }: DaemonContext): Promise<Service> {
  const list = (): object[] =>
    session.devices.fleet.devices.map((device) => ({
      address: device.spec.label,
      state: device.connection.state,
      fault: device.connection.state === 'offline' ? device.connection.fault : null,
      robot: bridge.robots.find(({ physical }) => physical?.device === device)?.name ?? null,
    }));
  return Promise.resolve({ routes: [get(/^\/api\/devices$/, () => json({ devices: list() }))] });
}
