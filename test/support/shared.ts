import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const SHARED = new URL('../../../shared/', import.meta.url);

/** A path in the folder of peers and other people's files, which lies beside the checkout. */
export const sharedPath = (relative) => fileURLToPath(new URL(relative, SHARED));

/** Like `describe`, but says so and skips when that folder is missing. */
export function describeWithPeers(title, suite) {
  if (existsSync(SHARED)) return describe(title, suite);
  console.log(`Skipping "${title}": there is no ../shared folder.`);
  return describe(title, () => it('needs ../shared'));
}
