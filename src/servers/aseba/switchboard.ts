import type { Socket } from 'node:net';
import { Decoder, encode } from '../../aseba/codec.js';
import { isQuery, type Message } from '../../aseba/messages.js';
import type { AsebaTarget } from '../../programs/aseba/target.js';
import { authorize, type Principal } from '../../session/policy.js';
import { messageOf, Refusal } from '../../support/errors.js';
import type { ServerContext } from '../context.js';
import { takeTurn } from '../listen.js';
import { carefulWriter } from './careful-writer.js';

const MOST_CLIENTS = 32;
/** Bytes that may wait for a client that does not read. */
const LONGEST_BACKLOG = 2 ** 20;
/** A client that floods is served this many messages at a time, so that others get their turn. */
const MESSAGES_PER_TURN = 16;
/** With more messages than this still to be served, a client is not read. */
const MOST_WAITING = 256;

interface Client extends Principal {
  readonly socket: Socket;
  write(bytes: Uint8Array): void;
}

/** The clients of one Aseba target. As on an Aseba switch, all of them hear what the robot has to say. */
export class Switchboard {
  readonly clients = new Set<Client>();
  /** Answers that a query gets at once go to its sender alone, so that no client can flood another. */
  #asker: Client | undefined;

  constructor(
    readonly target: AsebaTarget,
    private readonly context: ServerContext,
  ) {
    target.on('message', this.#show).on('replaced', this.#dropAll);
  }

  accept(socket: Socket): void {
    const client = Object.assign(this.context.access.identifyTool('Aseba', socket), {
      socket,
      write: carefulWriter(socket),
    });
    socket.on('error', () => socket.destroy());
    if (this.clients.size >= MOST_CLIENTS)
      return this.#drop(client, `the robot has ${MOST_CLIENTS} clients already.`);
    this.clients.add(client);

    const decoder = new Decoder();
    let waiting: ReturnType<Decoder['push']> = [];
    let hasLeft = false;
    // A loader may hang up straight after its last message, which must still arrive.
    const serve = (): void => {
      const { clock } = this.context;
      takeTurn(clock, MESSAGES_PER_TURN, () => {
        const message = this.clients.has(client) && waiting.shift();
        if (!message) return false;
        if (message.type === 'malformed') this.#drop(client, `${message.reason}.`);
        else this.#pass(message, client);
        return true;
      });
      if (!this.clients.has(client)) return;
      if (waiting.length > 0) {
        this.context.bridge.stalls.noteBacklog();
        clock.after(0, serve);
      } else if (hasLeft) this.#remove(client);
      else socket.resume();
    };
    socket.on('data', (bytes) => {
      const isServed = waiting.length > 0;
      waiting = waiting.concat(decoder.push(bytes));
      if (waiting.length > MOST_WAITING) socket.pause();
      if (!isServed) serve();
    });
    socket.on('close', () => {
      hasLeft = true;
      if (waiting.length === 0) this.#remove(client);
    });
  }

  close(): void {
    this.target.off('message', this.#show).off('replaced', this.#dropAll);
    this.#dropAll();
  }

  readonly #show = (message: Message): void =>
    this.#send(message, this.#asker ? [this.#asker] : this.clients);

  readonly #dropAll = (): void => {
    for (const client of this.clients) this.#remove(client);
  };

  #pass(message: Message, client: Client): void {
    const { target } = this;
    try {
      if (!isQuery(message))
        authorize(client, 'drive', { arena: this.context.bridge, robot: target.robot.name });
      if (message.type === 'userEvent')
        this.#send(
          message,
          [...this.clients].filter((other) => other !== client),
        );
      this.#asker = isQuery(message) ? client : undefined;
      target.receive(message, client);
    } catch (error) {
      if (!(error instanceof Refusal))
        return this.#drop(client, `its ${message.type} failed: ${messageOf(error)}`);
      this.context.log.info(`Refused an Aseba client at ${client.address}: ${error.message}`);
      this.#send({ type: 'nodeError', source: target.nodeId, pc: 0, text: error.message }, [client]);
    } finally {
      this.#asker = undefined;
    }
  }

  #send(message: Message, clients: Iterable<Client>): void {
    let bytes: Buffer | undefined;
    for (const client of clients) {
      if (client.socket.writableLength > LONGEST_BACKLOG)
        this.#drop(client, 'it does not read what it is sent.');
      else client.write((bytes ??= encode(message)));
    }
  }

  #drop(client: Client, reason: string): void {
    this.context.log.info(
      `Dropped an Aseba client of ${this.target.robot.name} at ${client.address}: ${reason}`,
    );
    this.#remove(client);
  }

  #remove(client: Client): void {
    this.clients.delete(client);
    client.socket.destroy();
    this.target.forget(client);
  }
}
