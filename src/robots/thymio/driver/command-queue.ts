import { Refusal } from '../../../support/errors.js';
import type { GuardKeeper } from './keeper.js';

const MOST_COMMANDS = 256;

/** `isWanted` turns false if the command is cancelled while it waits for the robot. */
export type Task = (isWanted: () => boolean) => Promise<void> | void;

/** Clients' commands, which reach the robot one at a time and in order. */
export class CommandQueue {
  readonly #keeper: GuardKeeper;
  #generation = 0;
  #length = 0;

  constructor(keeper: GuardKeeper) {
    this.#keeper = keeper;
  }

  /** Throws a `Refusal` if too many wait. */
  add(task: Task): void {
    if (this.#length >= MOST_COMMANDS)
      throw new Refusal('Commands come faster than the robot takes them. Send fewer.');
    this.addOwn(task);
  }

  /** For what the gateway itself must do, however many commands wait. */
  addOwn(task: Task): void {
    const generation = this.#generation;
    const isWanted = (): boolean => generation === this.#generation;
    this.#enqueue(() => (isWanted() ? task(isWanted) : undefined));
  }

  /** Keeps a read behind the writes that came before it. Reads never crowd commands out. */
  addRead(read: () => void): void {
    if (this.#length === 0) read();
    else if (this.#length < MOST_COMMANDS / 2) this.#enqueue(read);
  }

  cancelAll(): void {
    this.#generation++;
  }

  #enqueue(task: () => Promise<void> | void): void {
    this.#length++;
    this.#keeper.enqueue(async () => {
      await task();
      this.#length--;
    });
  }
}
