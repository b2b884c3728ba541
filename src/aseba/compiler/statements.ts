import type { Element, Operation, Term, Word } from './terms.js';
import type { Token } from './tokens.js';

export interface Assignment {
  readonly kind: 'assign';
  readonly target: Word;
  readonly values: readonly Term[];
  /** Where the values wait, if storing one could change the next. */
  temporary?: number;
}

/** A native takes addresses. */
export type Argument =
  | { readonly kind: 'memory'; readonly address: number; readonly values: readonly Term[] }
  | (Element & { readonly temporary: number });

export type Action =
  | Assignment
  | {
      readonly kind: 'if' | 'when';
      readonly condition: Operation;
      readonly body: readonly Statement[];
      readonly otherwise: readonly Statement[] | undefined;
    }
  | { readonly kind: 'while'; readonly condition: Operation; readonly body: readonly Statement[] }
  | { readonly kind: 'emit'; readonly event: number; readonly address: number; readonly size: number }
  | {
      readonly kind: 'call';
      readonly native: number;
      readonly args: readonly Argument[];
      readonly lengths: readonly number[];
    }
  | { readonly kind: 'callsub'; readonly name: Token }
  | { readonly kind: 'return' };

export type Statement = Action & { readonly at: Token };

/** The code that runs at the start, a handler or a subroutine. */
export interface Section {
  readonly first: Token;
  readonly last: Token;
  readonly body: readonly Statement[];
}

export interface Sections {
  /** By event id. */
  readonly handlers: ReadonlyMap<number, Section>;
  readonly subroutines: ReadonlyMap<string, Section>;
}
