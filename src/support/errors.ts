/** A failure that the user can cure. Its message says how, and no stack trace is shown. */
export class Failure extends Error {
  readonly exitStatus: number = 1;
  /** What kind of failure it is, for programs. These words are public, and stay as they are. */
  readonly code: RefusalCode | 'failed' = 'failed';
}

/** Bad arguments or a bad file. */
export class InputError extends Failure {
  override readonly exitStatus = 2;
  override readonly code = 'invalid';
}

export type RefusalCode =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'busy'
  | 'conflict'
  | 'too-large'
  | 'too-frequent'
  | 'full'
  | 'wrong-method'
  | 'needs-websocket'
  | 'internal';

/** A client's request that is turned down. */
export class Refusal extends Failure {
  constructor(
    message: string,
    override readonly code: RefusalCode = 'invalid',
    /** Further fields for the reply, such as a line and a column. */
    readonly details: object = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}
