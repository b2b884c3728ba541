import type { Point } from '../../geometry/pose.js';
import { clamp } from '../../support/numbers.js';
import { SQUARE_CELLS } from '../codes.js';
import { levelAt, type Picture, type Quad, sidesOf } from '../picture.js';

/** Pixels between the samples that are taken across an edge. */
const STEP = 0.75;
/** Grey levels that an edge must rise by. */
const LEAST_RISE = 8;
/** The share of a side, at each end, that the rounded corner spoils. */
const CORNER_SHARE = 0.12;

interface Line extends Point {
  readonly alongX: number;
  readonly alongY: number;
  readonly blur: number;
}

export interface Outline {
  readonly corners: Quad;
  /** The width of its edges in pixels, as a standard deviation. */
  readonly blur: number;
}

/** Moves a quad onto the edges between a dark square and its light margin, to a fraction of a pixel. */
export function fitEdges(picture: Picture, quad: Quad): Outline | undefined {
  const reach = clamp(Math.min(...sidesOf(quad)) / SQUARE_CELLS, 2, 6);
  const top = fitEdge(picture, quad[0], quad[1], reach);
  const right = top && fitEdge(picture, quad[1], quad[2], reach);
  const bottom = right && fitEdge(picture, quad[2], quad[3], reach);
  const left = bottom && fitEdge(picture, quad[3], quad[0], reach);
  if (!top || !right || !bottom || !left) return undefined;
  const corners = [cross(left, top), cross(top, right), cross(right, bottom), cross(bottom, left)] as const;
  if (!corners.every(({ x, y }) => x >= 0 && y >= 0 && x < picture.width && y < picture.height))
    return undefined;
  return { corners, blur: (top.blur + right.blur + bottom.blur + left.blur) / 4 };
}

function fitEdge(picture: Picture, from: Point, to: Point, reach: number): Line | undefined {
  const length = Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2);
  const alongX = (to.x - from.x) / length;
  const alongY = (to.y - from.y) / length;
  const places = clamp(Math.round(length / 2), 6, 16);
  const steps = Math.round(reach / STEP);
  // Sums for a straight line through how far out the edge lies at each place along the side.
  let count = 0;
  let sumAlong = 0;
  let sumOut = 0;
  let sumAlongSquared = 0;
  let sumProduct = 0;
  let sumVariance = 0;
  for (let place = 0; place < places; place++) {
    const along = length * (CORNER_SHARE + ((1 - 2 * CORNER_SHARE) * place) / (places - 1));
    const x = from.x + alongX * along;
    const y = from.y + alongY * along;
    let weight = 0;
    let moment = 0;
    let secondMoment = 0;
    let inner = levelAt(picture, x - alongY * steps * STEP, y + alongX * steps * STEP);
    for (let step = 1 - steps; step <= steps; step++) {
      const outer = levelAt(picture, x + alongY * step * STEP, y - alongX * step * STEP);
      const rise = outer - inner;
      inner = outer;
      if (rise <= 0) continue;
      const out = (step - 0.5) * STEP;
      weight += rise * rise;
      moment += rise * rise * out;
      secondMoment += rise * rise * out * out;
    }
    if (weight < LEAST_RISE ** 2) continue;
    const out = moment / weight;
    count++;
    sumAlong += along;
    sumOut += out;
    sumAlongSquared += along * along;
    sumProduct += along * out;
    sumVariance += secondMoment / weight - out * out;
  }
  if (count < places / 2) return undefined;

  const slope = (count * sumProduct - sumAlong * sumOut) / (count * sumAlongSquared - sumAlong ** 2);
  const offset = (sumOut - slope * sumAlong) / count;
  return {
    x: from.x + alongY * offset,
    y: from.y - alongX * offset,
    alongX: alongX + alongY * slope,
    alongY: alongY - alongX * slope,
    // Squaring a bell curve halves its variance.
    blur: Math.sqrt(Math.max(0, (2 * sumVariance) / count)),
  };
}

function cross(first: Line, second: Line): Point {
  const along =
    ((second.x - first.x) * second.alongY - (second.y - first.y) * second.alongX) /
    (first.alongX * second.alongY - first.alongY * second.alongX);
  return { x: first.x + first.alongX * along, y: first.y + first.alongY * along };
}
