import { quote } from '../../support/text.js';
import { BinaryOperator } from '../opcodes.js';
import { CompileError } from './error.js';
import { arithmeticOperator, checkSameSize, type Expressions, type Value } from './expressions.js';
import { parseCall, parseEmit } from './parse-calls.js';
import type { Scope } from './scope.js';
import type { Assignment, Statement } from './statements.js';
import { binary, constant, GREATEST_WORD, LEAST_WORD, type Term } from './terms.js';
import type { Token, Tokens } from './tokens.js';

const MISPLACED: Partial<Record<string, string>> = {
  var: 'Variables are declared before all other code. Move this line up.',
  const: 'Constants come first, before the variables. Move this line to the top.',
  end: 'This "end" closes nothing. A handler or a subroutine needs none, so remove it.',
  else: 'This "else" belongs to no "if". A "when" cannot have one.',
  elseif: 'This "elseif" belongs to no "if", or follows its "else".',
};

interface Branch {
  readonly at: Token;
  readonly condition: Term;
  readonly body: Statement[];
}

/** Reads statements, and leaves out those that can have no effect. */
export class StatementParser {
  /** The name after each `callsub`, which may come before its subroutine. */
  readonly calledSubroutines: Token[] = [];
  /** Those that give an array values which are worked out from that same array. */
  readonly overlappingAssignments: (Assignment & { at: Token })[] = [];

  constructor(
    private readonly tokens: Tokens,
    private readonly scope: Scope,
    private readonly expressions: Expressions,
  ) {}

  parse(): Statement[] {
    const { tokens, scope, expressions } = this;
    const at = tokens.next;
    if (at.kind === 'name') return [this.#assignment()];
    if (tokens.accept('if') || tokens.accept('when')) return this.#branches(at);
    if (tokens.accept('while')) return loop(at, expressions.condition(), this.#loopBody(at));
    if (tokens.accept('for')) return this.#for(at);
    if (tokens.accept('call')) return [parseCall(at, tokens, scope, expressions)];
    if (tokens.accept('emit') || tokens.accept('_emit')) return parseEmit(at, tokens, scope, expressions);
    if (tokens.accept('return')) return [{ kind: 'return', at }];
    if (tokens.accept('callsub')) {
      const name = tokens.expectName('a subroutine');
      this.calledSubroutines.push(name);
      return [{ kind: 'callsub', at, name }];
    }
    const misplaced = MISPLACED[at.text];
    throw misplaced === undefined ? tokens.unexpected('a statement') : new CompileError(misplaced, at);
  }

  #assignment(): Statement {
    const { tokens, expressions } = this;
    const at = tokens.next;
    const target = expressions.reference();
    const sign = tokens.next;
    const isStep = sign.text === '++' || sign.text === '--';
    const operator =
      isStep || sign.text.endsWith('=') ? arithmeticOperator(sign.text.slice(0, -1)) : undefined;
    if (operator === undefined && sign.text !== '=')
      throw tokens.unexpected(
        `"=" after ${quote(at.text)}`,
        sign.text === '==' ? ' That only compares.' : '',
      );
    tokens.take();

    expressions.mentioned.length = 0;
    const right: Value = isStep ? { terms: target.terms.map(() => constant(1)), at } : expressions.numbers();
    checkSameSize(target, right, sign);
    const { terms } = operator === undefined ? right : expressions.combine(operator, target, right, sign);
    const assignment = { kind: 'assign', at, target: target.start, values: terms } as const;
    if (terms.length > 1 && (operator !== undefined || expressions.mentioned.includes(target.variable)))
      this.overlappingAssignments.push(assignment);
    return assignment;
  }

  #branches(first: Token): Statement[] {
    const { tokens } = this;
    const kind = first.text === 'if' ? 'if' : 'when';
    const branches: Branch[] = [];
    do {
      const at = tokens.last;
      const condition = this.expressions.condition();
      tokens.expect(kind === 'if' ? 'then' : 'do');
      const body = this.#block(first, kind === 'if' ? ['elseif', 'else', 'end'] : ['end']);
      branches.push({ at, condition, body });
    } while (tokens.accept('elseif'));
    let otherwise = tokens.accept('else') ? this.#block(first, ['end']) : undefined;
    tokens.take();

    for (const { at, condition, body } of branches.reverse()) {
      if (body.length === 0 && !otherwise?.length) otherwise = undefined;
      else if (condition.kind === 'binary') otherwise = [{ kind, at, condition, body, otherwise }];
      else if (alwaysHolds(condition)) otherwise = body;
    }
    return otherwise ?? [];
  }

  #for(at: Token): Statement[] {
    const { tokens } = this;
    const counter = this.expressions.reference();
    if (counter.terms.length > 1)
      throw new CompileError('A loop counts in a single word, but this is an array.', counter.at);
    tokens.expect('in');
    const range = tokens.next;
    const from = this.#bound();
    tokens.expect(':');
    const to = this.#bound();
    const step = tokens.accept('step') ? this.#bound() : 1;
    if (step === 0) throw new CompileError('With a step of 0 this loop would never end.', tokens.last);
    if ((to - from) * step < 0) {
      const advice = `Swap them, or write "step ${-step}".`;
      throw new CompileError(`A step of ${step} never leads from ${from} to ${to}. ${advice}`, range);
    }
    if (to === (step > 0 ? GREATEST_WORD : LEAST_WORD))
      throw new CompileError(`A word cannot go past ${to}, so this loop would never end.`, range);

    const { start: target } = counter;
    const set = (value: Term): Statement => ({ kind: 'assign', at, target, values: [value] });
    const body = this.#loopBody(at);
    if (from === to) return [set(constant(from)), ...body];
    const comparison = step > 0 ? BinaryOperator.lessOrEqual : BinaryOperator.greaterOrEqual;
    body.push(set(binary(BinaryOperator.add, target, constant(step), at)));
    return [set(constant(from)), ...loop(at, binary(comparison, target, constant(to), at), body)];
  }

  #bound(): number {
    const { tokens } = this;
    const value = this.expressions.literal();
    if (value !== undefined && arithmeticOperator(tokens.next.text) === undefined) return value;
    const rule = 'A "for" loop takes only plain numbers and constants.';
    throw new CompileError(`${rule} To count to anything else, use "while".`, tokens.next);
  }

  #loopBody(opening: Token): Statement[] {
    this.tokens.expect('do');
    const body = this.#block(opening, ['end']);
    this.tokens.take();
    return body;
  }

  #block(opening: Token, endings: readonly string[]): Statement[] {
    const { tokens } = this;
    return tokens.nested(() => {
      const body: Statement[] = [];
      while (!endings.includes(tokens.next.text)) {
        if (endsSection(tokens.next))
          throw tokens.unexpected(`the "end" of the ${quote(opening.text)} on line ${opening.line}`);
        for (const statement of this.parse()) body.push(statement);
      }
      return body;
    });
  }
}

export function endsSection({ kind, text }: Token): boolean {
  return kind === 'end-of-text' || text === 'onevent' || text === 'sub';
}

function alwaysHolds(condition: Term): boolean {
  return condition.kind === 'constant' && condition.value !== 0;
}

function loop(at: Token, condition: Term, body: Statement[]): Statement[] {
  if (alwaysHolds(condition)) {
    const advice = 'To repeat something for ever, use "onevent timer0".';
    throw new CompileError(`This loop never ends, so the robot would hear no event. ${advice}`, at);
  }
  return condition.kind === 'binary' && body.length > 0 ? [{ kind: 'while', at, condition, body }] : [];
}
