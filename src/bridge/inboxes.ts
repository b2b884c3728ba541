import type { Bridge } from './bridge.js';
import type { Heard } from './messages.js';
import type { ReceivedMessage } from './state.js';
import { toDegrees } from '../geometry/pose.js';
import { round } from '../support/numbers.js';

/** For one robot in one step. Beyond it the newest are lost, as on a crowded channel. */
const MOST_MESSAGES = 1000;

/** What a script's robots have heard since it last looked. */
export class Inboxes {
  readonly #bridge: Bridge;
  readonly #listensTo: (robotName: string) => boolean;
  #heard = new Map<string, Heard[]>();

  constructor(bridge: Bridge, listensTo: (robotName: string) => boolean) {
    this.#bridge = bridge;
    this.#listensTo = listensTo;
    bridge.messages.on('heard', this.#hear);
    bridge.on('restart', this.#clear);
  }

  /** Empties them. Each robot's are ordered by range and bearing, and not by which script happened to send first. */
  take(): ReadonlyMap<string, ReceivedMessage[]> {
    const heard = this.#heard;
    if (heard.size === 0) return NOTHING;
    this.#clear();
    return new Map(Array.from(heard, ([name, messages]) => [name, describeAll(messages)]));
  }

  /** The same for one robot. */
  takeOf(robotName: string): ReceivedMessage[] {
    const messages = this.#heard.get(robotName) ?? [];
    this.#heard.delete(robotName);
    return describeAll(messages);
  }

  close(): void {
    this.#bridge.messages.off('heard', this.#hear);
    this.#bridge.off('restart', this.#clear);
  }

  readonly #hear = (heard: Heard): void => {
    const { name } = heard.receiver;
    if (!this.#listensTo(name)) return;
    const messages = this.#heard.get(name) ?? [];
    if (messages.length < MOST_MESSAGES) messages.push(heard);
    this.#heard.set(name, messages);
  };

  readonly #clear = (): void => void (this.#heard = new Map());
}

const NOTHING = new Map<string, ReceivedMessage[]>();

function describeAll(messages: readonly Heard[]): ReceivedMessage[] {
  return messages.map(describe).sort((a, b) => a.range - b.range || a.bearing - b.bearing);
}

function describe({ value, range, bearing }: Heard): ReceivedMessage {
  const degrees = toDegrees(bearing);
  return { value, range: round(range, 6), bearing: round(degrees > 180 ? degrees - 360 : degrees, 6) };
}
