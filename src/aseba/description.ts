import type { MessageBody, Parameter, Reply } from './messages.js';

export interface Variable {
  readonly name: string;
  readonly size: number;
}

export interface LocalEvent {
  readonly name: string;
  readonly doc: string;
}

export interface NativeSignature {
  readonly name: string;
  readonly doc: string;
  readonly parameters: readonly Parameter[];
}

/** What a node tells compilers about itself. Sizes are in words. */
export interface Description {
  readonly name: string;
  readonly protocol: number;
  readonly bytecodeSize: number;
  readonly stackSize: number;
  readonly variablesSize: number;
  readonly variables: readonly Variable[];
  readonly events: readonly LocalEvent[];
  readonly natives: readonly NativeSignature[];
}

export interface Span {
  readonly address: number;
  readonly size: number;
}

/** Where each variable lies, by name: its address is the sum of the sizes before it. */
export function variableSpans({ variables }: Description): Map<string, Span> {
  const spans = new Map<string, Span>();
  let address = 0;
  for (const { name, size } of variables) {
    spans.set(name, { address, size });
    address += size;
  }
  return spans;
}

/** The first word after the named variables, where a program's own begin. */
export function firstFreeAddress({ variables }: Description): number {
  return variables.reduce((sum, { size }) => sum + size, 0);
}

/** The position of a local event or a native in its list, which is how bytecode names it. */
export function indexByName(items: readonly { name: string }[], name: string): number | undefined {
  const index = items.findIndex((item) => item.name === name);
  return index < 0 ? undefined : index;
}

/** The header, then every item in the order in which fragments are numbered. */
export function descriptionMessages({ variables, events, natives, ...header }: Description): Reply[] {
  return [
    {
      type: 'description',
      ...header,
      variableCount: variables.length,
      eventCount: events.length,
      nativeCount: natives.length,
    },
    ...variables.map(({ name, size }): Reply => ({ type: 'namedVariable', name, size })),
    ...events.map(({ name, doc }): Reply => ({ type: 'localEvent', name, doc })),
    ...natives.map(({ name, doc, parameters }): Reply => ({ type: 'nativeFunction', name, doc, parameters })),
  ];
}

/**
 * Puts one node's description together. Items carry no index, and one lost variable would shift every later
 * address, so an item that is out of turn or repeated spoils the attempt. The next header starts a new one.
 */
export class DescriptionCollector {
  #header: Extract<Reply, { type: 'description' }> | undefined;
  #variables: Variable[] = [];
  #events: LocalEvent[] = [];
  #natives: NativeSignature[] = [];

  /** The fragment to ask for next: -1 for the header, then each item's index. */
  get nextFragment(): number {
    return this.#header ? this.#variables.length + this.#events.length + this.#natives.length : -1;
  }

  /** Gives the description when this message completes it. Messages that are no part of one are ignored. */
  add(message: MessageBody): Description | undefined {
    switch (message.type) {
      case 'description':
        this.#header = message;
        this.#variables = [];
        this.#events = [];
        this.#natives = [];
        break;
      case 'namedVariable':
        this.#append(message.type, this.#variables, { name: message.name, size: message.size });
        break;
      case 'localEvent':
        this.#append(message.type, this.#events, { name: message.name, doc: message.doc });
        break;
      case 'nativeFunction': {
        const { name, doc, parameters } = message;
        this.#append(message.type, this.#natives, { name, doc, parameters });
        break;
      }
      default:
        return undefined;
    }
    return this.#awaited() ? undefined : this.#finish();
  }

  #awaited(): Reply['type'] | undefined {
    if (!this.#header) return 'description';
    if (this.#variables.length < this.#header.variableCount) return 'namedVariable';
    if (this.#events.length < this.#header.eventCount) return 'localEvent';
    return this.#natives.length < this.#header.nativeCount ? 'nativeFunction' : undefined;
  }

  #append<Item extends { name: string }>(type: Reply['type'], items: Item[], item: Item): void {
    if (type === this.#awaited() && indexByName(items, item.name) === undefined) items.push(item);
    else this.#header = undefined;
  }

  #finish(): Description | undefined {
    if (!this.#header) return undefined;
    const { name, protocol, bytecodeSize, stackSize, variablesSize } = this.#header;
    this.#header = undefined;
    const items = { variables: this.#variables, events: this.#events, natives: this.#natives };
    const description = { name, protocol, bytecodeSize, stackSize, variablesSize, ...items };
    return firstFreeAddress(description) <= variablesSize ? description : undefined;
  }
}
