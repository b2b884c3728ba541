import { InputError } from '../../support/errors.js';
import { parseDecimal, quote } from '../../support/text.js';

export interface Command {
  /** Its arguments, as `help` and the message for a wrong call show them. */
  readonly usage: string;
  readonly describe: string;
  /** Takes the rest of the line, which may hold spaces, and gives the lines for standard output. */
  run(rest: string): Iterable<string> | Promise<Iterable<string>>;
}

export type Commands = Record<string, Command>;

/** Writes one line to standard error. */
export type Remark = (line: string) => void;

/** Wrong arguments. The message, if any, follows the command's usage. */
export class UsageError extends InputError {}

export function required(text: string): string {
  if (text === '') throw new UsageError();
  return text;
}

/** The first word of a text, and the rest. */
export function splitFirst(text: string): [word: string, rest: string] {
  const trimmed = text.trim();
  const end = trimmed.search(/\s|$/);
  return [trimmed.slice(0, end), trimmed.slice(end).trim()];
}

/** A text without its last word, and that word. */
export function splitLast(text: string): [rest: string, word: string] {
  const word = text.split(/\s+/).at(-1) ?? '';
  return [text.slice(0, text.length - word.length).trim(), word];
}

export function numberFrom(text: string, lowest = -Infinity, highest = Infinity): number {
  const value = parseDecimal(required(text));
  if (value === undefined) throw new UsageError(`${quote(text)} is not a number such as 2 or 2.5.`);
  if (value < lowest || value > highest) throw new UsageError(`${value} is outside ${lowest} to ${highest}.`);
  return value;
}
