import { once } from 'node:events';
import { codeOf, Failure, messageOf } from '../../support/errors.js';
import { printFailure } from '../../daemon/log.js';

/** Characters that are gathered for one write. */
const BATCH = 2 ** 16;

/** A reader that has seen enough, such as `head`, is no failure. */
export function endWhenOutputCloses(): void {
  process.stdout.on('error', (error) => {
    if (codeOf(error) === 'EPIPE') process.exit(0);
    process.exit(printFailure(new Failure(`The output cannot be written: ${messageOf(error)}.`)));
  });
}

export function printWarnings(warnings: readonly string[]): void {
  for (const warning of warnings) process.stderr.write(`warning: ${warning}\n`);
}

/** Waits for a slow reader, so that a long run's output does not pile up in memory. */
export async function printLines(lines: Iterable<string> | AsyncIterable<string>): Promise<void> {
  let batch = '';
  const flush = async (): Promise<void> => {
    if (batch !== '' && !process.stdout.write(batch)) await once(process.stdout, 'drain');
    batch = '';
  };
  for await (const line of lines) {
    batch += `${line}\n`;
    if (batch.length >= BATCH) await flush();
  }
  await flush();
}
