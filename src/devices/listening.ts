import type { Link } from './links/link.js';
import type { Clock } from '../support/clock.js';
import { Failure } from '../support/errors.js';

/** Feeds what arrives to `read` until that gives a result. Undefined after `seconds`; fails if the link does. */
export function listen<Result>(
  link: Link,
  clock: Clock,
  seconds: number,
  read: (bytes: Buffer) => Result | undefined,
): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(seconds, () => finish(undefined));
    function finish(result: Result | undefined): void {
      leave();
      resolve(result);
    }
    function onData(bytes: Buffer): void {
      const result = read(bytes);
      if (result !== undefined) finish(result);
    }
    function onLost(reason: string): void {
      leave();
      reject(
        new Failure(
          `the link ended before the robot answered: ${reason}. Check that it is on, and that no other program has it.`,
        ),
      );
    }
    function leave(): void {
      cancel();
      link.off('data', onData).off('lost', onLost);
    }
    link.on('data', onData).on('lost', onLost);
  });
}
