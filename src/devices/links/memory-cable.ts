import { EventEmitter } from 'node:events';
import type { Clock } from '../../support/clock.js';
import { Failure } from '../../support/errors.js';
import type { Link, LinkEvents } from './link.js';

/** The robot's end of a cable. */
export interface FarEnd {
  connect(send: (bytes: Uint8Array) => void): void;
  disconnect(): void;
  receive(bytes: Uint8Array): void;
}

type Direction = 'toRobot' | 'toHost';

/** A cable to an emulated robot in the same process. It can be slow, stall, garble, fail one way and be pulled. */
export class MemoryCable {
  /** Sees all bytes that enter the cable, and says what arrives in their place. */
  tamper: (bytes: Uint8Array, direction: Direction) => Uint8Array | undefined = (bytes) => bytes;
  #link: CableLink | undefined;
  #pluggedIn = true;
  #deadDirection: Direction | undefined;
  #stalledUntil = -Infinity;
  readonly #inFlight: { due: number; arrive: () => void }[] = [];

  /** `delay` is in seconds, each way. */
  constructor(
    readonly farEnd: FarEnd,
    readonly clock: Clock,
    readonly delay = 0,
  ) {}

  get stalled(): boolean {
    return this.clock.now() < this.#stalledUntil;
  }

  open(): Link {
    if (!this.#pluggedIn) throw new Failure('there is no such device. Plug it in.');
    if (this.#link) throw new Failure('the port is busy. Close the link that holds it.');
    const link: CableLink = new CableLink(
      this,
      (bytes) => this.#carry(link, this.#pass(bytes, 'toRobot'), (arrived) => this.farEnd.receive(arrived)),
      () => new Promise((flushed) => this.#enqueue(link, () => this.#hangUp(link), flushed)),
    );
    this.#link = link;
    this.farEnd.connect((bytes) => this.inject(this.#pass(bytes, 'toHost')));
    return link;
  }

  /** What is still on its way is lost. */
  unplug(): void {
    this.#pluggedIn = false;
    const link = this.#link;
    if (!link) return;
    this.#hangUp(link);
    if (link.open) link.emit('lost', 'it was unplugged');
    link.open = false;
  }

  plugIn(): void {
    this.#pluggedIn = true;
  }

  /** Loses all that goes this way until `mend`, and tells neither end. */
  cut(direction: Direction): void {
    this.#deadDirection = direction;
  }

  mend(): void {
    this.#deadDirection = undefined;
  }

  /** Sends bytes to the host as if the robot had. */
  inject(bytes: Uint8Array | undefined): void {
    const link = this.#link;
    if (link) this.#carry(link, bytes, (arrived) => link.open && link.emit('data', arrived));
  }

  /** Nothing arrives for this long, and then everything does. */
  stall(seconds: number): void {
    this.#stalledUntil = Math.max(this.#stalledUntil, this.clock.now() + seconds);
    this.clock.after(seconds, () => {
      if (!this.stalled) this.#link?.emit('idle');
    });
  }

  #pass(bytes: Uint8Array, direction: Direction): Uint8Array | undefined {
    return direction === this.#deadDirection ? undefined : this.tamper(bytes, direction);
  }

  #hangUp(link: CableLink): void {
    if (this.#link !== link) return;
    this.#link = undefined;
    this.farEnd.disconnect();
  }

  #carry(link: CableLink, bytes: Uint8Array | undefined, arrive: (bytes: Buffer) => void): void {
    if (!bytes?.length) return;
    const copy = Buffer.from(bytes);
    this.#enqueue(link, () => arrive(copy));
  }

  #enqueue(link: CableLink, arrive: () => void, done?: () => void): void {
    const due = this.clock.now() + this.delay;
    const settle = (): void => {
      if (this.#link === link) arrive();
      done?.();
    };
    if (this.#inFlight.push({ due, arrive: settle }) === 1)
      this.clock.after(this.delay, () => this.#deliver());
  }

  /** One timer serves the whole queue, which keeps the bytes in order. */
  #deliver(): void {
    for (let next = this.#inFlight[0]; next; next = this.#inFlight[0]) {
      const wait = Math.max(next.due, this.#stalledUntil) - this.clock.now();
      if (wait > 1e-9) return void this.clock.after(wait, () => this.#deliver());
      next.arrive();
      this.#inFlight.shift();
    }
  }
}

class CableLink extends EventEmitter<LinkEvents> implements Link {
  open = true;

  constructor(
    readonly cable: MemoryCable,
    readonly send: (bytes: Uint8Array) => void,
    readonly hangUp: () => Promise<void>,
  ) {
    super();
  }

  get busy(): boolean {
    return this.cable.stalled;
  }

  write(bytes: Uint8Array): void {
    if (this.open) this.send(bytes);
  }

  async close(): Promise<void> {
    if (!this.open) return;
    this.open = false;
    await this.hangUp();
  }
}
