import { quote } from '../../support/text.js';
import type { Span } from '../description.js';
import { BinaryOperator as Binary, UnaryOperator } from '../opcodes.js';
import { CompileError, countOf, type Position, tooLong } from './error.js';
import type { Scope } from './scope.js';
import { binary, constant, GREATEST_WORD, LEAST_WORD, opposite, type Term, unary } from './terms.js';
import { type Word, wordsOf } from './terms.js';
import type { Token, Tokens } from './tokens.js';

/** Operators on arrays are unrolled, so a short text can ask for much. */
const MOST_TERMS = 50_000;

/** An expression, unrolled into one term for each of its words. */
export interface Value {
  readonly terms: readonly Term[];
  readonly at: Position;
  readonly isCondition?: boolean;
  /** If it is nothing but a variable or a part of one, its first word. */
  readonly start?: Word;
}

export interface Reference extends Value {
  readonly start: Word;
  readonly variable: Span;
}

/** Loosest first. "not" has the empty level. */
const PRECEDENCE: readonly Readonly<Record<string, number>>[] = [
  { or: Binary.or },
  { and: Binary.and },
  {},
  {
    '==': Binary.equal,
    '!=': Binary.notEqual,
    '<': Binary.less,
    '<=': Binary.lessOrEqual,
    '>': Binary.greater,
    '>=': Binary.greaterOrEqual,
  },
  { '|': Binary.bitOr },
  { '^': Binary.bitXor },
  { '&': Binary.bitAnd },
  { '<<': Binary.shiftLeft, '>>': Binary.shiftRight },
  { '+': Binary.add, '-': Binary.subtract },
  { '*': Binary.multiply, '/': Binary.divide, '%': Binary.modulo },
];
const NOT_LEVEL = 2;
const COMPARISON_LEVEL = 3;

const OPERATORS = new Map(
  PRECEDENCE.flatMap((operators, level) =>
    Object.entries(operators).map(([text, operator]) => [text, { operator, level }] as const),
  ),
);

const PREFIXES = new Map<string, number>([
  ['-', UnaryOperator.negate],
  ['~', UnaryOperator.bitNot],
  ['abs', UnaryOperator.absolute],
]);

export function arithmeticOperator(text: string): number | undefined {
  const found = OPERATORS.get(text);
  return found && found.level > COMPARISON_LEVEL ? found.operator : undefined;
}

/** Reads expressions, and checks their types and sizes on the way. */
export class Expressions {
  /** Each variable that was named since the caller last emptied this. */
  readonly mentioned: Span[] = [];
  #terms = 0;

  constructor(
    private readonly tokens: Tokens,
    private readonly scope: Scope,
  ) {}

  condition(): Term {
    const value = this.#operation(0);
    if (this.tokens.nextIs('=')) throw this.tokens.unexpected('a comparison', ' Write "==" to compare.');
    return onlyTerm(asCondition(value), 'A condition compares single numbers');
  }

  numbers(): Value {
    return asNumbers(this.#operation(0));
  }

  /** Expressions with commas between them, as one array. */
  list(): Value {
    const at = this.tokens.next;
    const terms: Term[] = [];
    do for (const term of this.numbers().terms) terms.push(term);
    while (this.tokens.accept(','));
    return this.#counted({ terms, at });
  }

  constantNumber(what: string): number {
    const value = this.numbers();
    const term = onlyTerm(value, `${what} is a single number`);
    if (term.kind === 'constant') return term.value;
    throw new CompileError(`${what} must be known before the program runs. Use no variable here.`, value.at);
  }

  /** A number, with or without a minus sign, or the name of a constant. */
  literal(): number | undefined {
    const { tokens, scope } = this;
    const isNegative = tokens.accept('-');
    if (tokens.next.kind === 'number') return numberOf(tokens.take(), isNegative);
    const value = isNegative ? undefined : scope.constants.get(tokens.next.text);
    return value === undefined ? undefined : fitted(value, tokens.take());
  }

  reference(): Reference {
    const { tokens, mentioned } = this;
    const name = tokens.expectName('a variable');
    const variable = this.scope.variable(name);
    const mentions = mentioned.push(variable);
    const part = (first: number, last: number): Reference => {
      const address = variable.address + first;
      const terms = wordsOf({ address, size: last - first + 1 });
      return this.#counted({ terms, at: name, start: { kind: 'word', address }, variable });
    };
    if (!tokens.accept('[')) return part(0, variable.size - 1);

    // Given a whole array as an index, Aseba's own compiler takes its first word.
    const [index = constant(0)] = tokens.nested(() => this.numbers()).terms;
    if (index.kind !== 'constant') {
      if (tokens.nextIs(':'))
        throw new CompileError('A range must be known before the program runs. Use no variable.', name);
      tokens.expect(']');
      const start: Word = { kind: 'element', array: variable, index };
      return { terms: [start], at: name, start, variable };
    }
    const first = index.value;
    const last = tokens.accept(':') ? tokens.nested(() => this.constantNumber('The end of a range')) : first;
    tokens.expect(']');
    mentioned.length = mentions;
    if (last < first)
      throw new CompileError(`The range ${first}:${last} ends before it begins. Swap its ends.`, name);
    if (first >= 0 && last < variable.size) return part(first, last);
    const indices = variable.size === 1 ? 'its only index is 0' : `they go from 0 to ${variable.size - 1}`;
    throw new CompileError(`${quote(name.text)} has no index ${first < 0 ? first : last}: ${indices}.`, name);
  }

  combine(operator: number, left: Value, right: Value, at: Position): Value {
    checkSameSize(left, right, at);
    const terms = left.terms.map((term, index) => binary(operator, term, right.terms[index] ?? term, at));
    return this.#counted({ terms, at: left.at });
  }

  #operation(loosest: number): Value {
    const { tokens } = this;
    let left = loosest <= NOT_LEVEL && tokens.nextIs('not') ? this.#not() : this.#operand();
    for (;;) {
      const found = OPERATORS.get(tokens.next.text);
      if (!found || found.level < loosest) return left;
      const at = tokens.take();
      const check = found.level < NOT_LEVEL ? asCondition : asNumbers;
      left = this.combine(found.operator, check(left), check(this.#operation(found.level + 1)), at);
      if (found.level <= COMPARISON_LEVEL) left = { ...left, isCondition: true };
    }
  }

  #not(): Value {
    const before = this.tokens.taken;
    const at = this.tokens.take();
    const condition = asCondition(this.tokens.nested(() => this.#operation(NOT_LEVEL)));
    const term = onlyTerm(condition, 'A condition compares single numbers');
    this.#count(this.tokens.taken - before, at);
    return { terms: [opposite(term)], at, isCondition: true };
  }

  #operand(): Value {
    const { tokens } = this;
    const at = tokens.next;
    if (at.kind === 'number' || (at.kind === 'name' && this.scope.constants.has(at.text)))
      return { terms: [constant(this.literal() ?? 0)], at };
    if (at.kind === 'name') return this.reference();
    if (tokens.accept('(')) return this.#enclosed(() => this.#operation(0), ')');
    if (tokens.accept('[')) return { ...this.#enclosed(() => this.list(), ']'), at };

    const operator = PREFIXES.get(at.text);
    if (operator === undefined) throw tokens.unexpected('a number or a variable');
    tokens.take();
    if (at.text === '-' && tokens.next.kind === 'number')
      return { terms: [constant(numberOf(tokens.take(), true))], at };
    const { terms } = asNumbers(tokens.nested(() => this.#operand()));
    return this.#counted({ terms: terms.map((term) => unary(operator, term, at)), at });
  }

  #enclosed(read: () => Value, closing: string): Value {
    const value = this.tokens.nested(read);
    this.tokens.expect(closing);
    return value;
  }

  #counted<Counted extends Value>(value: Counted): Counted {
    this.#count(value.terms.length, value.at);
    return value;
  }

  #count(terms: number, at: Position): void {
    this.#terms += terms;
    if (this.#terms > MOST_TERMS) throw tooLong(at);
  }
}

export function checkSameSize(left: Value, right: Value, at: Position): void {
  const [leftSize, rightSize] = [left.terms.length, right.terms.length];
  if (leftSize === rightSize) return;
  const found = `The left side has ${countOf(leftSize, 'word')} and the right side has ${rightSize}.`;
  throw new CompileError(`${found} Make them the same size, or pick one word, as in a[0].`, at);
}

function onlyTerm({ terms, at }: Value, rule: string): Term {
  if (terms.length === 1 && terms[0]) return terms[0];
  throw new CompileError(`${rule}, but this has ${terms.length} words. Pick one, as in a[0].`, at);
}

function asCondition(value: Value): Value {
  if (value.isCondition) return value;
  throw new CompileError('Expected a condition, but found a number. Compare it, as in "a != 0".', value.at);
}

function asNumbers(value: Value): Value {
  if (!value.isCondition) return value;
  throw new CompileError('Expected a number, but found a condition. Test it with "if".', value.at);
}

/** Hexadecimal and binary numbers give the bits of a word, so 0xffff is -1. */
function numberOf(token: Token, isNegative: boolean): number {
  if (!/^(\d+|0x[\da-fA-F]+|0b[01]+)$/.test(token.text))
    throw new CompileError(`${quote(token.text)} is no whole number, such as 12, 0x0c or 0b1100.`, token);
  const written = Number(token.text);
  const value = /^0[xb]/.test(token.text) && written <= 0xffff ? (written << 16) >> 16 : written;
  return fitted(isNegative ? 0 - value : value, token);
}

function fitted(value: number, token: Token): number {
  if (value >= LEAST_WORD && value <= GREATEST_WORD) return value;
  const range = `Numbers go from ${LEAST_WORD} to ${GREATEST_WORD}.`;
  throw new CompileError(`${quote(token.text)} does not fit a word. ${range}`, token);
}
