import { compose, distanceBetween, type Point } from '../geometry/pose.js';
import type { Figure } from '../geometry/shape.js';
import { clamp } from '../support/numbers.js';
import type { Area } from './world.js';

export interface Bounds {
  readonly left: number;
  readonly bottom: number;
  readonly right: number;
  readonly top: number;
}

export function zoneContains(zone: Area, { x, y }: Point): boolean {
  if (zone.shape === 'circle') return (x - zone.centre.x) ** 2 + (y - zone.centre.y) ** 2 <= zone.radius ** 2;
  let inside = false;
  let from = zone.corners.at(-1) ?? zone.centre;
  for (const to of zone.corners) {
    if (from.y > y !== to.y > y && x < from.x + ((y - from.y) * (to.x - from.x)) / (to.y - from.y)) {
      inside = !inside;
    }
    from = to;
  }
  return inside;
}

/** Whether any point of the straight way between these two is in the zone. */
export function zoneMeetsSegment(zone: Area, start: Point, end: Point): boolean {
  if (zone.shape === 'circle') return distanceToSegment(zone.centre, start, end) <= zone.radius;
  let from = zone.corners.at(-1) ?? zone.centre;
  for (const to of zone.corners) {
    if (areApart(start, end, from, to) && areApart(from, to, start, end)) return true;
    from = to;
  }
  return zoneContains(zone, end);
}

/** Whether any part of the figure is in the zone. */
export function zoneMeetsFigure(zone: Area, figure: Figure): boolean {
  const { shape } = figure;
  const depth = depthInZone(zone, figure);
  if (depth >= -shape.innerRadius) return true;
  if (depth < -shape.radius) return false;
  const corners = shape.edges.map((corner) => compose(figure, { x: corner.x, y: corner.y, angle: 0 }));
  const pointOfZone = (zone.shape === 'polygon' && zone.corners[0]) || zone.centre;
  return (
    corners.some((corner, at) => zoneMeetsSegment(zone, corners.at(at - 1) ?? corner, corner)) ||
    zoneContains({ shape: 'polygon', centre: figure, corners }, pointOfZone)
  );
}

/** Whether two points lie on different sides of the line through `from` and `to`. */
function areApart(one: Point, other: Point, from: Point, to: Point): boolean {
  const isLeft = ({ x, y }: Point): boolean =>
    (to.x - from.x) * (y - from.y) > (to.y - from.y) * (x - from.x);
  return isLeft(one) !== isLeft(other);
}

/** How far a point is from the zone's edge: positive inside the zone, and negative outside. */
export function depthInZone(zone: Area, point: Point): number {
  if (zone.shape === 'circle') return zone.radius - distanceBetween(zone.centre, point);
  let nearest = Infinity;
  let from = zone.corners.at(-1) ?? zone.centre;
  for (const to of zone.corners) {
    nearest = Math.min(nearest, distanceToSegment(point, from, to));
    from = to;
  }
  return zoneContains(zone, point) ? nearest : -nearest;
}

export function distanceToSegment({ x, y }: Point, from: Point, to: Point): number {
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const along = clamp(((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.sqrt((from.x + along * dx - x) ** 2 + (from.y + along * dy - y) ** 2);
}

export function boundsAround(points: readonly Point[], margin: number): Bounds {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return {
    left: Math.min(...xs) - margin,
    bottom: Math.min(...ys) - margin,
    right: Math.max(...xs) + margin,
    top: Math.max(...ys) + margin,
  };
}

export function boundsOfZone(zone: Area): Bounds {
  return zone.shape === 'circle' ? boundsAround([zone.centre], zone.radius) : boundsAround(zone.corners, 0);
}
