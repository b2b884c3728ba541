import type { Link } from './links/link.js';
import type { Clock } from '../support/clock.js';
import { Failure } from '../support/errors.js';
import { withoutArticle } from './identification.js';
import { listen } from './listening.js';
import type { LoadedKind } from './drivers.js';

const ROUNDS = 3;
/** Seconds to wait after each call. */
const ROUND = 0.4;

/** Finds out which kind is on a link. On a silent one, no other kind's bytes are risked than the wanted one's. */
export async function identify(
  link: Link,
  clock: Clock,
  kinds: readonly LoadedKind[],
  wanted: LoadedKind | undefined,
): Promise<LoadedKind> {
  if (wanted && !wanted.driver.probe) return wanted;
  const found =
    (await probe(link, clock, kinds)) ??
    (wanted ? [wanted] : kinds).find(({ driver }) => driver.probe?.mayStaySilent);
  if (found) return found;
  throw new Failure(
    `no ${wanted ? withoutArticle(wanted) : 'robot'} answers. Switch it on, and check that this is its port with "robobridge devices".`,
  );
}

async function probe(
  link: Link,
  clock: Clock,
  kinds: readonly LoadedKind[],
): Promise<LoadedKind | undefined> {
  const listeners = kinds.map(({ driver }) => driver.probe?.listener());
  for (let round = 0; round < ROUNDS; round++) {
    link.write(Buffer.concat(kinds.flatMap(({ driver }) => driver.probe?.call(round) ?? [])));
    const found = await listen(link, clock, ROUND, (bytes) =>
      kinds.find((_, index) => listeners[index]?.(bytes)),
    );
    if (found) return found;
  }
  return undefined;
}
