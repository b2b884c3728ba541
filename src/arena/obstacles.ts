import { Gap, measureGap, measureGapToWall } from '../geometry/gap.js';
import { distanceBetween } from '../geometry/pose.js';
import { disc, Figure } from '../geometry/shape.js';
import type { Arena } from './arena.js';
import type { Body } from './body.js';
import { Robot } from './robot.js';
import { roomToYield, speedUnderLoad } from './shoving.js';

/** In cm/s. A body that would be pushed more slowly than this counts as fixed. */
const STALLED = 0.3;
/** Contacts shove a free body out of a twin at once, so one that stays this deep in it is wedged. */
const WEDGED = -2;
/** Centimetres. Only a pose fix puts a twin this deep into an obstacle. */
export const EMBEDDED = 2;
/** The most centimetres that one twin's uncertainty adds to the margin. */
export const MOST_EXTRA_MARGIN = 5;

export interface Obstacle {
  /** Centimetres by which a figure goes further than it may; 0 if it keeps clear. */
  trespass(figure: Figure): number;
  /** The most that a turn may add to that. Only another real shell sets a limit. */
  readonly leeway: number;
}

interface ObstacleSearch {
  /** Where the twin sets out from, and how far any part of it may go from there. */
  readonly start: Figure;
  readonly travel: number;
  /** The forward speed with which it would push. */
  readonly speed: number;
  /** Centimetres to keep between physical robots. */
  readonly margin: number;
}

/** What a twin could run into and could not push away. */
export function findObstacles(arena: Arena, twin: Robot, search: ObstacleSearch): Obstacle[] {
  const { start, travel, speed, margin } = search;
  const gap = new Gap();
  const obstacles: Obstacle[] = [];
  const keepFrom = (other: Figure, distance: number, leeway = Infinity): void => {
    if (!measureGap(start, other, distance + travel, gap)) return;
    obstacles.push({
      leeway,
      trespass: (figure) => (measureGap(figure, other, distance, gap) ? distance - gap.size : 0),
    });
  };

  for (const wall of arena.walls) {
    if (!measureGapToWall(start, wall, travel, gap)) continue;
    obstacles.push({
      leeway: Infinity,
      trespass: (figure) => (measureGapToWall(figure, wall, 0, gap) ? -gap.size : 0),
    });
  }

  const reach = distanceBetween(twin, start) + travel;
  const give = (body: Body): number => {
    if (!measureGap(twin, body, reach, gap)) return Infinity;
    const stalls =
      !(body instanceof Robot) && Math.abs(speedUnderLoad(speed, twin.mass, body.mass)) < STALLED;
    if (gap.size < WEDGED || (stalls && body.mass > twin.mass)) return 0;
    const room = roomToYield(arena, body, { x: gap.normalX, y: gap.normalY }, reach, new Set([twin]));
    return room < reach ? room : Infinity;
  };
  // Only a fix can put a robot's middle inside a body, and then every way out must be open.
  const middle = new Figure(disc(0), twin);
  // Twice the reach, since another real robot may be rolling this way.
  for (const body of arena.neighbourhood
    .near(twin, twin.shape.radius + 2 * reach + margin + 2 * MOST_EXTRA_MARGIN)
    .toArray()) {
    if (body instanceof Robot && body.stoppingPlace) {
      const distance = margin + twin.extraMargin + body.extraMargin;
      // Both may turn at once, so each has half the margin for it.
      keepFrom(body, distance, margin / 2);
      keepFrom(body.stoppingPlace, distance, margin / 2);
    } else if (!measureGap(middle, body, 0, gap)) {
      const depth = body.mobility === 'free' ? give(body) : 0;
      if (depth === 0 && measureGap(twin, body, -EMBEDDED, gap)) obstacles.push(awayFrom(body, middle));
      else if (depth < Infinity) keepFrom(body, -depth);
    }
  }
  return obstacles;
}

/** Across a thin wall, the depth of an overlap can grow on the way out. So there only the robot's middle counts. */
function awayFrom(body: Body, middle: Figure): Obstacle {
  const [gap, point] = [new Gap(), new Figure(middle.shape)];
  const distanceOf = (figure: Figure): number => {
    measureGap(point.moveTo(figure), body, Infinity, gap);
    return gap.size;
  };
  const distance = distanceOf(middle);
  return { leeway: Infinity, trespass: (figure) => Math.max(0, distance - distanceOf(figure)) };
}
