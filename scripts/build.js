// Builds dist/, unless it was built from these very sources. So every suite can ask for it first, side by side.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/.sources';
const SETTINGS = ['package-lock.json', 'tsconfig.json', 'scripts/build-viewer.js'];

const sources = readdirSync('src', { recursive: true }).map((name) => join('src', name));
const hash = createHash('sha256');
for (const path of [...SETTINGS, ...sources.sort()])
  if (statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
const fingerprint = hash.digest('hex');

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== fingerprint) {
  rmSync(STAMP, { force: true });
  execSync('tsc', { stdio: 'inherit' });
  await import('./build-viewer.js');
  writeFileSync(STAMP, fingerprint);
}
