import { Decoder, encode } from '../../../aseba/codec.js';
import type { Message } from '../../../aseba/messages.js';
import { Random } from '../../../support/random.js';
import type { Emulator } from '../../emulation/emulator.js';
import type { EmulatedThymio } from './thymio.js';

export interface Count {
  messages: number;
  bytes: number;
}

/** What went on the air, lost or not. A broadcast counts for every robot. */
export interface Traffic {
  readonly toRobot: Count;
  readonly toHost: Count;
}

/** The chance that a message is lost: either way, or for each direction. */
type Loss = number | Record<keyof Traffic, number>;

/** A Thymio wireless dongle: one port for several robots, over a radio that loses whole messages. */
export class EmulatedDongle implements Emulator {
  /** It may be changed at any time. */
  loss: Loss;
  readonly #random: Random;
  readonly #traffic = new Map<EmulatedThymio, Traffic>();
  #decoder = new Decoder();
  /** Robots hear each other's events, a step later. */
  readonly #emitted: { sender: EmulatedThymio; frame: Uint8Array }[] = [];

  constructor(
    readonly robots: readonly EmulatedThymio[],
    { loss = 0, seed = 1 }: { loss?: Loss; seed?: number } = {},
  ) {
    this.loss = loss;
    this.#random = new Random(seed, 'radio loss');
    for (const robot of robots)
      this.#traffic.set(robot, { toRobot: { messages: 0, bytes: 0 }, toHost: { messages: 0, bytes: 0 } });
  }

  traffic(robot: EmulatedThymio): Traffic {
    const traffic = this.#traffic.get(robot);
    if (!traffic) throw new RangeError(`Node ${robot.node.id} is not on this dongle's network.`);
    return traffic;
  }

  connect(send: (bytes: Uint8Array) => void): void {
    this.#decoder = new Decoder();
    for (const robot of this.robots) {
      robot.connect((frame) => {
        if (isUserEvent(frame)) this.#emitted.push({ sender: robot, frame });
        if (this.#survives(frame, robot, 'toHost')) send(frame);
      }, true);
    }
  }

  disconnect(): void {
    for (const robot of this.robots) robot.disconnect();
  }

  receive(bytes: Uint8Array): void {
    for (const message of this.#decoder.push(bytes))
      if (message.type !== 'malformed') this.#transmit(message);
  }

  step(): void {
    for (const { sender, frame } of this.#emitted.splice(0)) {
      for (const robot of this.robots)
        if (robot !== sender && !robot.awaitsHost && !this.#isLost('toRobot')) robot.receive(frame);
    }
    for (const robot of this.robots) robot.step();
  }

  #transmit(message: Message): void {
    const frame = encode(message);
    for (const robot of this.robots) {
      if ('target' in message && message.target !== robot.node.id) continue;
      const isHeard = !robot.awaitsHost || message.type === 'listNodes';
      if (this.#survives(frame, robot, 'toRobot') && isHeard) robot.receive(frame);
    }
  }

  #survives(frame: Uint8Array, robot: EmulatedThymio, direction: keyof Traffic): boolean {
    const count = this.traffic(robot)[direction];
    count.messages++;
    count.bytes += frame.length;
    return !this.#isLost(direction);
  }

  #isLost(direction: keyof Traffic): boolean {
    return this.#random.chance(typeof this.loss === 'number' ? this.loss : this.loss[direction]);
  }
}

/** The high byte of a frame's type is its sixth, and only user events leave its top bit clear. */
function isUserEvent(frame: Uint8Array): boolean {
  return (frame[5] ?? 0) < 0x80;
}
