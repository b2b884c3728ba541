import type { EventEmitter } from 'node:events';

export interface LinkEvents {
  data: [bytes: Buffer];
  /** All that was written has left, so the link is no longer busy. */
  idle: [];
  /** The far end went away. Comes once at most, and not after `close()`. */
  lost: [reason: string];
}

/** While it is armed and not fed, it stops a robot, whatever has become of this process. */
export interface Watchdog {
  /** It has written the stop, or is about to. */
  readonly hasExpired: boolean;
  /** This does not feed one that is armed already. */
  arm(): void;
  feed(): void;
  disarm(): void;
}

/** An open byte stream to a robot. Whatever opens one throws a `Failure` that names the cure. */
export interface Link extends EventEmitter<LinkEvents> {
  /** Earlier bytes are still waiting. A driver then keeps its newest command back, so that nothing queues. */
  readonly busy: boolean;
  /** Does nothing once the link is lost or closed. */
  write(bytes: Uint8Array): void;
  /** For a robot that cannot stop by itself, if another process can write to this link. It ends with the link. */
  startWatchdog?(stop: Uint8Array, onFailure: () => void): Watchdog | undefined;
  /** Lets written bytes leave, but not for long. Never fails, and may be called twice. */
  close(): Promise<void>;
}
