import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import type { JSONPath, Node, ParseError } from 'jsonc-parser';
import type { z } from 'zod';
import { InputError } from './errors.js';
import { explainIssue } from './schema.js';
import { didYouMean, printable, quote, SECRET_FIELD } from './text.js';

const DEEPEST_NESTING = 32;
const MOST_VALUES = 1_000_000;
const MOST_REMARKS = 1000;

const SYNTAX_ADVICE: Record<string, string> = {
  CommaExpected: 'a comma is missing before this',
  ColonExpected: 'a colon is missing before this',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  PropertyNameExpected: 'a field name in double quotes belongs here',
  ValueExpected: 'a value belongs here',
  EndOfFileExpected: 'the file should end before this',
  UnexpectedEndOfString: 'this text lacks its closing double quote',
  UnexpectedEndOfComment: 'this comment is never closed',
  InvalidEscapeCharacter: 'write a backslash twice (\\\\), or use / in paths',
  InvalidUnicode: 'write a backslash twice (\\\\), or use / in paths',
  InvalidSymbol: 'text needs straight double quotes, and numbers look like 12.5',
};

interface Remark {
  offset: number;
  message: string;
}

/** A hand-written JSON file, with comments and trailing commas. Collects faults along with their positions. */
export class JsonDocument {
  readonly root: Node;
  readonly #faults: Remark[] = [];
  readonly #warnings: Remark[] = [];

  constructor(
    readonly path: string,
    readonly text: string,
  ) {
    this.#checkSyntaxAndSize();
    const root = parseTree(text, [], { allowTrailingComma: true });
    if (!root) throw this.#error(0, 'the file is empty.');
    this.root = root;
  }

  get warnings(): string[] {
    return this.#format(this.#warnings);
  }

  fault(node: Node, message: string): void {
    if (this.#faults.push({ offset: node.offset, message }) < MOST_REMARKS) return;
    this.#faults.push({ offset: this.text.length, message: `gave up after ${MOST_REMARKS} faults.` });
    this.throwIfFaulty();
  }

  warn(node: Node, message: string): void {
    if (this.#warnings.length < MOST_REMARKS) this.#warnings.push({ offset: node.offset, message });
  }

  throwIfFaulty(): void {
    if (this.#faults.length > 0) throw this.faultList();
  }

  /** Every fault so far as one error, with the warnings, which often explain them. */
  faultList(): InputError {
    const warnings = this.#warnings.map(({ offset, message }) => ({
      offset,
      message: `warning: ${message}`,
    }));
    return new InputError(this.#format([...this.#faults, ...warnings]).join('\n'));
  }

  /** The node at `path` below `node`, or the nearest one above it that exists. */
  locate(node: Node, path: JSONPath): Node {
    return findNodeAtLocation(node, path) ?? (path.length > 0 ? this.locate(node, path.slice(0, -1)) : node);
  }

  /** Checks an object against its schema. A fault makes the result undefined. */
  read<Schema extends z.ZodObject>(
    node: Node,
    schema: Schema,
    subject: string,
    unknownFields: 'ignore' | 'warn' | 'fault',
  ): z.output<Schema> | undefined {
    if (node.type === 'object' && unknownFields !== 'ignore') {
      this.#checkFieldNames(node, Object.keys(schema.shape), subject, unknownFields);
    }
    const result = schema.safeParse(getNodeValue(node), { reportInput: true });
    for (const issue of result.error?.issues ?? []) {
      if (issue.code === 'unrecognized_keys' && issue.path.length === 0) continue;
      this.fault(this.locate(node, issue.path as JSONPath), `${subject}: ${explainIssue(issue)}`);
    }
    return result.data;
  }

  #checkFieldNames(node: Node, known: string[], subject: string, unknownFields: 'warn' | 'fault'): void {
    const seen = new Set<string>();
    for (const field of node.children ?? []) {
      const name = String(field.children?.[0]?.value);
      if (!known.includes(name)) {
        this[unknownFields](field, `${subject}: unknown field ${quote(name)}.${didYouMean(name, known)}`);
      } else if (seen.has(name)) {
        this[unknownFields](field, `${subject}: ${quote(name)} is given twice. Remove one; the last counts.`);
      }
      seen.add(name);
    }
  }

  /** Runs before the tree is built, so that a huge or endlessly nested file costs no memory. */
  #checkSyntaxAndSize(): void {
    let depth = 0;
    let values = 0;
    const count = (offset: number): void => {
      if (++values > MOST_VALUES) throw this.#error(offset, `more than the limit of ${MOST_VALUES} values.`);
    };
    const enter = (offset: number): void => {
      count(offset);
      if (++depth > DEEPEST_NESTING) {
        throw this.#error(offset, `nested deeper than the limit of ${DEEPEST_NESTING} levels.`);
      }
    };
    const leave = (): void => void depth--;
    visit(
      this.text,
      {
        onArrayBegin: enter,
        onObjectBegin: enter,
        onArrayEnd: leave,
        onObjectEnd: leave,
        onLiteralValue: (_value, offset) => count(offset),
        // Errors after the first are mostly its echoes.
        onError: (error, offset, length) => {
          throw this.#syntaxError({ error, offset, length });
        },
      },
      { allowTrailingComma: true, allowEmptyContent: true },
    );
  }

  #syntaxError({ error, offset, length }: ParseError): InputError {
    const code = printParseErrorCode(error);
    const found = length > 0 ? quote(this.text.slice(offset, offset + length)) : 'the end of the file';
    const isSecret = wordsOfField(this.text, offset, offset + length).some((word) => SECRET_FIELD.test(word));
    return this.#error(
      offset,
      `not valid JSON at ${isSecret ? 'this place' : found}: ${SYNTAX_ADVICE[code] ?? code}.`,
    );
  }

  #error(offset: number, message: string): InputError {
    return new InputError(this.#format([{ offset, message }]).join());
  }

  #format(remarks: Remark[]): string[] {
    const lineBreaks = this.text.matchAll(/\r\n?|\n/g);
    let nextBreak = lineBreaks.next().value;
    let line = 1;
    let lineStart = 0;
    return remarks
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => {
        for (; nextBreak && nextBreak.index < offset; nextBreak = lineBreaks.next().value) {
          line++;
          lineStart = nextBreak.index + nextBreak[0].length;
        }
        return printable(`${this.path}:${line}:${offset - lineStart + 1}: ${message}`);
      });
  }
}

/** The words on a fault's line up to its end, and the last on the line before, where its field's name may stand. */
function wordsOfField(text: string, start: number, end: number): string[] {
  const lineStart = text.lastIndexOf('\n', start - 1) + 1;
  const wordsIn = (from: number, to: number): string[] =>
    text.slice(Math.max(0, from, to - 4096), to).match(/\w+/g) ?? [];
  return [...wordsIn(0, lineStart).slice(-1), ...wordsIn(lineStart, end)];
}
