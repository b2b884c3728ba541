import { InputError } from '../support/errors.js';
import { printable } from '../support/text.js';

const MOST_FAULTS = 100;

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export class LevelError extends InputError {
  constructor({ file, line, column }: Place, reason: string) {
    super(printable(`${file}:${line}:${column}: ${reason}`));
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

/** Reads on past a fault. The first one is then thrown, with a line in its message for each of the others. */
export function readEach<Item, Result>(items: readonly Item[], read: (item: Item) => Result): Result[] {
  const results: Result[] = [];
  const faults: LevelError[] = [];
  for (const item of items) {
    try {
      results.push(read(item));
    } catch (error) {
      if (!(error instanceof LevelError)) throw error;
      if (faults.push(error) === MOST_FAULTS) break;
    }
  }
  const [first] = faults;
  if (!first) return results;
  first.message = faults.map(({ message }) => message).join('\n');
  throw first;
}
