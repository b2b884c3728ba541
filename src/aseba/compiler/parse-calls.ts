import { quote } from '../../support/text.js';
import { indexByName } from '../description.js';
import { CompileError, countOf } from './error.js';
import type { Expressions, Value } from './expressions.js';
import { type Scope, unknownName } from './scope.js';
import type { Argument, Statement } from './statements.js';
import type { Token, Tokens } from './tokens.js';

/** The language has no statement that declares an event. */
export function howToDeclare(event: string): string {
  const line = `<event name="${event}" size="0"/>`;
  return `An event of your own needs an .aesl file: add it in Aseba Studio, or put ${line} before the file’s <node>.`;
}

/** What follows `call`. */
export function parseCall(at: Token, tokens: Tokens, scope: Scope, expressions: Expressions): Statement {
  const { natives } = scope.description;
  const name = tokens.expectName('a function');
  const native = indexByName(natives, name.text);
  if (native === undefined) {
    const known = natives.map((other) => other.name);
    throw unknownName('function', name, known, 'A subroutine is run with "callsub".');
  }
  const parameters = natives[native]?.parameters ?? [];

  const values: Value[] = [];
  tokens.expect('(');
  if (!tokens.nextIs(')'))
    do values.push(expressions.numbers());
    while (tokens.accept(','));
  tokens.expect(')');
  if (values.length !== parameters.length) {
    const names = parameters.length > 0 ? ` (${parameters.map((each) => each.name).join(', ')})` : '';
    const wanted = `${quote(name.text)} takes ${countOf(parameters.length, 'argument')}${names}`;
    throw new CompileError(`${wanted}, but is given ${values.length}.`, name);
  }

  // A size of 0 takes any length. Parameters with the same negative size share one.
  const lengths: number[] = [];
  const sharedLengths: number[] = [];
  const args = values.map((value, index): Argument => {
    const { length } = value.terms;
    const { size = 0, name: parameter = '' } = parameters[index] ?? {};
    if (size === 0) lengths.push(length);
    const wanted = size < 0 ? (sharedLengths[-size - 1] ??= length) : size || length;
    if (length === wanted) return argumentOf(value, scope);
    const found = `Argument ${index + 1} (${parameter}) of ${quote(name.text)} has ${countOf(length, 'word')}`;
    throw new CompileError(
      `${found}, but needs ${wanted}${size < 0 ? ', like an earlier one' : ''}.`,
      value.at,
    );
  });
  return { kind: 'call', at, native, args, lengths: [...lengths, ...sharedLengths.filter(Boolean)] };
}

function argumentOf({ start, terms, at }: Value, scope: Scope): Argument {
  if (start?.kind === 'word') return { kind: 'memory', address: start.address, values: [] };
  if (start) return { ...start, temporary: scope.temporary(1, at) };
  return { kind: 'memory', address: scope.temporary(terms.length, at), values: terms };
}

/** What follows `emit`, or `_emit`, whose data may be shorter than the event. */
export function parseEmit(at: Token, tokens: Tokens, scope: Scope, expressions: Expressions): Statement[] {
  const name = tokens.expectName('an event');
  const event = scope.events.findLastIndex((other) => other.name === name.text);
  const wanted = scope.events[event]?.size;
  if (wanted === undefined) {
    if (indexByName(scope.description.events, name.text) !== undefined)
      throw new CompileError(`Only the robot raises ${quote(name.text)}. Emit an event of your own.`, name);
    const known = scope.events.map((other) => other.name);
    throw unknownName('event', name, known, howToDeclare(name.text));
  }
  if (wanted === 0) return [{ kind: 'emit', at, event, address: 0, size: 0 }];

  const { start, terms } = expressions.numbers();
  const size = terms.length;
  if (size > wanted || (size < wanted && at.text === 'emit'))
    throw new CompileError(`${quote(name.text)} carries ${countOf(wanted, 'word')}, not ${size}.`, name);
  if (start?.kind === 'word') return [{ kind: 'emit', at, event, address: start.address, size }];
  const address = scope.temporary(size, at);
  return [
    { kind: 'assign', at, target: { kind: 'word', address }, values: terms },
    { kind: 'emit', at, event, address, size },
  ];
}
