import { quote } from '../../support/text.js';
import { indexByName } from '../description.js';
import { INIT_EVENT, localEventId } from '../opcodes.js';
import { CompileError, countOf } from './error.js';
import { Expressions } from './expressions.js';
import { howToDeclare } from './parse-calls.js';
import { endsSection, StatementParser } from './parse-statements.js';
import { type Scope, unknownName } from './scope.js';
import type { Section, Sections, Statement } from './statements.js';
import type { Token, Tokens } from './tokens.js';

/** Constants, variables, the code that runs at the start, and then handlers and subroutines in any order. */
export function parseProgram(tokens: Tokens, scope: Scope): Sections {
  const expressions = new Expressions(tokens, scope);
  const statements = new StatementParser(tokens, scope, expressions);
  const handlers = new Map<number, Section>();
  const subroutines = new Map<string, Section>();

  function parseSection(first: Token, body: Statement[] = []): Section {
    while (!endsSection(tokens.next)) {
      scope.freeTemporaries();
      for (const statement of statements.parse()) body.push(statement);
    }
    return { first, last: tokens.last, body };
  }

  function addSection<Key>(sections: Map<Key, Section>, key: Key, name: Token, kind: string): void {
    const earlier = sections.get(key)?.first.line;
    if (earlier !== undefined)
      throw new CompileError(
        `Line ${earlier} has a ${kind} ${quote(name.text)} already. Join the two.`,
        name,
      );
    scope.freeTemporaries();
    sections.set(key, parseSection(name));
  }

  const first = tokens.next;
  while (tokens.accept('const')) {
    const name = tokens.expectName('a constant');
    tokens.expect('=');
    scope.defineConstant(name, expressions.constantNumber('A constant'));
  }
  const initialisers: Statement[] = [];
  while (tokens.accept('var')) initialisers.push(...parseVariable(tokens, scope, expressions));
  handlers.set(INIT_EVENT, parseSection(first, initialisers));

  while (tokens.next.kind !== 'end-of-text') {
    const isHandler = tokens.take().text === 'onevent';
    const name = tokens.expectName(isHandler ? 'an event' : 'a subroutine');
    if (isHandler) addSection(handlers, eventId(name, scope), name, 'handler for');
    else addSection(subroutines, name.text, name, 'subroutine');
  }

  const undefinedName = statements.calledSubroutines.find(({ text }) => !subroutines.has(text));
  if (undefinedName)
    throw unknownName('subroutine', undefinedName, subroutines.keys(), 'Write it with "sub".');
  // Aseba's own compiler places these last, each below the one before, and the addresses are to be the same.
  for (const assignment of statements.overlappingAssignments)
    assignment.temporary = scope.temporary(assignment.values.length, assignment.at);
  return { handlers, subroutines };
}

function parseVariable(tokens: Tokens, scope: Scope, expressions: Expressions): Statement[] {
  const name = tokens.expectName('a variable');
  let size: number | undefined = 1;
  if (tokens.accept('[')) {
    size = tokens.nextIs(']') ? undefined : expressions.constantNumber('The size of an array');
    tokens.expect(']');
  }
  const values = tokens.accept('=') ? expressions.list().terms : undefined;
  size ??= values?.length;
  const shown = quote(name.text);
  if (size === undefined) throw new CompileError(`Give ${shown} a size, or its values.`, name);
  if (size < 1) throw new CompileError(`An array has one word or more, but ${shown} has ${size}.`, name);
  if (values && values.length !== size) {
    const found = `${shown} has ${countOf(size, 'word')}, but is given ${countOf(values.length, 'value')}.`;
    throw new CompileError(`${found} With [] after its name, the values set its size.`, name);
  }
  const { address } = scope.defineVariable(name, size);
  return values ? [{ kind: 'assign', at: name, target: { kind: 'word', address }, values }] : [];
}

function eventId(name: Token, { description, events }: Scope): number {
  const local = indexByName(description.events, name.text);
  if (local !== undefined) return localEventId(local);
  const id = events.findLastIndex((event) => event.name === name.text);
  if (id >= 0) return id;
  const known = [...description.events, ...events].map((event) => event.name);
  throw unknownName('event', name, known, howToDeclare(name.text));
}
