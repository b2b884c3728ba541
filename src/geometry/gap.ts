import type { Edge, Figure } from './shape.js';

/** How two figures stand to each other. Callers reuse one, so that measuring allocates nothing. */
export class Gap {
  /** Negative when they overlap: then it is minus the shortest move that parts them. */
  size = 0.5;
  /** Of unit length, from the first figure towards the second. */
  normalX = 0.5;
  normalY = 0.5;
  /** The point of one figure that is nearest to, or deepest in, the other. */
  pointX = 0.5;
  pointY = 0.5;

  reverse(): void {
    this.normalX = -this.normalX;
    this.normalY = -this.normalY;
  }
}

/**
 * Whether two figures are no more than `reach` apart, by separating axes. If so, `gap` describes them.
 * Between the corners of two polygons the size errs on the small side.
 */
export function measureGap(first: Figure, second: Figure, reach: number, gap: Gap): boolean {
  const radii = first.shape.radius + second.shape.radius;
  const betweenCircles = Math.sqrt((second.x - first.x) ** 2 + (second.y - first.y) ** 2) - radii;
  if (betweenCircles > reach) return false;

  if (first.shape.kind === 'polygon' && second.shape.kind === 'polygon') {
    // They overlap no more than their bounding circles do, which rules out most edges at a glance.
    gap.size = Math.min(0, betweenCircles) - 1;
    return polygonToPolygon(first, second, reach, gap);
  }
  if (first.shape.kind === 'polygon') {
    polygonToDisc(first, second, gap);
  } else if (second.shape.kind === 'polygon') {
    polygonToDisc(second, first, gap);
    gap.reverse();
  } else {
    discToDisc(first, second, gap);
  }
  return gap.size <= reach;
}

/** The same for a straight wall: the half plane where `x * normalX + y * normalY` exceeds `offset`. */
export function measureGapToWall(figure: Figure, wall: Wall, reach: number, gap: Gap): boolean {
  const { normalX, normalY } = wall;
  const originGap = wall.offset - figure.x * normalX - figure.y * normalY;
  if (originGap - figure.shape.radius > reach) return false;

  let extent = figure.shape.kind === 'disc' ? figure.shape.radius : -Infinity;
  gap.pointX = figure.x + normalX * figure.shape.radius;
  gap.pointY = figure.y + normalY * figure.shape.radius;
  for (let at = 0; at < figure.shape.edges.length; at++) {
    const corner = figure.shape.edges[at];
    if (corner === undefined) break;
    const x = corner.x * figure.cos - corner.y * figure.sin;
    const y = corner.x * figure.sin + corner.y * figure.cos;
    if (x * normalX + y * normalY <= extent) continue;
    extent = x * normalX + y * normalY;
    gap.pointX = figure.x + x;
    gap.pointY = figure.y + y;
  }
  gap.size = originGap - extent;
  gap.normalX = normalX;
  gap.normalY = normalY;
  return gap.size <= reach;
}

export type Wall = Pick<Edge, 'normalX' | 'normalY' | 'offset'>;

function discToDisc(first: Figure, second: Figure, gap: Gap): void {
  const dx = second.x - first.x;
  const dy = second.y - first.y;
  const distance = Math.sqrt(dx * dx + dy * dy);
  // Discs on the same spot part along x.
  gap.normalX = distance > 0 ? dx / distance : 1;
  gap.normalY = distance > 0 ? dy / distance : 0;
  gap.size = distance - first.shape.radius - second.shape.radius;
  markRim(second, gap);
}

function polygonToDisc(polygon: Figure, disc: Figure, gap: Gap): void {
  const { cos, sin } = polygon;
  const centreX = (disc.x - polygon.x) * cos + (disc.y - polygon.y) * sin;
  const centreY = (disc.y - polygon.y) * cos - (disc.x - polygon.x) * sin;

  let distance = -Infinity;
  let facing: Edge | undefined;
  for (const edge of polygon.shape.edges) {
    const height = centreX * edge.normalX + centreY * edge.normalY - edge.offset;
    if (height <= distance) continue;
    distance = height;
    facing = edge;
  }
  if (!facing) throw new RangeError('A polygon needs edges and a finite pose.');

  let { normalX, normalY } = facing;
  const along = (centreY - facing.y) * normalX - (centreX - facing.x) * normalY;
  if (distance > 0 && (along < 0 || along > facing.length)) {
    // The centre lies beyond an end of the edge, so the nearest point is that corner.
    const toCorner = along < 0 ? 0 : facing.length;
    const dx = centreX - (facing.x - normalY * toCorner);
    const dy = centreY - (facing.y + normalX * toCorner);
    distance = Math.max(distance, Math.sqrt(dx * dx + dy * dy));
    normalX = dx / distance;
    normalY = dy / distance;
  }
  gap.size = distance - disc.shape.radius;
  gap.normalX = normalX * cos - normalY * sin;
  gap.normalY = normalX * sin + normalY * cos;
  markRim(disc, gap);
}

function markRim(secondDisc: Figure, gap: Gap): void {
  gap.pointX = secondDisc.x - gap.normalX * secondDisc.shape.radius;
  gap.pointY = secondDisc.y - gap.normalY * secondDisc.shape.radius;
}

/** Tries each edge of both as the separating axis, and keeps any that widens `gap`. False if one exceeds `reach`. */
function polygonToPolygon(first: Figure, second: Figure, reach: number, gap: Gap): boolean {
  for (let side = 2; side-- > 0;) {
    const owner = side === 1 ? second : first;
    const other = side === 1 ? first : second;
    const sign = side === 1 ? -1 : 1;
    const { cos, sin } = owner;
    const { edges } = owner.shape;
    const { corners, innerRadius } = other.shape;
    const dx = other.x - owner.x;
    const dy = other.y - owner.y;
    for (let index = 0; index < edges.length; index++) {
      const edge = edges[index];
      if (edge === undefined) break;
      const normalX = edge.normalX * cos - edge.normalY * sin;
      const normalY = edge.normalX * sin + edge.normalY * cos;
      const originHeight = dx * normalX + dy * normalY - edge.offset;
      // A polygon's lowest corner is no higher than its inner circle.
      if (originHeight - innerRadius <= gap.size) continue;

      const localX = normalX * other.cos + normalY * other.sin;
      const localY = normalY * other.cos - normalX * other.sin;
      const widest = gap.size;
      let size = Infinity;
      let lowest = 0;
      for (let at = 0; at < corners.length && size > widest; at += 2) {
        const height = originHeight + (corners[at] ?? 0) * localX + (corners[at + 1] ?? 0) * localY;
        if (height >= size) continue;
        size = height;
        lowest = at;
      }
      if (size > reach) return false;
      if (size <= widest) continue;
      const x = corners[lowest] ?? 0;
      const y = corners[lowest + 1] ?? 0;
      gap.size = size;
      gap.normalX = sign * normalX;
      gap.normalY = sign * normalY;
      gap.pointX = other.x + x * other.cos - y * other.sin;
      gap.pointY = other.y + x * other.sin + y * other.cos;
    }
  }
  return true;
}
