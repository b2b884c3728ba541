import type { Message as AsebaMessage } from '../../aseba/messages.js';
import type { Client } from '../../bridge/control.js';
import type { AsebaTarget } from '../../programs/aseba/target.js';
import type { Connection } from './connection.js';
import type { Debugger } from './debugger.js';
import type { Group } from './group.js';
import {
  encode,
  Fault,
  type Message,
  type MessageOf,
  type NamedValue,
  RunState,
  Watch,
} from './wire/messages.js';
import { encodeWords, NO_VALUE } from './wire/values.js';

/** The state is repeated once a second, changed or not. */
const POLLS_PER_STATE = 10;

const FAULTS: Partial<Record<AsebaMessage['type'], readonly [fault: number, text: string]>> = {
  eventKilled: [Fault.killed, 'A new event has interrupted this handler.'],
  arrayOutOfBounds: [Fault.outOfBounds, 'The index is outside the array.'],
  divisionByZero: [Fault.divisionByZero, 'This divides by zero.'],
  nodeError: [Fault.other, ''],
};

/** Studio watches a node and its group with different flags. */
type Flags = Record<'node' | 'group', number>;

/** Those who watch one robot. Each piece of news is encoded once, whatever their number. */
export class Watchers {
  readonly #flags = new Map<Connection, Flags>();
  /** Our looking is no sign of life from a client that set the wheels, so it is done under another name. */
  readonly #observer: Client = { label: 'the device manager' };
  #variables = new Map<string, readonly number[]>();
  #stateShown = '';
  #polls = 0;

  constructor(
    private readonly id: string,
    private readonly target: AsebaTarget,
    private readonly group: Group,
    private readonly debug: Debugger,
  ) {}

  /** Replaces the flags, and sends the present value of whatever is watched anew. */
  watch(connection: Connection, subject: keyof Flags, flags: number): void {
    // The others are brought up to date first, so that all share one picture of the variables.
    this.#pollVariables(flags & Watch.variables);
    const before = this.#flags.get(connection) ?? { node: 0, group: 0 };
    const added = flags & ~before[subject];
    const after = { ...before, [subject]: flags };
    if (after.node | after.group) this.#flags.set(connection, after);
    else this.remove(connection);

    const { group } = this;
    if (added & Watch.variables) connection.send(this.#variablesMessage([...this.#variables.keys()]));
    if (added & Watch.constants) connection.send(group.constantsMessage());
    if (added & Watch.eventTable) connection.send(group.eventsMessage());
    if (added & Watch.state) connection.send(this.stateMessage());
    if (added & Watch.scratchpads && group.scratchpad) connection.send(group.scratchpadMessage());
  }

  remove(connection: Connection): void {
    this.#flags.delete(connection);
    if (this.#flags.size === 0) this.target.forget(this.#observer);
  }

  watchesSensors(connection: Connection): boolean {
    return watches(this.#flags.get(connection), Watch.variables);
  }

  clear(): void {
    for (const connection of this.#flags.keys()) this.remove(connection);
  }

  tell(flag: number, message: Message): void {
    let frame: Uint8Array | undefined;
    for (const [connection, flags] of this.#flags)
      if (watches(flags, flag)) connection.send((frame ??= encode(message)));
  }

  poll(): void {
    this.#pollVariables(0);
    if (++this.#polls % POLLS_PER_STATE === 0) this.#stateShown = '';
    this.pollState();
  }

  pollState(): void {
    if (!this.#isWatched(Watch.state)) return;
    const message = this.stateMessage();
    const shown = `${message.state} ${message.line}`;
    if (shown !== this.#stateShown) this.tell(Watch.state, message);
    this.#stateShown = shown;
  }

  /** Passes on what the robot says. Its holder learns why the program has ended even without watching. */
  hear(message: AsebaMessage, holder: Connection | undefined): void {
    if (message.type === 'userEvent' && this.#isWatched(Watch.events)) {
      const name = (this.target.program ?? this.group).events[message.id]?.name;
      const value = message.args.length > 0 ? encodeWords(message.args) : NO_VALUE;
      if (name !== undefined)
        this.tell(Watch.events, {
          type: 'events',
          node: this.id,
          values: [{ name, value }],
          time: Date.now(),
        });
    }
    const [fault, text = ''] = FAULTS[message.type] ?? [];
    if (fault === undefined || !('pc' in message)) return;
    const line = this.debug.lineAt(message.pc);
    const news = { ...this.stateMessage(), line, fault, text: 'text' in message ? message.text : text };
    this.tell(Watch.state, news);
    if (holder && fault !== Fault.killed && !watches(this.#flags.get(holder), Watch.state)) holder.send(news);
  }

  stateMessage(): MessageOf<'state'> {
    const state = RunState[this.target.state === 'none' ? 'stopped' : this.target.state];
    return { type: 'state', node: this.id, state, line: this.debug.line, fault: Fault.none, text: '' };
  }

  #isWatched(flag: number): boolean {
    for (const flags of this.#flags.values()) if (watches(flags, flag)) return true;
    return false;
  }

  #pollVariables(isWanted: number): void {
    if (!isWanted && !this.#isWatched(Watch.variables)) return;
    this.target.hearFrom(this.#observer);
    const before = this.#variables;
    const now = (this.#variables = this.target.variables());
    const changed = [...before.keys()].filter((name) => !now.has(name));
    for (const [name, words] of now) {
      const old = before.get(name);
      if (old?.length !== words.length || words.some((word, index) => word !== old[index]))
        changed.push(name);
    }
    if (changed.length > 0 && this.#isWatched(Watch.variables))
      this.tell(Watch.variables, this.#variablesMessage(changed));
  }

  #variablesMessage(names: string[]): Message {
    const values = names.sort().map((name): NamedValue => {
      const words = this.#variables.get(name);
      return { name, value: words ? encodeWords(words) : NO_VALUE };
    });
    return { type: 'variables', node: this.id, values, time: Date.now() };
  }
}

function watches(flags: Flags | undefined, flag: number): boolean {
  return flags !== undefined && ((flags.node | flags.group) & flag) !== 0;
}
