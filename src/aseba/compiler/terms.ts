import type { Span } from '../description.js';
import { BinaryOperator as Binary, UnaryOperator } from '../opcodes.js';
import { applyBinary, applyUnary } from '../vm/operators.js';
import { CompileError, type Position, tooLong } from './error.js';

export const LEAST_WORD = -32768;
export const GREATEST_WORD = 32767;

/** An operation takes two words or more, so no robot holds a taller term, and walking one is safe. */
const TALLEST_TERM = 1024;

export interface Operation {
  readonly kind: 'binary';
  readonly operator: number;
  readonly left: Term;
  readonly right: Term;
  readonly height: number;
}

export interface Element {
  readonly kind: 'element';
  readonly array: Span;
  readonly index: Term;
}

/** A word of memory, whose place is known now or only at run time. */
export type Word = { readonly kind: 'word'; readonly address: number } | Element;

/** A computation that gives one word. */
export type Term =
  | { readonly kind: 'constant'; readonly value: number }
  | { readonly kind: 'unary'; readonly operator: number; readonly operand: Term }
  | Word
  | Operation;

export function constant(value: number): Term {
  return { kind: 'constant', value };
}

export function wordsOf({ address, size }: Span): Word[] {
  const words: Word[] = [];
  for (let index = 0; index < size; index++) words.push({ kind: 'word', address: address + index });
  return words;
}

export function unary(operator: number, operand: Term, at: Position): Term {
  if (operand.kind !== 'constant') return { kind: 'unary', operator, operand };
  if (operator === UnaryOperator.absolute && operand.value === LEAST_WORD)
    throw new CompileError(`abs ${LEAST_WORD} does not fit a word, which ends at ${GREATEST_WORD}.`, at);
  return constant(applyUnary(operator, operand.value) | 0);
}

interface Identities {
  /** The operand that leaves the other as it is. */
  readonly neutral: number;
  /** The operand that is the result, whatever the other. */
  readonly absorbing?: number;
  readonly rightOnly?: true;
}

/** Exactly those that Aseba's own compiler uses: an operand that is dropped can no longer raise a fault. */
const IDENTITIES: Partial<Record<number, Identities>> = {
  [Binary.add]: { neutral: 0 },
  [Binary.subtract]: { neutral: 0, rightOnly: true },
  [Binary.multiply]: { neutral: 1, absorbing: 0 },
  [Binary.divide]: { neutral: 1, rightOnly: true },
  [Binary.bitOr]: { neutral: 0, absorbing: -1 },
  [Binary.bitAnd]: { neutral: -1, absorbing: 0 },
  [Binary.or]: { neutral: 0, absorbing: 1 },
  [Binary.and]: { neutral: 1, absorbing: 0 },
};

/** A shift rounds down where a division rounds to zero, and programs written for the Thymio count on it. */
const SHIFTS: Partial<Record<number, number>> = {
  [Binary.multiply]: Binary.shiftLeft,
  [Binary.divide]: Binary.shiftRight,
};

/** Constants fold in 32 bits, and are cut to 16 only when they are written out. */
export function binary(operator: number, left: Term, right: Term, at: Position): Term {
  const a = left.kind === 'constant' ? left.value : undefined;
  const b = right.kind === 'constant' ? right.value : undefined;
  if (b === 0 && (operator === Binary.divide || (operator === Binary.modulo && a !== undefined)))
    throw new CompileError('This divides by zero.', at);
  if (a !== undefined && b !== undefined)
    return constant(operator === Binary.multiply ? Math.imul(a, b) : applyBinary(operator, a, b) | 0);

  const identities = IDENTITIES[operator];
  if (identities) {
    const { neutral, absorbing, rightOnly } = identities;
    if (b === neutral) return left;
    if (a === neutral && !rightOnly) return right;
    if (absorbing !== undefined && (a ?? b) === absorbing) return constant(absorbing);
  }
  const shift = SHIFTS[operator];
  if (shift !== undefined && b !== undefined && b > 0 && (b & (b - 1)) === 0)
    return binary(shift, left, constant(Math.log2(b)), at);

  const height = 1 + Math.max(heightOf(left), heightOf(right));
  if (height > TALLEST_TERM) throw tooLong(at);
  return { kind: 'binary', operator, left, right, height };
}

function heightOf(term: Term): number {
  if (term.kind === 'unary') return 1 + heightOf(term.operand);
  if (term.kind === 'element') return 1 + heightOf(term.index);
  return term.kind === 'binary' ? term.height : 1;
}

const OPPOSITES = new Map<number, number>(
  (
    [
      [Binary.equal, Binary.notEqual],
      [Binary.greater, Binary.lessOrEqual],
      [Binary.less, Binary.greaterOrEqual],
      [Binary.or, Binary.and],
    ] as const
  ).flatMap(([one, other]): [number, number][] => [
    [one, other],
    [other, one],
  ]),
);

/** The VM has no "not", so it goes into the comparisons, by De Morgan's laws. */
export function opposite(condition: Term): Term {
  if (condition.kind === 'constant') return constant(Number(condition.value === 0));
  if (condition.kind !== 'binary') return condition;
  const operator = OPPOSITES.get(condition.operator) ?? condition.operator;
  if (operator !== Binary.and && operator !== Binary.or) return { ...condition, operator };
  return { ...condition, operator, left: opposite(condition.left), right: opposite(condition.right) };
}
