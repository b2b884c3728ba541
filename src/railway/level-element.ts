import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { didYouMean, parseDecimal, quote } from '../support/text.js';
import { LevelError, MissingAttributeError, type Place } from './level-errors.js';

const LONGEST_TEXT = 200;

interface Source {
  readonly file: string;
  readonly text: string;
}

/** An element of a level file. Whatever is asked of it and is wrong becomes an error with its position. */
export class LevelElement {
  private constructor(
    private readonly source: Source,
    private readonly xml: XmlElement,
  ) {}

  /** The parser skips a DOCTYPE and knows only XML's five entities, so nothing outside the text is read. */
  static parse(text: string, file: string): LevelElement {
    const source = { file, text };
    let root: XmlElement | null;
    try {
      root = parseXml(text, { includeOffsets: true }).root;
    } catch (error) {
      if (error instanceof RangeError) throw new LevelError(placeOf(source, 0), 'nested far too deeply.');
      if (!(error instanceof XmlError)) throw error;
      const reason = error.message.replace(/ \(line \d+, column \d+\)\n.*/s, '').slice(0, LONGEST_TEXT);
      throw new LevelError(placeOf(source, error.pos), `not valid XML: ${reason}.`);
    }
    if (root?.name !== 'level') {
      const reason = `the outermost element is ${quote(root?.name)}, but it must be <level>.`;
      throw new LevelError(placeOf(source, root?.start ?? 0), reason);
    }
    return new LevelElement(source, root);
  }

  fault(reason: string): LevelError {
    return new LevelError(this.#place(), `<${this.xml.name.slice(0, LONGEST_TEXT)}>: ${reason}`);
  }

  /** Its children, which must all have this name. */
  list(name: string, limit: number): LevelElement[] {
    const children = this.#children([name]);
    if (children.length > limit) {
      throw this.fault(`${children.length} <${name}> elements are more than the limit of ${limit}.`);
    }
    return children;
  }

  /** Its two children, in whichever order they were written. */
  pair(first: string, second: string): [LevelElement, LevelElement] {
    const children = this.#children([first, second]);
    const only = (name: string): LevelElement => {
      const [child, repeated] = children.filter(({ xml }) => xml.name === name);
      if (repeated) throw repeated.fault(`this is the second in its <${this.xml.name}>. Keep only one.`);
      if (!child) throw this.fault(`there is no <${name}> element in it. Add one.`);
      return child;
    };
    return [only(first), only(second)];
  }

  text(attribute: string): string {
    const value = this.xml.attributes[attribute]?.trim().normalize();
    if (!value) throw new MissingAttributeError(this.#place(), this.xml.name, attribute);
    if (value.length > LONGEST_TEXT) throw this.#wrong(attribute, `at most ${LONGEST_TEXT} characters long.`);
    return value;
  }

  number(attribute: string, lowest: number, highest: number): number {
    const value = parseDecimal(this.text(attribute));
    if (value !== undefined && value >= lowest && value <= highest) return value;
    throw this.#wrong(attribute, `a number such as 2 or 2.5, from ${lowest} to ${highest}.`);
  }

  wholeNumber(attribute: string, highest: number): number {
    const value = parseDecimal(this.text(attribute)) ?? NaN;
    if (Number.isInteger(value) && value >= 0 && value <= highest) return value;
    throw this.#wrong(attribute, `a whole number from 0 to ${highest}.`);
  }

  /** In any letter case. */
  choice<Choice extends string>(attribute: string, choices: readonly Choice[]): Choice {
    const written = this.text(attribute);
    const choice = choices.find((known) => known.toLowerCase() === written.toLowerCase());
    if (choice) return choice;
    throw this.#wrong(attribute, `one of ${choices.join(', ')}.${didYouMean(written, choices)}`);
  }

  #children(allowed: string[]): LevelElement[] {
    const children = this.xml.children
      .filter((child) => child instanceof XmlElement)
      .map((child) => new LevelElement(this.source, child));
    const stranger = children.find(({ xml }) => !allowed.includes(xml.name));
    if (!stranger) return children;
    const expected = allowed.map((name) => `<${name}>`).join(' and ');
    throw stranger.fault(`this does not belong in <${this.xml.name}>, which holds only ${expected}.`);
  }

  #wrong(attribute: string, expectation: string): LevelError {
    return this.fault(
      `"${attribute}" is ${quote(this.xml.attributes[attribute])}, but it must be ${expectation}`,
    );
  }

  #place(): Place {
    return placeOf(this.source, this.xml.start);
  }
}

function placeOf({ file, text }: Source, offset: number): Place {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
