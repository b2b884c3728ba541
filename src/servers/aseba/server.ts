import { createServer, type Server } from 'node:net';
import type { AsebaTargets } from '../../session/programs/targets.js';
import { InputError, messageOf } from '../../support/errors.js';
import { Turns } from '../../support/turns.js';
import type { ServerContext } from '../context.js';
import { CLIENT_SOCKETS, type Endpoint, formatEndpoint, listen } from '../listen.js';
import { Switchboard } from './switchboard.js';

const HIGHEST_PORT = 65535;

/** Announces a robot's port on the network, until the function that comes back is called. */
export type Advertise = (robotName: string, nodeId: number, port: number) => () => void;

interface Listener {
  readonly server: Server;
  readonly port: number;
  readonly switchboard: Switchboard;
  readonly withdraw: (() => void) | undefined;
}

/** A port for each Thymio: the k-th listens on the first port + k, or with 0 on any free one. */
export class AsebaServer {
  readonly #endpoint: Endpoint;
  readonly #context: ServerContext;
  readonly #advertise: Advertise | undefined;
  readonly #targets: AsebaTargets;
  readonly #listeners: Listener[] = [];

  constructor(endpoint: Endpoint, context: ServerContext, advertise?: Advertise) {
    this.#endpoint = endpoint;
    this.#context = context;
    this.#advertise = advertise;
    this.#targets = context.session.programs;
  }

  /** Each robot's port, in world order. */
  get ports(): number[] {
    return this.#listeners.map(({ port }) => port);
  }

  get clientCount(): number {
    return this.#listeners.reduce((count, { switchboard }) => count + switchboard.clients.size, 0);
  }

  async start(): Promise<void> {
    const turns = new Turns();
    await this.#followTargets();
    this.#targets.on('changed', () => {
      turns
        .take(() => this.#followTargets())
        .catch((error: unknown) => this.#context.log.error(messageOf(error)));
    });
  }

  close(): void {
    this.#listeners.splice(0).forEach(shut);
  }

  async #followTargets(): Promise<void> {
    const targets = this.#targets.all;
    const { host, port: first } = this.#endpoint;
    if (first + targets.length - 1 > HIGHEST_PORT) {
      throw new InputError(
        `${targets.length} Thymios need ports beyond ${HIGHEST_PORT}. Choose a lower --aseba-port.`,
      );
    }
    this.#listeners.splice(targets.length).forEach(shut);
    for (const [index, target] of targets.entries()) {
      const known = this.#listeners[index];
      if (known?.switchboard.target === target) continue;
      if (known) shut(known);
      const switchboard = new Switchboard(target, this.#context);
      const server = createServer(CLIENT_SOCKETS, (socket) => switchboard.accept(socket));
      const port = await listen(server, { host, port: first === 0 ? 0 : first + index }, '--aseba-port');
      server.on('error', (error) =>
        this.#context.log.warn(`An Aseba connection could not be accepted: ${error.message}`),
      );
      const { name } = target.robot;
      this.#listeners[index] = {
        server,
        port,
        switchboard,
        withdraw: this.#advertise?.(name, target.nodeId, port),
      };
      this.#context.log.info(
        `Aseba target ${name} (node ${target.nodeId}): ${formatEndpoint({ host, port })}`,
      );
    }
  }
}

function shut({ server, switchboard, withdraw }: Listener): void {
  withdraw?.();
  server.close();
  switchboard.dropAll();
}
