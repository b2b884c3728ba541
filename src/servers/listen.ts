import { once } from 'node:events';
import { type AddressInfo, isIPv6, type Server } from 'node:net';
import { codeOf, Failure, messageOf } from '../support/errors.js';

export interface Endpoint {
  /** Empty text means every interface. */
  readonly host: string;
  /** 0 picks a free one. */
  readonly port: number;
}

/** After 5 s of quiet Node probes ten times, a second apart, so a vanished client frees its robot within 15 s. */
export const CLIENT_SOCKETS = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 5000 };

/** A connection that finds the queue full is tried again seconds later, when nothing shows that its request is old. */
const BACKLOG = 4096;

export function formatEndpoint({ host, port }: Endpoint): string {
  return `${isIPv6(host) ? `[${host}]` : host || '0.0.0.0'}:${port}`;
}

/** Starts listening and gives the port. `portOption`, such as "--web-port", goes into the cure. */
export async function listen(server: Server, endpoint: Endpoint, portOption: string): Promise<number> {
  try {
    await once(server.listen(endpoint.port, endpoint.host || '0.0.0.0', BACKLOG), 'listening');
  } catch (error) {
    const cures: Record<string, string> = {
      EADDRINUSE: `the port is taken. Stop the program that has it (another robobridge?), or choose another with ${portOption}.`,
      EACCES: `ports below 1024 need privileges. Choose a higher one with ${portOption}.`,
      EADDRNOTAVAIL: 'this machine has no such address. Choose one of its own, such as 127.0.0.1.',
    };
    const cure = cures[codeOf(error) ?? ''] ?? `${messageOf(error)}. Check the host and ${portOption}.`;
    throw new Failure(`Cannot listen on ${formatEndpoint(endpoint)}: ${cure}`);
  }
  return (server.address() as AddressInfo).port;
}
