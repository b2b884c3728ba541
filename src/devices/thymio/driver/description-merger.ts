import { type Description, DescriptionCollector } from '../../../aseba/description.js';
import type { Message, MessageOf } from '../../../aseba/messages.js';

type Item = MessageOf<'namedVariable' | 'localEvent' | 'nativeFunction'>;

export function isDescriptionItem(message: Message): message is Item {
  return ['namedVariable', 'localEvent', 'nativeFunction'].includes(message.type);
}

/**
 * A whole description is a burst of a hundred messages, of which the radio nearly always
 * loses some. Each pass shows the order of those that arrive, and together the passes leave one possibility.
 */
export class DescriptionMerger {
  #header: MessageOf<'description'> | undefined;
  readonly #items = new Map<string, { item: Item; follows: Set<string> }>();
  #previous: string | undefined;

  beginPass(): void {
    this.#previous = undefined;
    // So many items, and yet no description: one was garbled.
    if (this.#items.size > this.#expectedItems()) this.#items.clear();
  }

  /** Gives the description as soon as it is certain. */
  add(message: Item | MessageOf<'description'>): Description | undefined {
    if (message.type === 'description') {
      this.#header = message;
      this.#previous = undefined;
    } else {
      const key = `${message.type} ${message.name}`;
      const follows = this.#items.get(key)?.follows ?? new Set<string>();
      if (this.#previous !== undefined) follows.add(this.#previous);
      this.#items.set(key, { item: message, follows });
      this.#previous = key;
    }
    if (!this.#header || this.#items.size !== this.#expectedItems()) return undefined;
    const collector = new DescriptionCollector();
    collector.add(this.#header);
    return this.#certainOrder()
      .map((item) => collector.add(item))
      .at(-1);
  }

  /** A variable's address, once all the variables have come and those up to it are in a certain order. */
  addressOf(name: string): number | undefined {
    const variables = [...this.#items.values()].filter(({ item }) => item.type === 'namedVariable');
    if (variables.length !== this.#header?.variableCount) return undefined;
    let address = 0;
    for (const item of this.#certainOrder()) {
      if (item.type !== 'namedVariable') break;
      if (item.name === name) return address;
      address += item.size;
    }
    return undefined;
  }

  #expectedItems(): number {
    const header = this.#header;
    return header ? header.variableCount + header.eventCount + header.nativeCount : Infinity;
  }

  /** The items from the first, for as long as only one can come next. */
  #certainOrder(): Item[] {
    const waiting = new Map(this.#items);
    const order: Item[] = [];
    while (true) {
      const [next, rival] = [...waiting].filter(
        ([, { follows }]) => ![...follows].some((key) => waiting.has(key)),
      );
      if (!next || rival) return order;
      waiting.delete(next[0]);
      order.push(next[1].item);
    }
  }
}
