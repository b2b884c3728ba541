/** A failure that the user can cure. Its message says how, and no stack trace is shown. */
export class Failure extends Error {
  readonly exitStatus: number = 1;
}

/** Bad arguments or a bad file. */
export class InputError extends Failure {
  override readonly exitStatus = 2;
}

/** A client's request that is turned down. `status` is its HTTP form. */
export class Refusal extends Failure {
  constructor(
    message: string,
    readonly status = 400,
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
