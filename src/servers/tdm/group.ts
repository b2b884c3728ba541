import { MOST_EVENT_WORDS } from '../../aseba/compiler/aesl.js';
import type { Definitions, EventDefinition } from '../../aseba/compiler/compile.js';
import { Refusal } from '../../support/errors.js';
import { toInt16 } from '../../support/numbers.js';
import { quote } from '../../support/text.js';
import { stableId } from './ids.js';
import { Language, type Message, type NamedValue } from './wire/messages.js';
import { decodeWords, encodeNumber, NO_VALUE } from './wire/values.js';

const MOST_DEFINITIONS = 1024;
const LONGEST_NAME = 255;

/** A name, size or type that does not fit. The protocol has a code of its own for it. */
export class BadValue extends Refusal {}

export function wordsOf({ name, value }: NamedValue): number[] {
  const words = decodeWords(value);
  if (words) return words;
  throw new BadValue(`The value of ${quote(name)} must be whole numbers from -32768 to 32767.`);
}

/**
 * What editors keep beside a robot, also between clients. Each robot is a group by itself, since VPL3, Scratch
 * and Blockly take no other.
 */
export class Group implements Definitions {
  readonly id: string;
  events: readonly EventDefinition[] = [];
  constants: ReadonlyMap<string, number> = new Map();
  scratchpad: { readonly text: string; readonly language: number } | undefined;
  readonly #padId: string;

  constructor(
    private readonly robotName: string,
    private readonly nodeId: string,
  ) {
    this.id = stableId('group', robotName);
    this.#padId = stableId('scratchpad', robotName);
  }

  /** Gives the message that tells watchers, in which a constant that is gone is null. */
  replaceConstants(constants: ReadonlyMap<string, number>): Message {
    checkNames([...constants.keys()], 'constants');
    const gone = [...this.constants.keys()].filter((name) => !constants.has(name));
    this.constants = constants;
    return this.constantsMessage(gone);
  }

  /** A constant without a value is deleted. */
  changeConstants(values: readonly NamedValue[]): Message {
    const constants = new Map(this.constants);
    for (const named of values) {
      const [value, ...more] = wordsOf(named);
      if (more.length > 0) throw new BadValue(`The constant ${quote(named.name)} must be a single number.`);
      if (value === undefined) constants.delete(named.name);
      else constants.set(named.name, value);
    }
    return this.replaceConstants(constants);
  }

  replaceEvents(events: readonly EventDefinition[]): Message {
    checkNames(
      events.map(({ name }) => name),
      'events',
    );
    const long = events.find(({ size }) => size > MOST_EVENT_WORDS);
    if (long) throw new BadValue(`The event ${quote(long.name)} can have at most ${MOST_EVENT_WORDS} words.`);
    this.events = events.map(({ name, size }) => ({ name, size }));
    return this.eventsMessage();
  }

  constantsMessage(gone: readonly string[] = []): Message {
    const values = [
      ...gone.map((name) => ({ name, value: NO_VALUE })),
      ...Array.from(this.constants, ([name, value]) => ({
        name,
        value: value === toInt16(value) ? encodeNumber(value) : NO_VALUE,
      })),
    ];
    return { type: 'variables', node: this.id, values, time: 0 };
  }

  eventsMessage(): Message {
    return {
      type: 'eventTable',
      node: this.id,
      events: this.events.map((event, index) => ({ ...event, index })),
    };
  }

  scratchpadMessage(): Message {
    const { text = '', language = Language.source } = this.scratchpad ?? {};
    const ids = { pad: this.#padId, group: this.id, node: this.nodeId };
    const isDeleted = Number(!this.scratchpad);
    return { type: 'scratchpad', request: 0, ...ids, language, text, name: this.robotName, isDeleted };
  }
}

function checkNames(names: readonly string[], kind: string): void {
  if (names.length > MOST_DEFINITIONS) throw new BadValue(`A robot can have ${MOST_DEFINITIONS} ${kind}.`);
  if (names.some(({ length }) => length === 0 || length > LONGEST_NAME))
    throw new BadValue(`The names of ${kind} must have from 1 to ${LONGEST_NAME} characters.`);
}
