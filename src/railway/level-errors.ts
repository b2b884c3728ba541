import { InputError } from '../support/errors.js';
import { printable } from '../support/text.js';

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export class LevelError extends InputError {
  constructor(
    readonly place: Place,
    reason: string,
  ) {
    super(printable(`${place.file}:${place.line}:${place.column}: ${reason}`));
  }
}

/** An attribute that is absent or empty. */
export class MissingAttributeError extends LevelError {
  constructor(
    place: Place,
    readonly element: string,
    readonly attribute: string,
  ) {
    super(place, `<${element}>: the attribute "${attribute}" is missing or empty. Give it a value.`);
  }
}
