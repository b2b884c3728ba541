import { distanceBetween, ORIGIN, type Point, type Pose } from './pose.js';

/** One edge of a convex polygon: the corner at which it starts, and its line. */
export interface Edge {
  readonly x: number;
  readonly y: number;
  /** Of unit length, pointing outwards. */
  readonly normalX: number;
  readonly normalY: number;
  /** The line's distance from the shape's origin. */
  readonly offset: number;
  readonly length: number;
}

/** A disc or a convex polygon, in its own frame. */
export interface Shape {
  readonly kind: 'disc' | 'polygon';
  /** Of the smallest circle about the origin that holds the shape. */
  readonly radius: number;
  /** Of the largest circle about the origin that the shape holds. */
  readonly innerRadius: number;
  /** The moment of inertia of a uniform plate of unit mass about the origin. */
  readonly inertiaPerMass: number;
  /** Anticlockwise. A disc has none. */
  readonly edges: readonly Edge[];
  /** The edges' x and y in turn, for the innermost loops, where a plain list of numbers is much faster. */
  readonly corners: readonly number[];
}

export function disc(radius: number): Shape {
  return {
    kind: 'disc',
    radius,
    innerRadius: radius,
    inertiaPerMass: radius ** 2 / 2,
    edges: [],
    corners: fractions([]),
  };
}

/** The corners must run anticlockwise round a convex outline that holds the origin. */
export function polygon(corners: readonly Point[]): Shape {
  const edges = corners.map(({ x, y }, index) => {
    const end = corners[(index + 1) % corners.length] ?? ORIGIN;
    const length = distanceBetween({ x, y }, end);
    const normalX = (end.y - y) / length;
    const normalY = (x - end.x) / length;
    return { x, y, normalX, normalY, offset: x * normalX + y * normalY, length };
  });
  const radius = Math.max(...corners.map((corner) => distanceBetween(corner, ORIGIN)));
  const innerRadius = Math.min(...edges.map(({ offset }) => offset));
  return {
    kind: 'polygon',
    radius,
    innerRadius,
    inertiaPerMass: inertiaPerMass(edges),
    edges,
    corners: fractions(corners.flatMap(({ x, y }) => [x, y])),
  };
}

/** Stored as fractions even if all are whole, so that V8 sees one kind of list. */
function fractions(numbers: readonly number[]): number[] {
  const list = [0.5];
  list.pop();
  for (const number of numbers) list.push(number);
  return list;
}

/** Centred on the origin. */
export function rectangle(sizeX: number, sizeY: number): Shape {
  const [x, y] = [sizeX / 2, sizeY / 2];
  return polygon([
    { x: -x, y: -y },
    { x, y: -y },
    { x, y },
    { x: -x, y },
  ]);
}

function inertiaPerMass(edges: readonly Edge[]): number {
  let area = 0;
  let moment = 0;
  for (const { x, y, normalX, normalY, offset, length } of edges) {
    const [endX, endY] = [x - normalY * length, y + normalX * length];
    const triangle = (offset * length) / 2;
    area += triangle;
    moment += (triangle * (x * x + y * y + x * endX + y * endY + endX * endX + endY * endY)) / 6;
  }
  return moment / area;
}

/** A shape at a place, turned by the angle that has this cosine and sine. */
export interface Placed extends Point {
  shape: Shape;
  cos: number;
  sin: number;
}

/** A shape at a pose. Turn it only with its methods, which keep `cos` and `sin` true. */
export class Figure implements Pose {
  // Fractions from the start, so that V8 keeps these fields as doubles and updates them in place.
  x = 0.5;
  y = 0.5;
  angle = 0.5;
  cos = 0.5;
  sin = 0.5;

  constructor(
    readonly shape: Shape,
    pose: Pose = ORIGIN,
  ) {
    this.moveTo(pose);
  }

  get pose(): Pose {
    return { x: this.x, y: this.y, angle: this.angle };
  }

  moveTo({ x, y, angle }: Pose): this {
    this.x = x;
    this.y = y;
    this.turnTo(angle);
    return this;
  }

  turnTo(angle: number): void {
    this.angle = angle;
    this.cos = Math.cos(angle);
    this.sin = Math.sin(angle);
  }

  /** Far quicker than `turnTo` for a small turn, and the same but for rounding. */
  turnBy(turn: number): void {
    const { angle, cos, sin } = this;
    // Starting afresh at each eighth of a radian keeps the series short, and rounding from adding up.
    if (Math.floor(8 * (angle + turn)) !== Math.floor(8 * angle)) return this.turnTo(angle + turn);
    const square = turn * turn;
    const cosTurn = 1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720)));
    const sinTurn = turn * (1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040))));
    this.angle = angle + turn;
    this.cos = cos * cosTurn - sin * sinTurn;
    this.sin = sin * cosTurn + cos * sinTurn;
  }

  /** How far the figure extends from its origin along a unit direction. */
  extent(directionX: number, directionY: number): number {
    if (this.shape.kind === 'disc') return this.shape.radius;
    const localX = directionX * this.cos + directionY * this.sin;
    const localY = directionY * this.cos - directionX * this.sin;
    let farthest = -Infinity;
    for (const { x, y } of this.shape.edges) farthest = Math.max(farthest, x * localX + y * localY);
    return farthest;
  }
}
