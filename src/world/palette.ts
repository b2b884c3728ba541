import type { JsonDocument } from '../support/json-document.js';
import { didYouMean, quote } from '../support/text.js';
import { type Entry, textField } from './read-elements.js';

/** Searching more for every fault would make a refusal slow. */
const MOST_COLORS_TO_SEARCH = 1000;

export const fold = (name: string): string => name.trim().normalize().toLowerCase();

/**
 * Finds the `color` element that each other element means: the last of that name before it, as in
 * RobWorld, or else the first after it. Letter case counts only between names that differ in nothing else.
 */
export function resolveColors(document: JsonDocument, entries: Entry[]): Map<Entry, Entry> {
  const exact = new Map<string, Entry>();
  const folded = new Map<string, Entry>();
  const define = (entry: Entry): void => {
    const name = textField(entry.node, 'name');
    if (entry.type !== 'color' || name === undefined) return;
    exact.set(name, entry);
    folded.set(fold(name), entry);
  };
  entries.toReversed().forEach(define);

  const resolved = new Map<Entry, Entry>();
  for (const entry of entries) {
    define(entry);
    const name = textField(entry.node, 'color');
    if (!name?.trim() || !(entry.type === 'world' || entry.type === 'box' || entry.type === 'cylinder')) {
      continue;
    }
    const definition = exact.get(name) ?? folded.get(fold(name));
    if (definition) {
      resolved.set(entry, definition);
    } else {
      const suggestion = exact.size <= MOST_COLORS_TO_SEARCH && didYouMean(name, exact.keys());
      const cure = suggestion || ' Add a "color" element with that name.';
      const message = `${entry.type}: the colour ${quote(name)} is not defined.${cure}`;
      document.fault(document.locate(entry.node, ['color']), message);
    }
  }
  return resolved;
}

/** Gives every definition a lower-case name of its own, so that they can all come first in a file. */
export function uniqueColorNames(entries: Entry[]): Map<Entry, string> {
  const names = new Map<Entry, string>();
  const uses = new Map<string, number>();
  for (const entry of entries) {
    if (entry.element?.type !== 'color') continue;
    let name = fold(entry.element.name);
    for (let count = uses.get(name); count !== undefined; count = uses.get(name)) {
      uses.set(name, count + 1);
      name = `${name}-${count + 1}`;
    }
    uses.set(name, 1);
    names.set(entry, name);
  }
  return names;
}
