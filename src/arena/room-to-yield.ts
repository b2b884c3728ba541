import { Gap, measureGap, measureGapToWall } from '../geometry/gap.js';
import type { Point } from '../geometry/pose.js';
import type { Arena } from './arena.js';
import type { Body } from './body.js';

/** At a smaller cosine than this, a shoved body glances off what it meets. */
const GLANCING = 0.3;

interface Encounter {
  /** Undefined for the arena's edge. */
  readonly body: Body | undefined;
  readonly gap: number;
  readonly normal: Point;
}

/** All that is no more than `reach` from a body. */
function surroundings(arena: Arena, body: Body, reach: number): Encounter[] {
  const gap = new Gap();
  const found: Encounter[] = [];
  const note = (other: Body | undefined): void => {
    found.push({ body: other, gap: gap.size, normal: { x: gap.normalX, y: gap.normalY } });
  };
  for (const other of arena.neighbourhood.near(body, body.shape.radius + reach).toArray()) {
    if (measureGap(body, other, reach, gap)) note(other);
  }
  for (const wall of arena.walls) if (measureGapToWall(body, wall, reach, gap)) note(undefined);
  return found;
}

const dot = (a: Point, b: Point): number => a.x * b.x + a.y * b.y;

/** How far, up to `limit`, a free body can be shoved along a unit direction before it is pinned. */
export function roomToYield(
  arena: Arena,
  body: Body,
  direction: Point,
  limit: number,
  visited = new Set<Body>(),
): number {
  visited.add(body);
  let room = limit;
  for (const { body: other, gap, normal } of surroundings(arena, body, limit)) {
    const squareness = dot(direction, normal);
    if (squareness < GLANCING || (other && visited.has(other))) continue;
    const beyond = other?.mobility === 'free' ? roomToYield(arena, other, normal, limit, visited) : 0;
    room = Math.min(room, (Math.max(0, gap) + beyond) / squareness);
  }
  return room;
}
