import { InputError } from '../../support/errors.js';

/** In bytes of a file, or characters of its text. The blocks of VPL and Blockly take most of it. */
export const LONGEST_PROGRAM_FILE = 2 ** 20;

/** Lines and columns count from 1, and the offset in characters from 0. */
export interface Position {
  readonly line: number;
  readonly column: number;
  readonly offset: number;
}

/** A fault in a program or in its file. The reason ends with a suggestion wherever there is one. */
export class CompileError extends InputError {
  readonly position: Position;

  constructor(
    readonly reason: string,
    { line, column, offset }: Position,
    file?: string,
  ) {
    super(`${file === undefined ? `Line ${line}, column ` : `${file}:${line}:`}${column}: ${reason}`);
    this.position = { line, column, offset };
  }
}

export function positionIn(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1) ?? '').length + 1, offset };
}

/** For the limits that bound a compilation's work, which lie far beyond what a robot holds. */
export function tooLong(at: Position): CompileError {
  const advice = 'Use subroutines, and math functions for long arrays.';
  return new CompileError(`The program is far too long for a robot. ${advice}`, at);
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
