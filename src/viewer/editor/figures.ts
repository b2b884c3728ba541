import {
  compose,
  distanceBetween,
  type Point,
  type Pose,
  relativeTo,
  toDegrees,
  toRadians,
} from '../../geometry/pose.js';
import { clamp, round } from '../../support/numbers.js';
import type { WorldElement } from './elements.js';

// The geometry of elements. Every function here gives a new element, and changes none.

/** In centimetres. */
const SMALLEST = 0.5;
const THICKEST_WALL = 4;
const DECIMALS = 3;
const CORNERS = [
  [-1, -1],
  [1, -1],
  [1, 1],
  [-1, 1],
] as const;

/** Takes a point to the grid. */
export type Snap = (point: Point) => Point;

/** A point of an element that can be dragged to change its shape. */
export interface Handle extends Point {
  /** It adds a point, where the others move one. */
  readonly adds?: boolean;
  readonly draggedTo: (point: Point) => WorldElement;
}

const pairOf = ({ x, y }: Point): [number, number] => [round(x, DECIMALS), round(y, DECIMALS)];

/** Of its centre, or of a robot's axle. */
export function poseOf({ x = 0, y = 0, sizex = 0, sizey = 0, angle = 0 }: WorldElement): Pose {
  return { x: x + sizex / 2, y: y + sizey / 2, angle: toRadians(angle) };
}

export function placed(element: WorldElement, pose: Pose): WorldElement {
  const [x, y] = pairOf({ x: pose.x - (element.sizex ?? 0) / 2, y: pose.y - (element.sizey ?? 0) / 2 });
  return {
    ...element,
    x,
    y,
    ...(element.radius === undefined && { angle: round(toDegrees(pose.angle), DECIMALS) }),
  };
}

/** With `x` and `y` for its centre, as the form has them. A file gives a rectangle's corner before it is turned. */
export function byCentre(element: WorldElement): WorldElement {
  if (element.x === undefined) return element;
  const [x, y] = pairOf(poseOf(element));
  return { ...element, x, y };
}

/** With a number as it was typed into the form. A new size leaves its centre in place. */
export function retyped(element: WorldElement, field: string, value: number): WorldElement {
  const typed = { ...byCentre(element), [field]: value };
  const { x, y = 0, sizex = 0, sizey = 0 } = typed;
  return x === undefined ? typed : { ...typed, x: round(x - sizex / 2, 9), y: round(y - sizey / 2, 9) };
}

/** Its points, or a rectangle's corners. A circle and a robot have none. */
export function cornersOf(element: WorldElement): Point[] {
  const { points, sizex, sizey } = element;
  if (points) return points.map(([x, y]) => ({ x, y }));
  if (sizex === undefined || sizey === undefined) return [];
  return CORNERS.map(([x, y]) =>
    compose(poseOf(element), { x: (x * sizex) / 2, y: (y * sizey) / 2, angle: 0 }),
  );
}

export function isOpenPath({ type, closed }: WorldElement): boolean {
  return type === 'line' && !closed;
}

function edgesOf(element: WorldElement): [Point, Point][] {
  const corners = cornersOf(element);
  const edges = corners.map((corner, at): [Point, Point] => [
    corner,
    corners[(at + 1) % corners.length] ?? corner,
  ]);
  return isOpenPath(element) ? edges.slice(0, -1) : edges;
}

/** Its first corner or end lands on the grid, or else its centre does. Its centre stays in the arena. */
export function shifted(
  element: WorldElement,
  by: Point,
  snap: Snap,
  arena: { width: number; height: number },
): WorldElement {
  const pose = poseOf(element);
  const [anchor = pose] = isThin(element) ? handlesOf(element) : cornersOf(element);
  const landing = snap({ x: anchor.x + by.x, y: anchor.y + by.y });
  const move = ({ x, y }: Point): Point => ({ x: x + landing.x - anchor.x, y: y + landing.y - anchor.y });
  if (element.points) return { ...element, points: cornersOf(element).map(move).map(pairOf) };
  const { x, y } = move(pose);
  return placed(element, { x: clamp(x, 0, arena.width), y: clamp(y, 0, arena.height), angle: pose.angle });
}

/** The rectangle with these opposite corners, turned as it was. */
export function spanning(element: WorldElement, from: Point, to: Point): WorldElement {
  const base = { ...from, angle: toRadians(element.angle ?? 0) };
  const { x, y } = relativeTo(base, { ...to, angle: 0 });
  const side = (length: number): number => (length < 0 ? -1 : 1) * Math.max(SMALLEST, Math.abs(length));
  const [sizex, sizey] = pairOf({ x: Math.abs(side(x)), y: Math.abs(side(y)) });
  return placed({ ...element, sizex, sizey }, compose(base, { x: side(x) / 2, y: side(y) / 2, angle: 0 }));
}

export function endsOf(rectangle: WorldElement): [Point, Point] {
  const end = (side: number): Point =>
    compose(poseOf(rectangle), { x: (side * (rectangle.sizex ?? 0)) / 2, y: 0, angle: 0 });
  return [end(-1), end(1)];
}

/** The rectangle as thick as it was, with these ends. */
export function running(element: WorldElement, from: Point, to: Point): WorldElement {
  const sizex = Math.max(SMALLEST, round(distanceBetween(from, to), DECIMALS));
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  return placed({ ...element, sizex }, { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2, angle });
}

/** A wall's corners lie too close together to be dragged, so its ends are. */
export function isThin({ sizex = 0, sizey = Infinity }: WorldElement): boolean {
  return sizey <= THICKEST_WALL && sizex >= 4 * sizey;
}

/** The circle about the same centre, through this point. */
export function reaching(element: WorldElement, point: Point): WorldElement {
  return { ...element, radius: Math.max(SMALLEST, round(distanceBetween(poseOf(element), point), 1)) };
}

export function handlesOf(element: WorldElement): Handle[] {
  const { points, radius, x = 0, y = 0 } = element;
  const corners = cornersOf(element);
  if (radius !== undefined) return [{ x: x + radius, y, draggedTo: (point) => reaching(element, point) }];
  if (isThin(element)) {
    const [from, to] = endsOf(element);
    return [
      { ...from, draggedTo: (point) => running(element, point, to) },
      { ...to, draggedTo: (point) => running(element, from, point) },
    ];
  }
  if (!points) {
    return corners.map((corner, at) => ({
      ...corner,
      draggedTo: (point) => spanning(element, corners[(at + 2) % 4] ?? corner, point),
    }));
  }
  const splicing = (at: number, removed: number) => (point: Point) => ({
    ...element,
    points: points.toSpliced(at, removed, pairOf(point)),
  });
  return [
    ...corners.map((corner, at) => ({ ...corner, draggedTo: splicing(at, 1) })),
    ...edgesOf(element).map(([a, b], at) => ({
      x: (a.x + b.x) / 2,
      y: (a.y + b.y) / 2,
      adds: true,
      draggedTo: splicing(at + 1, 0),
    })),
  ];
}

/** In centimetres from its outline or its line's edge. Negative inside. */
export function distanceTo(element: WorldElement, point: Point): number {
  if (element.radius !== undefined) return distanceBetween(poseOf(element), point) - element.radius;
  let nearest = Infinity;
  let isInside = false;
  for (const [a, b] of edgesOf(element)) {
    const [alongX, alongY] = [b.x - a.x, b.y - a.y];
    const share = clamp(
      ((point.x - a.x) * alongX + (point.y - a.y) * alongY) / (alongX ** 2 + alongY ** 2 || 1),
      0,
      1,
    );
    nearest = Math.min(nearest, distanceBetween(point, { x: a.x + share * alongX, y: a.y + share * alongY }));
    if (a.y > point.y !== b.y > point.y && point.x < a.x + ((point.y - a.y) * alongX) / alongY)
      isInside = !isInside;
  }
  if (element.type === 'line') return nearest - (element.width ?? 0) / 2;
  return isInside ? -nearest : nearest;
}
