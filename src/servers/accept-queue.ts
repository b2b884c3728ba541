import type { Server } from 'node:net';
import type { StallWatch } from '../bridge/stall-watch.js';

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
