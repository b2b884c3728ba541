import { round } from '../support/numbers.js';
import type { Element } from './elements.js';
import { uniqueColorNames } from './palette.js';
import type { Entry } from './read-elements.js';

/** The world as a clean file, in the order that RobWorld needs: colours, the world, and then the rest. */
export function normalise(entries: Entry[], colors: Map<Entry, Entry>): object[] {
  const names = uniqueColorNames(entries);
  const rank = ({ type }: Entry): number => (type === 'color' ? 0 : type === 'world' ? 1 : 2);
  return entries
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((entry) => {
      if (!entry.element) return [];
      const definition = colors.get(entry);
      return {
        ...inWritableForm(entry.element),
        ...(names.has(entry) && { name: names.get(entry) }),
        ...(definition && { color: names.get(definition) }),
      };
    });
}

function inWritableForm(element: Element): object {
  if (element.type === 'world') return { ...element, ground: withForwardSlashes(element.ground) };
  if (element.type === 'robot') {
    const { kind, ...fields } = element;
    return { ...fields, type: kind };
  }
  if (element.type === 'railway') return { ...element, level: withForwardSlashes(element.level) };
  if (element.type !== 'box' || (element.x >= 0 && element.y >= 0)) return element;
  // Only the legacy form can put a corner at a negative coordinate.
  const { sizex: l1, sizey: l2, ...rest } = element;
  return { ...rest, x: round(rest.x + l1 / 2, 9), y: round(rest.y + l2 / 2, 9), l1, l2 };
}

export function withForwardSlashes(path: string): string {
  return path.trim().replaceAll('\\', '/');
}
