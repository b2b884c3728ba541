import { createHash } from 'node:crypto';
import { hostname } from 'node:os';

/**
 * Sixteen bytes in hexadecimal that depend only on this machine's name and on these words. So the links that the
 * Suite hands to its apps outlive a restart, and the robots of two labs' services stay apart.
 */
export function stableId(...words: string[]): string {
  const hex = createHash('sha256')
    .update(JSON.stringify([hostname(), ...words]))
    .digest('hex');
  // The version and variant of a UUID that its maker defines.
  return `${hex.slice(0, 12)}8${hex.slice(13, 16)}8${hex.slice(17, 32)}`;
}

export function formatUuid(id: string): string {
  return id.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
