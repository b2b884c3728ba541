import { Refusal } from '../support/errors.js';
import { round } from '../support/numbers.js';
import { printable, quote } from '../support/text.js';
import type { LoadedWorld } from './build.js';
import type { WrittenElement } from './normalise.js';
import { fold } from './read-elements.js';
import type { World } from './world.js';
import { type Bounds, boundsAround, boundsOfZone } from './zones.js';

/** Browsers and servers take these out of an address. */
export const isUnreachable = (robotName: string): boolean => robotName === '.' || robotName === '..';

/** Refuses slips that a stored world may have, and must still open with. So what is among `earlier` passes. */
export function checkChanges({ world, elements }: LoadedWorld, earlier: readonly WrittenElement[]): void {
  const known = new Set(earlier.map(placementOf));
  const knownNames = new Set(earlier.filter(({ id }) => id === undefined).map(({ name }) => name));
  const boundsByKey = boundsIn(world);
  const spellings = new Map<string, string[]>();
  for (const { name } of world.robots)
    spellings.set(fold(name), [...(spellings.get(fold(name)) ?? []), name]);

  function objectionToName(name: string): string | undefined {
    const twin = spellings.get(fold(name))?.find((other) => other !== name);
    const reason = isUnreachable(name)
      ? 'no web address can hold that'
      : twin && `there is a robot ${quote(twin)} already`;
    return reason && `"name" is ${quote(name)}, but ${reason}. Choose another.`;
  }

  for (const [index, element] of elements.entries()) {
    const { type, id, name } = element;
    const bounds = boundsByKey.get(id === undefined ? `robot ${String(name)}` : id);
    if (!bounds || type === 'color') continue;
    const objection =
      (id === undefined && !knownNames.has(name) && objectionToName(String(name))) ||
      (!known.has(placementOf(element)) && objectionToPlace(element, bounds, world));
    if (objection)
      throw new Refusal(printable(`element ${index} (${quote(name || id)}): ${String(type)}: ${objection}`));
  }
}

function placementOf({ type, x, y, points }: WrittenElement): string {
  return JSON.stringify([type, x, y, points]);
}

/** Of a solid thing its middle counts, and of paint any part. */
function boundsIn({ robots, bodies, zones = [], lines = [] }: World): Map<unknown, Bounds> {
  return new Map<unknown, Bounds>([
    ...robots.map(({ name, pose }) => [`robot ${name}`, boundsAround([pose], 0)] as const),
    ...bodies.map(({ id, pose }) => [id, boundsAround([pose], 0)] as const),
    ...zones.map((zone) => [zone.id, boundsOfZone(zone)] as const),
    ...lines.map(({ id, points }) => [id, boundsAround(points, 0)] as const),
  ]);
}

function objectionToPlace(
  element: WrittenElement,
  bounds: Bounds,
  { width, height }: World,
): string | undefined {
  const isOffInX = bounds.right < 0 || bounds.left > width;
  if (!isOffInX && bounds.top >= 0 && bounds.bottom <= height) return undefined;
  const field = isOffInX ? 'x' : 'y';
  const value = element[field];
  const found = typeof value === 'number' ? `"${field}" is ${round(value, 2)}, but that puts it` : 'it lies';
  return `${found} outside the arena of ${width} x ${height} cm. Move it in, or make the arena larger.`;
}
