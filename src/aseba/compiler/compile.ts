import type { Description, Span } from '../description.js';
import { CompileError, positionIn } from './error.js';
import { link } from './link.js';
import { parseProgram } from './parse-program.js';
import { type Definitions, type EventDefinition, Scope } from './scope.js';
import { Tokens } from './tokens.js';

export { CompileError, type Position } from './error.js';
export type { Definitions, EventDefinition } from './scope.js';

/** In characters. A program that fills a Thymio has about 10,000. */
export const LONGEST_SOURCE = 200_000;

export interface CompiledProgram {
  readonly bytecode: readonly number[];
  /** The source line of each word, from 1. The event table has 0. */
  readonly lines: readonly number[];
  /** Those that the program declares. The robot's own are in its description. */
  readonly variables: ReadonlyMap<string, Span>;
  /** The words that all named variables take, the robot's own included. */
  readonly variableWords: number;
  /** The user events that it was compiled with. */
  readonly events: readonly EventDefinition[];
}

/** Compiles Aseba source for a robot, or throws a `CompileError` for the first fault. */
export function compile(
  source: string,
  description: Description,
  definitions: Partial<Definitions> = {},
): CompiledProgram {
  if (source.length > LONGEST_SOURCE) {
    const found = `The program has ${source.length} characters, and the limit is ${LONGEST_SOURCE}.`;
    throw new CompileError(found, positionIn(source, LONGEST_SOURCE));
  }
  const tokens = new Tokens(source);
  const first = tokens.next;
  const scope = new Scope(description, definitions);
  const code = link(parseProgram(tokens, scope), description, first);
  return { ...code, variables: scope.ownVariables, variableWords: scope.variableWords, events: scope.events };
}

/** Where a breakpoint on this line goes, or nothing if the line has no code. */
export function addressOfLine({ lines }: CompiledProgram, line: number): number | undefined {
  const address = line > 0 ? lines.indexOf(line) : -1;
  return address < 0 ? undefined : address;
}
