import fc from 'fast-check';
import { THYMIO } from '../../src/models/built-in.js';
import { compose } from '../../src/geometry/pose.js';
import { disc, Figure, rectangle } from '../../src/geometry/shape.js';

/** Spread evenly, unlike `fc.double`, which favours the tiny. */
export const between = (least, most) =>
  fc.integer({ min: 0, max: 100_000 }).map((part) => least + ((most - least) * part) / 100_000);

/** Right angles are where parallel edges and ties occur. */
export const angles = fc.oneof(
  between(-7, 7),
  fc.integer({ min: -4, max: 4 }).map((quarters) => (quarters * Math.PI) / 2),
);

export const poses = fc.record({ x: between(-15, 15), y: between(-15, 15), angle: angles });

export const figures = fc
  .tuple(
    fc.oneof(
      between(0.5, 10).map(disc),
      fc.tuple(between(0.5, 30), between(0.5, 30)).map((sizes) => rectangle(...sizes)),
      fc.constant(THYMIO.shape),
    ),
    poses,
  )
  .map(([shape, pose]) => new Figure(shape, pose));

/** The same cases on every run. */
export function check(arbitraries, predicate, numRuns = 1000) {
  fc.assert(fc.property(...arbitraries, predicate), { seed: 1, numRuns, endOnFailure: true });
}

/** How far outside a figure a point lies, by its nearest line; negative inside. */
export function outside(figure, point) {
  if (figure.shape.kind === 'disc')
    return Math.hypot(point.x - figure.x, point.y - figure.y) - figure.shape.radius;
  const corners = figure.shape.edges.map(({ x, y }) => compose(figure, { x, y, angle: 0 }));
  return Math.max(
    ...corners.map((start, index) => {
      const end = corners[(index + 1) % corners.length];
      const [dx, dy] = [end.x - start.x, end.y - start.y];
      return ((point.x - start.x) * dy - (point.y - start.y) * dx) / Math.hypot(dx, dy);
    }),
  );
}
