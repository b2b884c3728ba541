import { createServer, type Server } from 'node:net';
import type { AsebaTarget } from '../../programs/aseba/target.js';
import { InputError, messageOf } from '../../support/errors.js';
import { Turns } from '../../support/turns.js';
import type { ServerContext } from '../context.js';
import { CLIENT_SOCKETS, formatEndpoint, listen } from '../listen.js';
import { Switchboard } from './switchboard.js';

const HIGHEST_PORT = 65535;

/** Announces a robot's port on the network, until the function that comes back is called. */
export type Advertise = (robotName: string, nodeId: number, port: number) => () => void;

export interface AsebaPorts {
  readonly host: string;
  /** The k-th Thymio listens on this + k, or with 0 on any free port. Without it, each on its `asebaPort`, if it has one. */
  readonly port: number | undefined;
}

interface Listener {
  readonly server: Server;
  readonly nodeId: number;
  readonly wantedPort: number;
  readonly port: number;
  readonly name: string;
  readonly switchboard: Switchboard;
  readonly withdraw: (() => void) | undefined;
}

/** A port for each Thymio. */
export class AsebaServer {
  readonly #listeners = new Map<AsebaTarget, Listener>();

  constructor(
    private readonly wanted: AsebaPorts,
    private readonly context: ServerContext,
    private readonly advertise?: Advertise,
  ) {}

  /** In world order. */
  get ports(): number[] {
    return this.context.session.aseba.all.flatMap((target) => this.#listeners.get(target)?.port ?? []);
  }

  get clientCount(): number {
    return [...this.#listeners.values()].reduce(
      (count, { switchboard }) => count + switchboard.clients.size,
      0,
    );
  }

  async start(): Promise<void> {
    const { session, log } = this.context;
    const turns = new Turns();
    session.aseba.on('changed', () => {
      turns.take(() => this.#followTargets()).catch((error: unknown) => log.error(messageOf(error)));
    });
    await turns.take(() => this.#followTargets());
  }

  close(): void {
    for (const target of this.#listeners.keys()) this.#shut(target);
  }

  /** Robots may swap ports, so all that must go are closed before any is opened. */
  async #followTargets(): Promise<void> {
    const wanted = this.#wantedPorts();
    for (const [target, { wantedPort, nodeId, name }] of this.#listeners)
      if (wanted.get(target) !== wantedPort || target.nodeId !== nodeId || target.robot.name !== name)
        this.#shut(target);
    for (const [target, port] of wanted) if (!this.#listeners.has(target)) await this.#open(target, port);
  }

  #wantedPorts(): Map<AsebaTarget, number> {
    const { session, bridge } = this.context;
    const targets = session.aseba.all;
    const first = this.wanted.port;
    if (first !== undefined && first + targets.length - 1 > HIGHEST_PORT) {
      throw new InputError(
        `${targets.length} Thymios need ports beyond ${HIGHEST_PORT}. Choose a lower --aseba-port.`,
      );
    }
    const ownPorts = new Map(bridge.world.robots.map(({ name, asebaPort }) => [name, asebaPort]));
    return new Map(
      targets.flatMap((target, index) => {
        const port = first === undefined ? ownPorts.get(target.robot.name) : first && first + index;
        return port === undefined ? [] : [[target, port]];
      }),
    );
  }

  async #open(target: AsebaTarget, wantedPort: number): Promise<void> {
    const { log } = this.context;
    const { host } = this.wanted;
    const server = createServer(CLIENT_SOCKETS);
    const port = await listen(server, { host, port: wantedPort }, '--aseba-port');
    const { robot, nodeId } = target;
    const switchboard = new Switchboard(target, this.context);
    server.on('connection', (socket) => switchboard.accept(socket));
    server.on('error', (error) => log.warn(`An Aseba connection could not be accepted: ${error.message}`));
    const withdraw = this.advertise?.(robot.name, nodeId, port);
    this.#listeners.set(target, {
      server,
      nodeId,
      name: robot.name,
      wantedPort,
      port,
      switchboard,
      withdraw,
    });
    log.info(`Aseba target ${robot.name} (node ${nodeId}): ${formatEndpoint({ host, port })}`);
  }

  #shut(target: AsebaTarget): void {
    const listener = this.#listeners.get(target);
    this.#listeners.delete(target);
    listener?.withdraw?.();
    listener?.server.close();
    listener?.switchboard.close();
  }
}
