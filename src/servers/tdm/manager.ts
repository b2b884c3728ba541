import { objectionTo } from '../../session/policy.js';
import type { Cancel } from '../../support/clock.js';
import type { ServerContext } from '../context.js';
import { Guesses } from '../secrets.js';
import { Connection } from './connection.js';
import { Dispatcher } from './dispatch.js';
import { stableId } from './ids.js';
import { Roster } from './roster.js';
import type { Transport } from './transport.js';
import { LARGEST_MESSAGE, type Message, PROTOCOL_VERSION } from './wire/messages.js';

/** Seconds between two looks at the robots, as with Mobsya's device manager. */
const POLL = 0.1;
const POLLS_PER_PING = 25;
const POLLS_PER_PROBE = 10;
/** Probes that a client may miss. Counting them, and not seconds, blames no client for a stall of ours. */
const SILENCE = { stopsRealRobots: 3, dropsClient: 20 };

/** The clients of the device manager, from their handshake on. */
export class DeviceManager {
  readonly #guesses: Guesses;
  readonly #roster: Roster;
  readonly #dispatcher: Dispatcher;
  /** With the probes that each has missed in a row. */
  readonly #clients = new Map<Connection, number>();
  #identity = { uuid: '', webSocketPort: 0 };
  #cancelPoll: Cancel | undefined;
  #polls = 0;

  constructor(
    private readonly password: string | undefined,
    private readonly context: ServerContext,
  ) {
    this.#guesses = new Guesses(context.clock);
    this.#roster = new Roster(context.session.aseba);
    this.#dispatcher = new Dispatcher(this.#roster, context);
  }

  /** Gives the id by which the Suite knows this device manager. */
  introduceAs(port: number, webSocketPort: number): string {
    this.#identity = { uuid: stableId('device manager', String(port)), webSocketPort };
    return this.#identity.uuid;
  }

  accept(transport: Transport, onGreeted: () => void): void {
    const client = new Connection(transport, this.context, this.password !== undefined);
    client.on('message', (message) => {
      if (this.#clients.has(client)) this.#dispatcher.serve(message, client);
      else if (this.#greet(message, client)) onGreeted();
    });
    client.on('closed', (hasVanished) => {
      if (this.#clients.delete(client)) this.#roster.remove(client, hasVanished);
    });
  }

  close(): void {
    for (const client of this.#clients.keys()) client.close();
    this.#cancelPoll?.();
    this.#roster.close();
  }

  #greet(message: Message, client: Connection): boolean {
    const objection =
      message.type === 'handshake'
        ? this.#faultOfPassword(client, message.password)
        : 'its first message was no handshake';
    if (message.type !== 'handshake' || objection !== undefined) {
      client.drop(objection ?? '');
      return false;
    }
    const isUnderstood = message.leastVersion <= PROTOCOL_VERSION && message.version >= PROTOCOL_VERSION;
    client.send({
      type: 'handshake',
      leastVersion: PROTOCOL_VERSION,
      version: isUnderstood ? PROTOCOL_VERSION : 0,
      largestMessage: LARGEST_MESSAGE,
      token: new Uint8Array(),
      // A closing Suite shuts down the first device manager that says yes, taking it for its own.
      isLocalPeer: 0,
      // The Suite hands this to the apps that it starts. Only a client that has given it gets this far.
      password: message.password,
      ...this.#identity,
    });
    if (!isUnderstood) {
      client.drop(
        `it needs version ${message.leastVersion} of the protocol, and we have ${PROTOCOL_VERSION}`,
      );
      return false;
    }
    this.#clients.set(client, 0);
    this.#roster.add(client, !objectionTo(client.principal, 'stop', { arena: this.context.bridge }));
    this.#cancelPoll ??= this.context.clock.after(POLL, () => this.#poll());
    return true;
  }

  /** The Suite's dialog insists on a password, so any passes if none is set. */
  #faultOfPassword({ address }: Connection, offered: string): string | undefined {
    if (this.password === undefined) return undefined;
    if (offered === '') return 'it gave no password. It needs that of --tdm-password';
    return {
      right: undefined,
      wrong: 'its password is not that of --tdm-password',
      'too many': 'too many wrong passwords came from there. Wait a minute',
    }[this.#guesses.judge(address, offered, this.password)];
  }

  #poll(): void {
    this.#cancelPoll =
      this.#clients.size > 0 ? this.context.clock.after(POLL, () => this.#poll()) : undefined;
    this.#polls++;
    this.#roster.refresh();
    if (this.#polls % POLLS_PER_PROBE === 0) this.#probe();
    if (this.#polls % POLLS_PER_PING === 0)
      for (const client of this.#clients.keys()) client.send({ type: 'ping' });
    for (const node of this.#roster.nodes) node.poll(this.context.bridge.options);
  }

  /** A laptop that is closed does not hang up. */
  #probe(): void {
    const { nodes } = this.#roster;
    for (const [client, missedBefore] of this.#clients) {
      const held = nodes.filter((node) => node.responsible === client);
      const missed = held.length === 0 || client.probe() ? 0 : missedBefore + 1;
      if (this.#clients.has(client)) this.#clients.set(client, missed);
      for (const node of held) node.noteProbe(client, missed === 0);
      if (missed >= SILENCE.dropsClient) client.drop(`it has been silent for ${missed} s`, true);
      if (missed !== SILENCE.stopsRealRobots) continue;
      for (const node of held.filter((each) => each.stopIfPhysical(client))) {
        const reason = `${node.name} was stopped: ${client.label} has not answered for ${missed} s.`;
        this.context.log.warn(reason);
        node.explain(client, reason);
      }
    }
  }
}
