import { createServer as createHttpServer } from 'node:http';
import { createServer, type Socket } from 'node:net';
import { Refusal } from '../../support/errors.js';
import { plainAddress } from '../access.js';
import { CLIENT_SOCKETS, type Endpoint, listen, watchAcceptQueue } from '../listen.js';
import type { ServerContext } from '../context.js';
import { HttpForm, refuseMalformed } from './http-form.js';
import { hangUp } from './line-connection.js';
import { LineSession } from './line-session.js';

const MOST_CONNECTIONS = 4096;
/** Enough for one controller with a connection to each of 2,000 robots, and it leaves half for everyone else. */
const MOST_FROM_ONE_ADDRESS = 2048;
/** Seconds from opening a connection to naming a robot. Enough to type it by hand. */
const TIME_TO_CONNECT = 30;

export interface RobWorldServer {
  readonly port: number;
  readonly clientCount: number;
  close(): void;
}

/** RobWorld's port, on which the first byte picks the line protocol or HTTP. */
export async function startRobWorldServer(
  endpoint: Endpoint,
  context: ServerContext,
): Promise<RobWorldServer> {
  const { clock, log } = context;
  const form = new HttpForm(context);
  const http = createHttpServer({ requireHostHeader: false }, (request, response) =>
    form.serve(request, response),
  );
  http.on('clientError', (_, socket) => refuseMalformed(socket as Socket));
  const sockets = new Set<Socket>();
  const counts = new Map<string, number>();

  function accept(socket: Socket): void {
    socket.on('error', () => socket.destroy());
    const refuse = (reason: string): void => hangUp(socket, clock, new Refusal(reason, 'full'));
    const address = plainAddress(socket.remoteAddress);
    const count = counts.get(address) ?? 0;
    const cure = 'Close some, or drive many robots over one with {"connect": [NAME, ...]}.';
    if (sockets.size >= MOST_CONNECTIONS)
      return refuse(`There are ${sockets.size} connections already. ${cure}`);
    if (count >= MOST_FROM_ONE_ADDRESS) return refuse(`${address} has ${count} connections already. ${cure}`);
    counts.set(address, count + 1);
    sockets.add(socket);
    let giveUp = (refusal: Refusal): void => hangUp(socket, clock, refusal);
    const connected = clock.after(TIME_TO_CONNECT, () =>
      giveUp(
        new Refusal(`No robot was named within ${TIME_TO_CONNECT} s. Send {"connect": NAME} and a newline.`),
      ),
    );
    socket.once('close', () => {
      sockets.delete(socket);
      const left = (counts.get(address) ?? 1) - 1;
      if (left > 0) counts.set(address, left);
      else counts.delete(address);
      connected();
    });
    socket.once('readable', () => {
      const first = socket.read() as Buffer | null;
      if (!first || socket.writableEnded) return void socket.destroy();
      socket.unshift(first);
      if (/^[A-Z]/.test(first.toString('latin1', 0, 1))) {
        giveUp = () => socket.destroy();
        http.emit('connection', socket);
      } else {
        const session = new LineSession(socket, context, connected);
        giveUp = (refusal) => session.end(refusal);
      }
    });
  }

  const server = createServer({ ...CLIENT_SOCKETS, allowHalfOpen: true }, accept);
  watchAcceptQueue(server, context.bridge.stalls);
  const port = await listen(server, endpoint, '--port');
  server.on('error', (error) => log.warn(`A RobWorld connection could not be accepted: ${error.message}`));
  return {
    port,
    get clientCount() {
      return sockets.size;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
