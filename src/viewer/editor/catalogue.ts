import type { Point } from '../../geometry/pose.js';
import type { WorldView } from '../../servers/web/protocol.js';
import type { WorldElement } from './elements.js';
import { isThin, placed, poseOf, reaching, running, spanning } from './figures.js';

/** What can be added. Its element lies at the origin, with the size that a click gives it. */
export interface Template {
  readonly title: string;
  readonly element: WorldElement;
}

const SHAPES: readonly Template[] = [
  {
    title: 'Wall',
    element: { type: 'box', sizex: 40, sizey: 2, angle: 0, height: 10, mass: -1, color: '#55657d' },
  },
  {
    title: 'Box',
    element: { type: 'box', sizex: 10, sizey: 10, angle: 0, height: 10, mass: 100, color: '#f59e0b' },
  },
  { title: 'Cylinder', element: { type: 'cylinder', radius: 4, height: 10, mass: 50, color: '#d92632' } },
  {
    title: 'Zone',
    element: { type: 'zone', name: 'zone', sizex: 30, sizey: 20, angle: 0, color: '#a7e3b5' },
  },
  { title: 'Round zone', element: { type: 'zone', name: 'zone', radius: 15, color: '#a9d1ff' } },
  {
    title: 'Line',
    element: {
      type: 'line',
      points: [
        [-20, 0],
        [20, 0],
      ],
      width: 4,
      color: 'black',
      closed: false,
    },
  },
];

export function templatesFor({ models }: WorldView): Template[] {
  const robots = Object.entries(models).map(([type, { title }]) => ({
    title,
    element: { type, name: title.split(' ')[0], angle: 0 },
  }));
  return [...SHAPES, ...robots];
}

export function putAt({ element }: Template, { x, y }: Point): WorldElement {
  if (!element.points) return placed(element, { x, y, angle: 0 });
  return { ...element, points: element.points.map(([dx, dy]) => [x + dx, y + dy]) };
}

/** As a drag between two points draws it: a wall along the drag, a rectangle across it, and a robot facing its end. */
export function drawnBetween(template: Template, from: Point, to: Point): WorldElement {
  const element = putAt(template, from);
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  if (element.radius !== undefined) return reaching(element, to);
  if (element.sizex === undefined) return placed(element, { ...poseOf(element), angle });
  return (isThin(element) ? running : spanning)(element, from, to);
}
