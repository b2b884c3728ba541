import { join } from 'node:path';
import { start, temporaryFolder } from './processes.js';
import { sharedPath } from './shared.js';

/** Debian's simulated Thymio, with the real Aseba VM, on a pseudo-terminal. */
export async function startPlayground({ path = join(temporaryFolder(), 'thymio'), args = [] } = {}) {
  const peer = start(sharedPath('peers/thymio-playground'), [...args, path]);
  await peer.printed(/^ready$/m);
  return { path, stop: () => peer.stop() };
}
