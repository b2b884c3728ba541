import { toRobotAddress } from '../../../aseba/guard/weave.js';
import type { Channel } from './channel.js';

const STAGE = 'while its breakpoints were set';

/** The robot's breakpoints: the clients' own, and the traps with which the debugger gets past the guard. */
export class Breakpoints {
  readonly #channel: Channel;
  /** All are addresses on the robot. */
  readonly #clients = new Set<number>();
  readonly #onRobot = new Set<number>();

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Says whether the robot had room for it. */
  async add(clientAddress: number): Promise<boolean> {
    const pc = toRobotAddress(clientAddress);
    const fits = await this.#set(pc);
    if (fits) this.#clients.add(pc);
    return fits;
  }

  /** Without an address, all of them. Takes effect at the next `apply`. */
  remove(clientAddress?: number): void {
    if (clientAddress === undefined) this.#clients.clear();
    else this.#clients.delete(toRobotAddress(clientAddress));
  }

  /** An upload clears the robot's. */
  noteUpload(): void {
    this.#onRobot.clear();
  }

  /** Leaves the robot with the clients' breakpoints and these traps, and no others. */
  async apply(traps: readonly number[]): Promise<void> {
    const channel = this.#channel;
    const wanted = new Set([...this.#clients, ...traps]);
    // A clearing cannot be checked, so one that was lost is made good before the program runs again.
    if (traps.length === 0 || [...this.#onRobot].some((pc) => !wanted.has(pc))) {
      await channel.sendUnanswered(STAGE, { type: 'clearAllBreakpoints', target: channel.nodeId });
      this.#onRobot.clear();
    }
    for (const pc of wanted) await this.#set(pc);
  }

  async #set(pc: number): Promise<boolean> {
    if (this.#onRobot.has(pc)) return true;
    const channel = this.#channel;
    const request = { type: 'setBreakpoint', target: channel.nodeId, pc } as const;
    const { success } = await channel.request(
      STAGE,
      [request],
      'breakpointResult',
      (reply) => reply.pc === pc,
    );
    if (success) this.#onRobot.add(pc);
    return success !== 0;
  }
}
