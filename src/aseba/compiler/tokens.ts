import { didYouMean, quote } from '../../support/text.js';
import { CompileError, type Position, tooLong } from './error.js';

export const KEYWORDS: ReadonlySet<string> = new Set(
  (
    'abs and call callsub const do else elseif emit _emit end for if in not onevent or return step sub ' +
    'then var when while'
  ).split(' '),
);

const LONGEST_NAME = 255;
const DEEPEST_NESTING = 200;
/** It keeps a compilation short, and a program that fills a Thymio has about 3,000. */
const MOST_TOKENS = 20_000;

export interface Token extends Position {
  /** Keywords and punctuation are symbols. */
  readonly kind: 'name' | 'number' | 'symbol' | 'end-of-text';
  readonly text: string;
}

/** What is skipped, a word, or punctuation. A block comment that never ends matches none of them. */
const TOKEN =
  /(\s+|#\*[^]*?\*#|#(?!\*)[^\r\n]*)|([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.]*)|\+\+|--|<<=?|>>=?|[-+*/%|^&=<>]=?|!=|[~()[\]:,]/uy;

/** What people bring from other languages. */
const STRAY_CHARACTER_HINTS: Record<string, string> = {
  ';': 'A statement needs nothing at its end.',
  '!': 'Write "not", or "!=" for "is not equal to".',
  '{': 'A block lasts until "end".',
  '"': 'Aseba has numbers only, and no text.',
};

/** What word processors, web pages and Asian keyboards put in the place of Aseba's signs. */
const LOOKALIKES: [RegExp, string][] = [
  [/[\p{Pd}\u2212]/u, '-'],
  [/[×·⋅∗]/, '*'],
  [/[÷∕⁄]/, '/'],
  [/≤/, '<='],
  [/≥/, '>='],
  [/≠/, '!='],
];

function adviceOn(character: string): string {
  const plain = character.normalize('NFKC').replace(/[“”„‘’']/, '"');
  const sign =
    LOOKALIKES.find(([pattern]) => pattern.test(plain))?.[1] ?? /^[-+*/%|^&=<>~()[\]:,#]$/.exec(plain)?.[0];
  if (sign) return `Type ${quote(sign)} in its place.`;
  if (/\p{Cf}/u.test(character)) return 'It is invisible, so type this line again.';
  return STRAY_CHARACTER_HINTS[plain] ?? 'Remove it, or begin a comment with "#".';
}

/** The words of a program, read one at a time. */
export class Tokens {
  /** The token that has not been taken yet. */
  next: Token;
  /** The one before it. */
  last: Token;
  taken = 0;
  #offset = 0;
  #line = 1;
  #lineStart = 0;
  #nesting = 0;

  constructor(private readonly source: string) {
    this.next = this.last = this.#read();
  }

  take(): Token {
    if (++this.taken > MOST_TOKENS) throw tooLong(this.next);
    this.last = this.next;
    this.next = this.#read();
    return this.last;
  }

  nextIs(text: string): boolean {
    return this.next.text === text;
  }

  accept(text: string): boolean {
    const isThere = this.nextIs(text);
    if (isThere) this.take();
    return isThere;
  }

  expect(text: string): Token {
    if (this.nextIs(text)) return this.take();
    throw this.unexpected(quote(text), this.next.kind === 'name' ? didYouMean(this.next.text, [text]) : '');
  }

  expectName(what: string): Token {
    if (this.next.kind === 'name') return this.take();
    const hint = KEYWORDS.has(this.next.text) ? ' That is a word of the language, so choose another.' : '';
    throw this.unexpected(`the name of ${what}`, hint);
  }

  unexpected(wanted: string, hint = ''): CompileError {
    const found = this.next.kind === 'end-of-text' ? 'the program ends' : `found ${quote(this.next.text)}`;
    return new CompileError(`Expected ${wanted}, but ${found}.${hint}`, this.next);
  }

  /** Reads something that may contain its own kind, without overflowing the stack. */
  nested<Result>(read: () => Result): Result {
    if (++this.#nesting > DEEPEST_NESTING)
      throw new CompileError(`Blocks and brackets can be nested only ${DEEPEST_NESTING} deep.`, this.next);
    const result = read();
    this.#nesting--;
    return result;
  }

  #read(): Token {
    while (this.#offset < this.source.length) {
      TOKEN.lastIndex = this.#offset;
      const match = TOKEN.exec(this.source);
      if (!match) throw this.#stray();
      const [text, skipped, word] = match;
      if (skipped !== undefined) this.#skip(skipped.length);
      else if (word === undefined || KEYWORDS.has(word)) return this.#token('symbol', text);
      else if (word.length <= LONGEST_NAME) return this.#token(/^\d/.test(word) ? 'number' : 'name', word);
      else throw new CompileError(`A name can have ${LONGEST_NAME} characters.`, this.#token('name', word));
    }
    return this.#token('end-of-text', '');
  }

  #token(kind: Token['kind'], text: string): Token {
    const offset = this.#offset;
    this.#offset += text.length;
    return { kind, text, offset, line: this.#line, column: offset - this.#lineStart + 1 };
  }

  #skip(length: number): void {
    for (const end = this.#offset + length; this.#offset < end;) {
      const character = this.source[this.#offset++];
      if (character === '\n' || (character === '\r' && this.source[this.#offset] !== '\n')) {
        this.#line++;
        this.#lineStart = this.#offset;
      }
    }
  }

  #stray(): CompileError {
    const token = this.#token('symbol', String.fromCodePoint(this.source.codePointAt(this.#offset) ?? 0));
    if (token.text === '#') return new CompileError('This comment never ends. Close it with "*#".', token);
    const hint = adviceOn(token.text);
    return new CompileError(`The character ${quote(token.text)} means nothing in Aseba. ${hint}`, token);
  }
}
