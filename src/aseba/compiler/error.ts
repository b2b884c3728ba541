import { InputError } from '../../support/errors.js';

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

export const LINE_BREAK = /\r\n?|\n/;

export function positionIn(text: string, offset: number): Position {
  const lines = text.slice(0, offset).split(LINE_BREAK);
  return { line: lines.length, column: (lines.at(-1) ?? '').length + 1, offset };
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
