import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type Clock, within } from '../../support/clock.js';
import type { Link, LinkEvents, Watchdog } from './link.js';
import { WatchdogProcess } from './watchdog.js';

/** Seconds. A port whose far end is gone may never finish a write. */
const LONGEST_FLUSH = 0.5;

/** A link over a serial port or a socket. */
export class StreamLink extends EventEmitter<LinkEvents> implements Link {
  readonly #stream: Duplex;
  readonly #clock: Clock;
  readonly #release: () => Promise<void>;
  #writesUnderWay = 0;
  #watchdog: WatchdogProcess | undefined;
  #closing: Promise<void> | undefined;

  /**
   * `release` gives the port or socket back to the system, and `handle` is what a child process can inherit of it.
   * `writeNow` bypasses the stream, and counts what left.
   */
  constructor(
    stream: Duplex,
    clock: Clock,
    release: () => Promise<void>,
    private readonly handle?: number | Socket,
    private readonly writeNow?: (bytes: Uint8Array) => number,
  ) {
    super();
    this.#stream = stream;
    this.#clock = clock;
    this.#release = release;
    stream.on('data', (bytes: Buffer) => {
      if (!this.#closing) this.emit('data', bytes);
    });
    stream.on('error', (error) => this.#lose(`the link failed (${error.message})`));
    stream.on('close', () => this.#lose('it was unplugged, switched off or closed the link'));
  }

  get busy(): boolean {
    return this.#writesUnderWay > 0;
  }

  write(bytes: Uint8Array): void {
    if (this.#closing) return;
    const written = this.busy ? 0 : (this.writeNow?.(bytes) ?? 0);
    if (written === bytes.length) return;
    this.#writesUnderWay++;
    this.#stream.write(bytes.subarray(written), () => {
      if (--this.#writesUnderWay === 0) this.emit('idle');
    });
  }

  startWatchdog(stop: Uint8Array, onFailure: () => void): Watchdog | undefined {
    // On Windows, a child inherits neither kind of handle.
    if (this.handle === undefined || this.#closing || process.platform === 'win32') return undefined;
    return (this.#watchdog = new WatchdogProcess(
      this.handle,
      stop,
      () => void (this.#closing ?? onFailure()),
    ));
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#flushAndRelease());
  }

  async #flushAndRelease(): Promise<void> {
    if (this.busy)
      await within(this.#clock, LONGEST_FLUSH, new Promise<void>((idle) => this.once('idle', idle)));
    await within(this.#clock, LONGEST_FLUSH, Promise.all([this.#watchdog?.close(), this.#release()]));
  }

  #lose(reason: string): void {
    if (this.#closing) return;
    this.#writesUnderWay = 0;
    void this.close();
    this.emit('lost', reason);
  }
}
