import { EventEmitter } from 'node:events';
import type { Message, MessageBody, MessageOf } from '../../../aseba/messages.js';
import type { Clock } from '../../../support/clock.js';
import { Failure } from '../../../support/errors.js';

/** The highest protocol that we speak. */
export const HOST_PROTOCOL = 9;
/** The most words in a request or a reply that stays under 100 bytes, and that no firmware splits. */
export const SHORT_MESSAGE_WORDS = 44;

/** Seconds until a request is repeated: brisk at first, then with more patience for a slow link. */
const RETRY_AFTER = [0.15, 0.15, 0.2, 0.2, 0.3, 0.3, 0.4, 0.5, 0.8];

export interface ChannelEvents {
  message: [message: Message];
  idle: [];
  skipped: [bytes: number];
  lost: [reason: string];
}

/** What a channel needs of its bus. */
export interface Carrier {
  readonly clock: Clock;
  readonly busy: boolean;
  send(...messages: MessageBody[]): void;
}

/** The conversation with one node of a bus. */
export class Channel extends EventEmitter<ChannelEvents> {
  readonly clock: Clock;
  readonly #bus: Carrier;
  readonly #release: () => Promise<void>;
  /** Ends each wait that is under way. */
  readonly #waits = new Set<() => void>();
  #endedBecause: string | undefined;
  #closing: Promise<void> | undefined;

  constructor(
    readonly nodeId: number,
    bus: Carrier,
    release: () => Promise<void>,
  ) {
    super();
    this.clock = bus.clock;
    this.#bus = bus;
    this.#release = release;
    this.once('lost', (reason) => this.#end(reason));
  }

  get busy(): boolean {
    return this.#bus.busy;
  }

  /** The messages leave in one write. */
  send(...messages: MessageBody[]): void {
    if (this.#endedBecause === undefined) this.#bus.send(...messages);
  }

  command(type: 'run' | 'stop'): MessageBody {
    return { type, target: this.nodeId };
  }

  read(start: number, count: number): MessageBody {
    return { type: 'getVariables', target: this.nodeId, start, count };
  }

  write(start: number, values: readonly number[]): MessageBody {
    return { type: 'setVariables', target: this.nodeId, start, values };
  }

  /** Sends, then waits until `pick` makes something of a message. Gives nothing after `seconds`. */
  async ask<Answer>(
    request: MessageBody[],
    seconds: number,
    pick: (message: Message) => Answer | undefined,
  ): Promise<Answer | undefined> {
    this.#throwIfEnded();
    const answer = await new Promise<Answer | undefined>((resolve) => {
      const finish = (picked?: Answer): void => {
        cancel();
        this.off('message', listen);
        this.#waits.delete(finish);
        resolve(picked);
      };
      const listen = (message: Message): void => {
        const picked = pick(message);
        if (picked !== undefined) finish(picked);
      };
      const cancel = this.clock.after(seconds, finish);
      this.#waits.add(finish);
      this.on('message', listen);
      this.send(...request);
    });
    this.#throwIfEnded();
    return answer;
  }

  /** Repeats an attempt until it gives something. `stage` completes "node 1 did not answer ...". */
  async insist<Answer>(
    stage: string,
    attempt: (seconds: number) => Promise<Answer | undefined>,
  ): Promise<Answer> {
    for (const seconds of RETRY_AFTER) {
      const answer = await attempt(seconds);
      if (answer !== undefined) return answer;
    }
    throw new Failure(
      `node ${this.nodeId} did not answer ${stage}. Check that the robot is on, and plugged in or within the dongle's range.`,
    );
  }

  /** Repeats a request until a reply of this type comes. */
  request<Type extends Message['type']>(
    stage: string,
    request: MessageBody[],
    type: Type,
    accept: (reply: MessageOf<Type>) => boolean = () => true,
  ): Promise<MessageOf<Type>> {
    const isReply = (message: Message): message is MessageOf<Type> => message.type === type;
    return this.insist(stage, (seconds) =>
      this.ask(request, seconds, (message) => (isReply(message) && accept(message) ? message : undefined)),
    );
  }

  async fetch(stage: string, start: number, count: number): Promise<readonly number[]> {
    const matches = (reply: MessageOf<'variables'>): boolean =>
      reply.start === start && reply.values.length === count;
    return (await this.request(stage, [this.read(start, count)], 'variables', matches)).values;
  }

  /** A write has no reply, so this reads the words back. */
  async writeSurely(stage: string, start: number, values: readonly number[]): Promise<void> {
    await this.request(
      stage,
      [this.write(start, values), this.read(start, values.length)],
      'variables',
      (reply) => reply.start === start && reply.values.join() === values.join(),
    );
  }

  /** For a message that has no reply and cannot be checked: sends it twice, and waits until the robot is past it. */
  async sendUnanswered(stage: string, message: MessageBody): Promise<void> {
    const isMarker = ({ start, values }: MessageOf<'variables'>): boolean =>
      start === 0 && values.length === 2;
    await this.request(stage, [message, message, this.read(0, 2)], 'variables', isMarker);
  }

  close(): Promise<void> {
    this.#end('the connection was closed');
    return (this.#closing ??= this.#release());
  }

  #end(reason: string): void {
    this.#endedBecause ??= reason;
    for (const finish of this.#waits) finish();
  }

  #throwIfEnded(): void {
    if (this.#endedBecause !== undefined) throw new Failure(this.#endedBecause);
  }
}
