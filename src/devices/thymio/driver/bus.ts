import { Decoder, encode, type Header } from '../../../aseba/codec.js';
import { HOST_ID, type MessageBody } from '../../../aseba/messages.js';
import { MAX_EVENT_WORDS } from '../../../aseba/vm/processor.js';
import type { Link } from '../../links/link.js';
import { type Clock, sleep } from '../../../support/clock.js';
import { Failure } from '../../../support/errors.js';
import { Channel, HOST_PROTOCOL, SHORT_MESSAGE_WORDS } from './channel.js';

/** Seconds between two calls for nodes. */
const ROLL_CALL = 0.08;
/** A robot in an endless handler takes one message every half second, and a STOP would wait behind each call. */
const BRISK_CALLS = 3;
const SLOW_ROLL_CALL = 0.5;
/** The radio loses messages, so the list is complete only after this many calls without a new answer. */
const QUIET_CALLS = 4;
/** The id of every robot that has no radio, and so is alone on its link. */
export const CABLED_NODE = 1;
/** Protocol 4 answers only with its whole description, so it is called once in this many times. */
const OLD_PROTOCOL_EVERY = 2;
/** Seconds between two looks for a first answer. */
const LOOK_AGAIN = 0.01;
/** A robot too old to answer a call for nodes still answers when its program is ended. */
const SIGNS_OF_A_NODE: MessageBody['type'][] = ['nodePresent', 'description', 'executionState'];

/** One link to Aseba nodes: a robot on its cable, or all those behind a dongle. */
export class AsebaBus {
  readonly #link: Link;
  readonly #decoder = new Decoder((header) => this.#isExpected(header));
  readonly #channels = new Map<number, Channel>();
  readonly #rollCalls = new Set<Set<number>>();
  #users = 0;
  #closed = false;
  #closing: Promise<void> | undefined;

  constructor(
    link: Link,
    readonly clock: Clock,
  ) {
    this.#link = link;
    link.on('data', this.#receive).on('idle', this.#announceIdle).on('lost', this.#end);
  }

  /** True once it is closed or lost. */
  get closed(): boolean {
    return this.#closed;
  }

  get busy(): boolean {
    return this.#link.busy;
  }

  send(...messages: MessageBody[]): void {
    if (!this.#closed) this.#link.write(Buffer.concat(messages.map(encode)));
  }

  /** The ids of the nodes that answer, in ascending order. Takes `seconds` only if none does. */
  async discover(seconds: number): Promise<number[]> {
    const found = new Set<number>();
    this.#rollCalls.add(found);
    const deadline = this.clock.now() + seconds;
    for (let call = 0, quiet = 0; !this.#closed && this.clock.now() < deadline; call++) {
      const known = found.size;
      if (this.#channels.size === 0 && known === 0) this.#decoder.dropPending();
      this.send({ type: 'listNodes', version: HOST_PROTOCOL });
      // Only a cable carries protocol 4, and behind a dongle every robot would answer at length.
      if (known === 0 && this.#channels.size === 0 && call > 0 && call % OLD_PROTOCOL_EVERY === 0)
        this.send({ type: 'getDescription', version: 4 });
      const nextCall = Math.min(deadline, this.clock.now() + SLOW_ROLL_CALL);
      do await sleep(this.clock, ROLL_CALL);
      while (found.size === 0 && call + 1 >= BRISK_CALLS && !this.closed && this.clock.now() < nextCall);
      quiet = found.size > known ? 0 : quiet + 1;
      const isCabled = found.size === 1 && found.has(CABLED_NODE);
      if (found.size > 0 && quiet >= (isCabled ? 1 : QUIET_CALLS)) break;
    }
    this.#rollCalls.delete(found);
    return [...found].sort((a, b) => a - b);
  }

  /** Calls only once, so that no further call waits in a busy robot. Gives the first node that answers in time. */
  async firstToAnswer(seconds: number): Promise<number | undefined> {
    const found = new Set<number>();
    this.#rollCalls.add(found);
    const deadline = this.clock.now() + seconds;
    this.send({ type: 'listNodes', version: HOST_PROTOCOL });
    while (found.size === 0 && !this.#closed && this.clock.now() < deadline)
      await sleep(this.clock, LOOK_AGAIN);
    this.#rollCalls.delete(found);
    return [...found][0];
  }

  /** Keeps the link open until the function that comes back is called. The last such call closes it. */
  hold(): () => Promise<void> {
    this.#users++;
    return () => (--this.#users === 0 ? this.close() : Promise.resolve());
  }

  /** The channel holds the bus until it is closed. */
  open(nodeId: number): Channel {
    if (this.#closed) throw new Failure('the link closed before the robot answered. Check its cable.');
    if (this.#channels.has(nodeId))
      throw new Failure(`node ${nodeId} is already in use. Give each device its own ?node=ID.`);
    const release = this.hold();
    const channel = new Channel(nodeId, this, () => {
      this.#channels.delete(nodeId);
      return release();
    });
    this.#channels.set(nodeId, channel);
    return channel;
  }

  close(): Promise<void> {
    this.#closing ??= this.#link.close();
    this.#end('the link was closed');
    return this.#closing;
  }

  /** The framing has no sync marker. The fewer headers pass, the sooner garbage is behind us. */
  #isExpected({ type, source, length }: Header): boolean {
    if (source === HOST_ID || type === 'bootloader') return false;
    // A stored program may emit until it is stopped.
    if (type === 'userEvent') return this.#channels.has(source) && length <= 2 * MAX_EVENT_WORDS;
    return type !== 'variables' || length <= 2 * (1 + SHORT_MESSAGE_WORDS);
  }

  readonly #receive = (bytes: Buffer): void => {
    for (const message of this.#decoder.push(bytes)) {
      if (message.type === 'malformed') {
        for (const channel of this.#channels.values()) channel.emit('skipped', message.skipped);
        continue;
      }
      if (SIGNS_OF_A_NODE.includes(message.type))
        for (const found of this.#rollCalls) found.add(message.source);
      this.#channels.get(message.source)?.emit('message', message);
    }
  };

  readonly #announceIdle = (): void => {
    for (const channel of this.#channels.values()) channel.emit('idle');
  };

  readonly #end = (reason: string): void => {
    if (this.#closed) return;
    this.#closed = true;
    this.#link.off('data', this.#receive).off('idle', this.#announceIdle).off('lost', this.#end);
    for (const channel of [...this.#channels.values()]) channel.emit('lost', reason);
  };
}
