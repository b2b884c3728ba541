import { createServer as createHttpServer } from 'node:http';
import { createServer, type Socket } from 'node:net';
import { WebSocketServer } from 'ws';
import type { Cancel } from '../../support/clock.js';
import { Announcer, listenedAddresses } from '../announcer.js';
import type { ServerContext } from '../context.js';
import { CLIENT_SOCKETS, listen } from '../listen.js';
import { formatUuid } from './ids.js';
import { DeviceManager } from './manager.js';
import { TcpTransport, WebSocketTransport } from './transport.js';
import { LARGEST_MESSAGE } from './wire/messages.js';

const MOST_CONNECTIONS = 512;
/** So that one machine cannot take them all. A class behind one router still fits. */
const MOST_PER_ADDRESS = 128;
/** Seconds from opening a connection to the handshake. */
const TIME_TO_GREET = 10;

export interface TdmOptions {
  readonly host: string;
  readonly port: number;
  readonly webSocketPort: number;
  readonly password?: string | undefined;
}

export interface TdmServer {
  readonly port: number;
  readonly webSocketPort: number;
  readonly clientCount: number;
  /** Lets Thymio Suite find it by zeroconf, until the function that comes back is called. */
  announce(): Promise<Cancel | undefined>;
  close(): void;
}

/** The two ports of a Thymio Device Manager. */
export async function startTdmServer(options: TdmOptions, context: ServerContext): Promise<TdmServer> {
  const { clock, log } = context;
  const manager = new DeviceManager(options.password, context);
  /** With what cancels the wait for its handshake. */
  const sockets = new Map<Socket, () => void>();

  function admit(socket: Socket): boolean {
    const { remoteAddress } = socket;
    const neighbours = [...sockets.keys()].filter((other) => other.remoteAddress === remoteAddress);
    if (sockets.size >= MOST_CONNECTIONS || neighbours.length >= MOST_PER_ADDRESS) {
      log.warn(`Refused a Thymio Suite client at ${remoteAddress}: there are too many connections already.`);
      socket.destroy();
      return false;
    }
    const cancel = clock.after(TIME_TO_GREET, () => socket.destroy());
    sockets.set(socket, cancel);
    socket.once('close', () => sockets.delete(socket) && cancel());
    return true;
  }

  const tcp = createServer(CLIENT_SOCKETS, (socket) => {
    if (admit(socket)) manager.accept(new TcpTransport(socket), () => sockets.get(socket)?.());
  });
  const upgrader = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: LARGEST_MESSAGE,
  });
  const http = createHttpServer(CLIENT_SOCKETS, (_, response) => {
    response.writeHead(426, { 'Content-Type': 'text/plain', Connection: 'close' });
    response.end('This is the WebSocket port of a Thymio Device Manager. The viewer is on --web-port.\n');
  });
  http.on('connection', admit);
  http.on('upgrade', (request, _, head) => {
    const { socket, headers } = request;
    upgrader.handleUpgrade(request, socket, head, (webSocket) =>
      manager.accept(new WebSocketTransport(webSocket, socket, headers), () => sockets.get(socket)?.()),
    );
  });

  function close(): void {
    tcp.close();
    http.close();
    manager.close();
    for (const socket of sockets.keys()) socket.destroy();
  }

  try {
    const { host } = options;
    const webSocketPort = await listen(http, { host, port: options.webSocketPort }, '--tdm-ws-port');
    const port = await listen(tcp, { host, port: options.port }, '--tdm-port');
    for (const server of [tcp, http])
      server.on('error', (error) =>
        log.warn(`A Thymio Suite client could not be accepted: ${error.message}`),
      );
    const uuid = manager.introduceAs(port, webSocketPort);
    return {
      port,
      webSocketPort,
      close,
      async announce() {
        const addresses = await listenedAddresses(host);
        if (addresses.length === 0)
          return void log.warn(`Thymio Suite cannot find ${host} by itself: it is not IPv4.`);
        const txt = { uuid: formatUuid(uuid), 'ws-port': webSocketPort };
        return new Announcer(addresses, context).announce({
          name: 'Thymio Device Manager',
          type: 'mobsya',
          port,
          txt,
        });
      },
      get clientCount() {
        return sockets.size;
      },
    };
  } catch (error) {
    close();
    throw error;
  }
}
