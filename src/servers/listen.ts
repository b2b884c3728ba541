import { once } from 'node:events';
import { type AddressInfo, isIPv6, type Server } from 'node:net';
import type { StallWatch } from '../bridge/stall-watch.js';
import type { Clock } from '../support/clock.js';
import { codeOf, Failure, messageOf, type RefusalCode } from '../support/errors.js';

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

export const HTTP_STATUS: Readonly<Record<RefusalCode, number>> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  'wrong-method': 405,
  busy: 409,
  conflict: 409,
  'too-large': 413,
  'needs-websocket': 426,
  'too-frequent': 429,
  internal: 500,
  full: 503,
};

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

/**
 * For a port that takes one request on each connection. Node accepts one connection in each turn of the event loop,
 * so those that queued up during a stall show by following each other without a turn between.
 */
export function watchAcceptQueue(server: Server, stalls: StallWatch): void {
  let latest: object | undefined;
  server.on('connection', (socket) => {
    if (!stalls.requestsAreStale) return;
    if (latest) stalls.noteQueuedConnection();
    latest = socket;
    setImmediate(() =>
      setImmediate(() => {
        if (latest === socket) latest = undefined;
      }),
    );
  });
}

/** Seconds after which a client's turn ends early, since one question can have a hundred answers. */
export const LONGEST_TURN = 0.002;

/**
 * Serves a client's waiting messages until `serveNext` gives false, but only so many and for so long that a flood
 * leaves time for everyone else. Says whether the client must now wait for another turn.
 */
export function takeTurn(clock: Clock, mostMessages: number, serveNext: () => boolean): boolean {
  const end = clock.now() + LONGEST_TURN;
  for (let served = 1; serveNext(); served++) if (served === mostMessages || clock.now() >= end) return true;
  return false;
}
