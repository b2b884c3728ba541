import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { start, temporaryFolder } from './processes.js';

/** Debian's Aseba tools abort without the locale en_US.UTF-8, so this passes another off as it. */
export function asebaEnvironment() {
  const folder = temporaryFolder();
  symlinkSync('/usr/lib/locale/C.utf8', join(folder, 'en_US.UTF-8'));
  return { ...process.env, LOCPATH: folder };
}

/** Wraps Aseba source in a temporary .aesl file. `events` gives each user event's size by name. */
export function writeAesl(source, { nodeId = 1, events = {} } = {}) {
  const path = join(temporaryFolder(), 'program.aesl');
  const declarations = Object.entries(events).map(([name, size]) => `<event name="${name}" size="${size}"/>`);
  const text = source.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const node = `<node nodeId="${nodeId}" name="thymio-II">${text}</node>`;
  writeFileSync(path, `<!DOCTYPE aesl-source><network>${declarations.join('')}${node}</network>`);
  return path;
}

/** Compiles, loads and runs a file on a loopback port. After a compile error it prints that and hangs. */
export function startMassloader(aeslPath, port) {
  return start('asebamassloader', ['--once', aeslPath, `tcp:127.0.0.1;${port}`], { env: asebaEnvironment() });
}
