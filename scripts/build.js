// Builds dist/, unless it was built from these very sources. So every suite can ask for it first, side by side.
import { execSync, fork } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/.sources';
const SETTINGS = [
  'package-lock.json',
  'tsconfig.json',
  'scripts/build-command.js',
  'scripts/build-viewer.js',
  'scripts/build-python.js',
];

const sources = ['src', 'python/robobridge/program']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => !path.includes('__pycache__'));
const hash = createHash('sha256');
for (const path of [...SETTINGS, ...sources.sort()])
  if (statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
const fingerprint = hash.digest('hex');

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== fingerprint) {
  rmSync(STAMP, { force: true });
  const python = once(fork('scripts/build-python.js'), 'exit');
  execSync('tsc', { stdio: 'inherit' });
  const [status] = await python;
  if (status !== 0) process.exit(1);
  await import('./build-command.js');
  await import('./build-viewer.js');
  writeFileSync(STAMP, fingerprint);
}
