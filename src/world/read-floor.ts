import type { JSONPath } from 'jsonc-parser';
import { compose, type Point, toRadians } from '../geometry/pose.js';
import { rectangle } from '../geometry/shape.js';
import { didYouMean, quote } from '../support/text.js';
import { type ElementOf, MOST_POINTS } from './elements.js';
import { entriesOf, type Entry, fold, textField } from './read-elements.js';
import { centreOfBox, type Reading } from './reading.js';
import type { Area, LineDescription, ZoneDescription } from './world.js';

const MOST_ZONES = 1000;
const SHAPES =
  'Give "x", "y" and "radius" for a circle; "x", "y", "sizex" and "sizey" for a rectangle; or "points" alone.';

const toPoint = ([x, y]: [number, number]): Point => ({ x, y });

/** A world's zones, for the elements that name them. */
export class Zones {
  readonly all: ZoneDescription[] = [];
  /** A zone with a fault of its own is here too, so that naming it is no second fault. */
  readonly #named = new Map<string, ZoneDescription | undefined>();

  constructor(private readonly reading: Reading) {
    const { document, entries, ids, colors } = reading;
    const oneTooMany = entries.filter(({ type }) => type === 'zone')[MOST_ZONES];
    if (oneTooMany) document.fault(oneTooMany.node, `more zones than the limit of ${MOST_ZONES}.`);
    for (const { type, node } of entries) {
      const name = type === 'zone' && textField(node, 'name');
      if (name) this.#named.set(fold(name), undefined);
    }
    for (const entry of entriesOf(entries, 'zone')) {
      const area = areaOf(entry.element);
      if (!area) {
        document.fault(entry.node, `zone: its shape is not clear. ${SHAPES}`);
        continue;
      }
      const { name } = entry.element;
      const [id, color] = [ids.of(entry), colors.get(entry)?.rgba];
      const zone = { index: entry.index, id, name: name ?? id, ...area, ...(color && { color }) };
      this.all.push(zone);
      if (name) this.#named.set(fold(name), zone);
    }
  }

  /** The zone that `entry` names at `path`. That there is none is a fault. */
  find(name: string, entry: Entry, path: JSONPath): ZoneDescription | undefined {
    if (!this.#named.has(fold(name))) {
      const { document } = this.reading;
      const names = [...this.#named.keys()];
      const known = names.length > 0 ? `, or use one of ${quote(names)}` : '';
      const cure = didYouMean(name, names) || ` Add a "zone" element with that name${known}.`;
      document.fault(
        document.locate(entry.node, path),
        `${entry.type}: there is no zone ${quote(name)}.${cure}`,
      );
    }
    return this.#named.get(fold(name));
  }

  /** Those of the element's field "zones". */
  findAll(names: readonly string[], entry: Entry): ZoneDescription[] {
    return names.flatMap((name, at) => this.find(name, entry, ['zones', at]) ?? []);
  }
}

function areaOf({ x, y, radius, sizex, sizey, angle = 0, points }: ElementOf<'zone'>): Area | undefined {
  if (points) {
    if ((x ?? y ?? radius ?? sizex ?? sizey) !== undefined || angle !== 0) return undefined;
    const corners = points.map(toPoint);
    const mean = (axis: 'x' | 'y'): number =>
      corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
    return { shape: 'polygon', centre: { x: mean('x'), y: mean('y') }, corners };
  }
  if (x === undefined || y === undefined) return undefined;
  if (radius) return (sizex ?? sizey) ? undefined : { shape: 'circle', centre: { x, y }, radius };
  if (!sizex || !sizey) return undefined;
  const centre = centreOfBox({ x, y, sizex, sizey });
  const corners = rectangle(sizex, sizey).edges.map((corner) => {
    const placed = compose({ ...centre, angle: toRadians(angle) }, { ...corner, angle: 0 });
    return { x: placed.x, y: placed.y };
  });
  return { shape: 'polygon', centre, corners };
}

export function readLines(reading: Reading): LineDescription[] {
  return entriesOf(reading.entries, 'line').map((entry) => {
    const { points, width, closed } = entry.element;
    const [id, color] = [reading.ids.of(entry), reading.colorOf(entry)];
    return { index: entry.index, id, points: points.map(toPoint), width, color, closed };
  });
}

/** The time that it takes to paint the floor grows with their number. */
export function checkPointCount({ document, entries }: Reading): void {
  let count = 0;
  const oneTooMany = entries.find(
    ({ element }) => element && 'points' in element && (count += element.points?.length ?? 0) > MOST_POINTS,
  );
  if (oneTooMany)
    document.fault(oneTooMany.node, `lines and zones have more points than the limit of ${MOST_POINTS}.`);
}
