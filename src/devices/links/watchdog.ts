import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { packagePath } from '../../support/files.js';
import type { Watchdog } from './link.js';

/** Milliseconds. Of the half second in which a robot must stop, this leaves a Bluetooth link its share. */
const TIMEOUT = 350;
/** Milliseconds between two heartbeats, each of which wakes the other process. */
const HEARTBEAT_PERIOD = 40;

/** In milliseconds, and the same in every process. */
export const machineTime = (): number => Number(process.hrtime.bigint() / 1_000_000n);

/**
 * A process that shares our port or socket, and is told by when it must hear from us again. A thread would be
 * suspended and killed along with us.
 */
export class WatchdogProcess implements Watchdog {
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown>;
  #deadline = Infinity;

  constructor(port: number | Socket, stop: Uint8Array, onEnd: () => void) {
    const args = [packagePath('dist/devices/links/watchdog-process.js'), Buffer.from(stop).toString('hex')];
    this.#child = spawn(process.execPath, ['--v8-pool-size=1', ...args], {
      // As one of the first three descriptors, the port would be switched to blocking mode.
      stdio: ['pipe', 'ignore', 'ignore', port],
      env: { ...process.env, NODE_OPTIONS: '' },
      // Ctrl-C and Ctrl-Z go to our whole process group.
      detached: true,
    });
    // Node stops reading a socket that it has handed to a child.
    if (typeof port !== 'number') port.resume();
    this.#child.stdin?.on('error', () => undefined);
    this.#ended = new Promise((ended) => this.#child.on('error', ended).on('exit', ended)).then(onEnd);
  }

  get hasExpired(): boolean {
    return machineTime() >= this.#deadline;
  }

  arm(): void {
    if (this.#deadline === Infinity) this.#setDeadline(machineTime() + TIMEOUT);
  }

  feed(): void {
    const deadline = machineTime() + TIMEOUT;
    if (deadline >= this.#deadline + HEARTBEAT_PERIOD) this.#setDeadline(deadline);
  }

  disarm(): void {
    if (this.#deadline !== Infinity) this.#setDeadline(Infinity);
  }

  /** The port is free only once this has resolved. */
  close(): Promise<unknown> {
    this.#child.kill('SIGKILL');
    return this.#ended;
  }

  #setDeadline(deadline: number): void {
    this.#deadline = deadline;
    this.#child.stdin?.write(`${deadline}\n`);
  }
}
