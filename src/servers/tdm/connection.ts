import { EventEmitter } from 'node:events';
import type { Client } from '../../bridge/control.js';
import type { Principal } from '../../session/policy.js';
import type { Cancel } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import { isLoopback } from '../access.js';
import type { ServerContext } from '../context.js';
import { LONGEST_TURN, takeTurn } from '../listen.js';
import type { Transport } from './transport.js';
import { decode, encode, type Message } from './wire/messages.js';

/** Bytes that wait to be sent: above the first a client is served no more, and above the second it is dropped. */
const BACKLOG = { pausing: 2 ** 18, longest: 2 ** 22 };
const MESSAGES_PER_TURN = 16;
/** A turn that ran out of time is followed by a rest, so that no client takes more than a fifth of the processor. */
const REST_PER_WORK = 4;
/** Seconds between looks at a backlog. */
const RETRY = 0.05;
/** Seconds in which a client that is dropped may read its last messages. */
const TIME_TO_HANG_UP = 2;

interface ConnectionEvents {
  message: [message: Message];
  closed: [hasVanished: boolean];
}

/** One client of the device manager, served by turns so that it disturbs no other. */
export class Connection extends EventEmitter<ConnectionEvents> implements Client {
  readonly label: string;
  readonly address: string;
  readonly principal: Principal;
  readonly #waiting: Buffer[] = [];
  #cancelTurn: Cancel | undefined;
  #isOpen = true;

  constructor(
    readonly transport: Transport,
    private readonly context: ServerContext,
    needsPassword: boolean,
  ) {
    super();
    const { access } = context;
    const { socket, headers = {} } = transport;
    // tdmclient names our own port as its origin, where no page is served.
    const isProgram = headers.origin === undefined || access.isOwnPage(headers);
    this.principal = Object.assign(access.identifyTool('Thymio Suite', socket), {
      isLocalProgram: isProgram && isLoopback(socket.remoteAddress),
      originFault: needsPassword ? undefined : access.originFault(headers, 'tdm'),
    });
    ({ label: this.label, address: this.address } = this.principal);
    transport.on('violation', (reason) => this.drop(reason));
    transport.on('closed', (hasVanished) => this.close(hasVanished));
    transport.on('frame', (frame) => {
      if (!this.#isOpen) return;
      this.#waiting.push(frame);
      if (this.#cancelTurn) transport.setReading(false);
      else this.#takeTurn();
    });
  }

  get group(): string | undefined {
    return this.principal.group;
  }

  send(message: Message | Uint8Array): void {
    const { socket } = this.transport;
    if (!this.#isOpen || socket.destroyed) return;
    if (socket.writableLength <= BACKLOG.longest)
      return this.transport.send(message instanceof Uint8Array ? message : encode(message));
    // Its robots are let go when the socket closes, and so not in the midst of what one of them is doing.
    this.#logDrop('it does not read what it is sent');
    socket.destroy();
  }

  /** Whether it has given a sign of life since the last call. */
  probe(): boolean {
    const isAlive = this.transport.probe();
    if (!this.transport.headers) this.send({ type: 'ping' });
    return isAlive;
  }

  drop(reason: string, hasVanished = false): void {
    if (this.#isOpen) this.#logDrop(reason);
    this.close(hasVanished);
  }

  close(hasVanished = false): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#cancelTurn?.();
    const { socket } = this.transport;
    if (!socket.destroyed) {
      this.transport.end();
      socket.once(
        'close',
        this.context.clock.after(TIME_TO_HANG_UP, () => socket.destroy()),
      );
    }
    this.emit('closed', hasVanished);
  }

  #logDrop(reason: string): void {
    this.context.log.info(`Dropped a Thymio Suite client at ${this.address}: ${reason}.`);
  }

  #takeTurn(): void {
    const { clock, bridge } = this.context;
    const isBackedUp = (): boolean => this.transport.socket.writableLength > BACKLOG.pausing;
    const began = clock.now();
    const waited = this.#waiting.length;
    takeTurn(clock, MESSAGES_PER_TURN, () => {
      const frame = this.#isOpen && !isBackedUp() && this.#waiting.shift();
      if (frame) this.#serve(frame);
      return Boolean(frame);
    });
    const spent = clock.now() - began;
    this.#cancelTurn = undefined;
    if (!this.#isOpen) return;
    if (waited === 0) return this.transport.setReading(true);
    if (this.#waiting.length > 0) bridge.stalls.noteBacklog();
    const rest = spent >= LONGEST_TURN ? Math.min(1, REST_PER_WORK * spent) : 0;
    this.#cancelTurn = clock.after(isBackedUp() ? RETRY : rest, () => this.#takeTurn());
  }

  #serve(frame: Buffer): void {
    let message: Message | undefined;
    try {
      message = decode(frame);
    } catch {
      return this.drop('it sent something that is no message of the device manager’s protocol');
    }
    try {
      if (message) this.emit('message', message);
    } catch (error) {
      this.context.log.error(
        `The device manager failed on a request to ${message?.type}: ${messageOf(error)}`,
      );
      this.close();
    }
  }
}
