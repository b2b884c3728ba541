import { createRequire } from 'node:module';
import type { XmlElement } from '@rgrove/parse-xml';
import { InputError } from '../../support/errors.js';
import { parseDecimal, printable, quote } from '../../support/text.js';

const LONGEST_REASON = 200;

/** The XML of a Playground scene. */
export class Scene {
  readonly root: XmlElement;

  /** The parser skips a DOCTYPE and expands no entity of the file's own, so nothing outside the text is read. */
  constructor(
    private readonly text: string,
    readonly path: string,
  ) {
    const { parseXml, XmlError } = createRequire(import.meta.url)(
      '@rgrove/parse-xml',
    ) as typeof import('@rgrove/parse-xml');
    let root: XmlElement | null;
    try {
      // Descriptions hold HTML, with entities such as &ndash; that XML does not define.
      root = parseXml(text, { includeOffsets: true, ignoreUndefinedEntities: true }).root;
    } catch (error) {
      if (error instanceof RangeError) throw this.#error(0, 'nested far too deeply.');
      if (!(error instanceof XmlError)) throw error;
      const reason = error.message.replace(/ \(line \d+, column \d+\)\n.*/s, '').slice(0, LONGEST_REASON);
      throw this.#error(error.pos, `not valid XML: ${reason}.`);
    }
    if (root?.name !== 'aseba-playground') {
      const found = `the outermost element is ${quote(root?.name)}`;
      throw this.#error(root?.start ?? 0, `${found}, but that of a Playground scene is <aseba-playground>.`);
    }
    this.root = root;
  }

  children(parent = this.root): XmlElement[] {
    return parent.children.filter((child): child is XmlElement => child.type === 'element');
  }

  all(name: string, parent = this.root): XmlElement[] {
    return this.children(parent).filter((child) => child.name === name);
  }

  /** A missing number is 0, as in Playground. Playground also reads a mistyped one as 0, which helps nobody. */
  number(element: XmlElement, attribute: string): number {
    const written = textOf(element, attribute);
    const value = written === '' ? 0 : parseDecimal(written);
    if (value !== undefined) return value;
    throw this.fault(element, `"${attribute}" is ${quote(written)}, but it must be a number such as 12.5.`);
  }

  fault(element: XmlElement, reason: string): InputError {
    return this.#error(element.start, `<${element.name}>: ${reason}`);
  }

  /** The file, line and column of an offset in the text. */
  placeOf(offset: number): string {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    return `${this.path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  }

  #error(offset: number, reason: string): InputError {
    return new InputError(printable(`${this.placeOf(offset)}: ${reason}`));
  }
}

export function textOf({ attributes }: XmlElement, attribute: string): string {
  return attributes[attribute]?.trim() ?? '';
}
