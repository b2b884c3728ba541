import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder that ends with the process. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  return folder;
}
