import type { Socket } from 'node:net';
import type { Cancel, Clock } from '../../support/clock.js';
import { Refusal } from '../../support/errors.js';
import { takeTurn } from '../listen.js';
import { errorReply, toAsciiJson } from './replies.js';

/** A client that pipelines without end gets this many answers at a time, so that others get their turn. */
const LINES_PER_TURN = 64;
/** Seconds for which a client may leave the system's buffers full of its replies. */
const LONGEST_NOT_READING = 3;
/** Seconds. Closing at once would reset the connection, and the client could lose its last reply. */
const LINGER = 2;
/** Seconds until a line that got no answer is offered again, or a client that may be dead is probed again. */
const RETRY_AFTER = 0.02;
const NEWLINE = 0x0a;

export interface LineHandler {
  /** In bytes, for the line that begins with these. */
  longestLine(start: Buffer): number;
  /** Gives the reply, or nothing if the line should be offered again in a moment. Throws to end it all. */
  answer(line: string): string | Buffer | Promise<string> | undefined;
  /** Further lines have come, and must wait their turn. */
  backlog(): void;
  /** The client has closed its side while a promised reply is awaited. It may be dead, or only have no more to say. */
  halfClosed(): void;
  /** Comes once, however the connection ends. */
  ended(error: unknown): void;
}

/** One reply to each line of a socket, in order, with bounded memory and a fair share of the loop. */
export class LineConnection {
  #unread: Buffer = Buffer.alloc(0);
  #answeredBytes = 0;
  /** How much of the awaited reply has been sent already. */
  #sentAhead = 0;
  #cancelWait: Cancel | undefined;
  #state: 'open' | 'awaitingReply' | 'ended' = 'open';

  constructor(
    private readonly socket: Socket,
    private readonly clock: Clock,
    private readonly handler: LineHandler,
  ) {
    socket.on('data', (bytes: Buffer) => {
      if (this.#state === 'ended') return;
      this.#unread = this.#unread.length === 0 ? bytes : Buffer.concat([this.#unread, bytes]);
      if (!this.#cancelWait) this.#takeTurn();
    });
    socket.on('end', () =>
      this.#state === 'awaitingReply' ? this.#halfClosed() : (this.#cancelWait ?? this.#takeTurn()),
    );
    socket.on('drain', () => this.#takeTurn());
    socket.on('close', () => this.end());
  }

  /** Where in the client's bytes the line that is being answered begins, or else the next one. */
  get answeredBytes(): number {
    return this.#answeredBytes;
  }

  get receivedBytes(): number {
    return this.socket.bytesRead;
  }

  /** Whether more may wait in the system's buffers, which `receivedBytes` does not count. */
  get isFull(): boolean {
    return this.socket.readableLength >= this.socket.readableHighWaterMark;
  }

  /** Tells the client of the error, if there is one, and closes. */
  end(error?: unknown): void {
    if (this.#state === 'ended') return;
    this.#state = 'ended';
    this.#cancelWait?.();
    this.handler.ended(error);
    if (!this.socket.destroyed) hangUp(this.socket, this.clock, error, this.#sentAhead);
  }

  #takeTurn(): void {
    // Reading goes on during a step, up to a point, so that a client's death is noticed.
    if (this.#state === 'awaitingReply' && this.#unread.length > this.handler.longestLine(this.#unread))
      this.socket.pause();
    if (this.#state !== 'open') return;
    this.#cancelWait?.();
    this.#cancelWait = undefined;
    try {
      if (!takeTurn(this.clock, LINES_PER_TURN, () => this.#answerLine())) return;
      if (this.#unread.includes(NEWLINE)) this.#wait(0, () => this.#takeTurn());
      else this.#answerLine();
    } catch (error) {
      this.end(error);
    }
  }

  /** Says whether to go on with the next. */
  #answerLine(): boolean {
    const socket = this.socket;
    const length = this.#unread.indexOf(NEWLINE);
    const longest = this.handler.longestLine(this.#unread);
    if ((length < 0 ? this.#unread.length : length) > longest)
      throw new Refusal(`A line is longer than ${longest} bytes. End each request with a newline.`);
    if (length < 0 && socket.readableEnded) this.end();
    else if (length < 0) socket.resume();
    else if (socket.writableNeedDrain) {
      const refusal = new Refusal('The replies are not being read. Read one for each request.');
      this.#wait(LONGEST_NOT_READING, () => this.end(refusal));
    } else return this.#reply(length);
    return false;
  }

  #reply(length: number): boolean {
    const reply = this.handler.answer(this.#unread.toString('utf8', 0, length));
    if (reply === undefined) {
      this.#wait(RETRY_AFTER, () => this.#takeTurn());
      return false;
    }
    this.#unread = this.#unread.subarray(length + 1);
    this.#answeredBytes += length + 1;
    if (reply instanceof Promise) this.#awaitReply(reply);
    else this.socket.write(reply);
    return this.#state === 'open';
  }

  #awaitReply(reply: Promise<string>): void {
    this.#state = 'awaitingReply';
    if (this.socket.readableEnded) this.#halfClosed();
    else if (this.#unread.length <= this.handler.longestLine(this.#unread)) this.socket.resume();
    reply.then(
      (text) => {
        if (this.#state === 'ended') return;
        this.#state = 'open';
        this.#cancelWait?.();
        this.socket.write(text.slice(this.#sentAhead));
        this.#sentAhead = 0;
        if (this.#unread.includes(NEWLINE)) this.#wait(0, () => this.#takeTurn());
        else this.#takeTurn();
      },
      (error: unknown) => this.end(error),
    );
  }

  #halfClosed(): void {
    this.handler.halfClosed();
    if (this.#state === 'awaitingReply') this.#probe();
  }

  /**
   * Only a dead client's system refuses a byte, so the brace that begins every reply goes ahead. That refusal
   * shows at the next write, even of nothing, and closes the socket.
   */
  #probe(): void {
    this.socket.write('{'.slice(this.#sentAhead));
    this.#sentAhead = 1;
    this.#cancelWait = this.clock.after(RETRY_AFTER, () => this.#probe());
  }

  #wait(seconds: number, action: () => void): void {
    this.handler.backlog();
    this.socket.pause();
    this.#cancelWait = this.clock.after(seconds, action);
  }
}

/** Closes a socket of the line protocol, after a last line that tells of the error if there is one. */
export function hangUp(socket: Socket, clock: Clock, error?: unknown, sentAhead = 0): void {
  const message =
    error instanceof Refusal ? error.message : 'robobridge failed on this request. See its log.';
  socket.resume().end(error === undefined ? '' : `${toAsciiJson(errorReply(message))}\n`.slice(sentAhead));
  socket.once(
    'close',
    clock.after(LINGER, () => socket.destroy()),
  );
}
