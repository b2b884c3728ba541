import { disc, Figure, polygon, type Shape } from '../../geometry/shape.js';
import type { Body } from '../body.js';
import { PAIR_ELASTICITY } from '../impulse.js';
import { Robot } from '../robot.js';

/** Seconds. Two sides together close a gap no faster than in this time, so nothing stops with a jolt. */
export const LOOKAHEAD = 0.2;
/** Centimetres. Wider gaps are not looked at. It is the lookahead at a Thymio's top speed. */
export const REACH = 3.4;
/** More than the fastest robot goes in a step, so that one that is suddenly pushed misses nothing. */
const LEAST_REACH = 0.35;
/** Centimetres that a corner behind the axle may swing into things. Otherwise no robot could turn off a wall. */
export const TAIL_SWING = 0.3;
/** Grams. Friction slows all bodies alike, so this changes little, but a far lighter one passes no push on. */
const LEAST_MASS = 200;

/** Enki's bumps are elastic, and so this much stronger. With that, the same load stalls a robot under both laws. */
const BOUNCE = 1 + PAIR_ELASTICITY;

/** A body as the law of contact sees it: where it would come to rest, and the velocity that is sought for it. */
export class Motion {
  velocityX = NaN;
  velocityY = NaN;
  spin = NaN;
  /** Both are 0 for what no contact moves. */
  perMass = NaN;
  perInertia = NaN;
  /** The forward speed that a robot's wheels strive for. */
  wantedSpeed = NaN;
  /** How far it may get within the lookahead. */
  reach = NaN;
  /** Whether a contact has changed its velocity, and whether one did so that cannot give way. */
  isHeld = false;
  isBlocked = false;
  /** Whether contacts kept it standing in the last step. */
  isStalled = false;
  /** Kept by `Grip`: the searches in which it was last prepared, joined a group, and had its gaps listed. */
  preparedIn = 0;
  joinedIn = 0;
  listedIn = 0;
  readonly robot: Robot | undefined;
  readonly outline: Figure;
  /** A robot's bounding circle, which is its true outline where its shell is round. */
  readonly rim: Figure | undefined;

  /** Without a body, it stands for the arena's edge. */
  constructor(readonly body?: Body) {
    this.robot = body instanceof Robot ? body : undefined;
    this.outline = new Figure(this.robot ? tapered(this.robot.shape) : (body?.shape ?? disc(0)));
    this.rim = this.robot && new Figure(disc(this.robot.shape.radius));
    this.stand();
  }

  get speed(): number {
    return this.velocityX * this.outline.cos + this.velocityY * this.outline.sin;
  }

  /** Starts from what the body would do with nothing in its way. */
  prepare(body: Body): void {
    const { robot, outline } = this;
    this.placeAt(robot?.stoppingPlace ?? body);
    this.isHeld = this.isBlocked = false;
    this.stand();
    if (robot && (robot.mobility === 'driven' || robot.mayBeMoved)) {
      const lag = robot.stoppingPlace ? 0 : (robot.individual?.drive.motorLag ?? 0);
      if (lag > 0) {
        outline.x += robot.velocityX * lag;
        outline.y += robot.velocityY * lag;
        outline.turnBy(robot.spin * lag);
        this.placeAt(outline);
      }
      const { wantedLeft, wantedRight, axle, mass } = robot;
      this.wantedSpeed = (wantedLeft + wantedRight) / 2;
      this.velocityX = this.wantedSpeed * outline.cos;
      this.velocityY = this.wantedSpeed * outline.sin;
      this.spin = (wantedRight - wantedLeft) / axle;
      this.perMass = 1 / mass;
      this.perInertia = 4 / (mass * axle * axle);
    } else if (body.mobility === 'free') {
      this.velocityX = body.velocityX;
      this.velocityY = body.velocityY;
      this.spin = body.spin;
      this.perMass = 1 / Math.max(body.mass / BOUNCE, LEAST_MASS);
      this.perInertia = this.perMass / body.shape.inertiaPerMass;
    } else return;
    const pushed = Math.abs(body.velocityX) + Math.abs(body.velocityY);
    const swing = body.shape.kind === 'disc' ? 0 : Math.abs(this.spin) * body.shape.radius;
    this.reach = LEAST_REACH + LOOKAHEAD * (Math.max(Math.abs(this.wantedSpeed), pushed) + swing);
  }

  /** Makes it a fixed body. */
  stand(): void {
    this.velocityX = this.velocityY = this.spin = this.perMass = this.perInertia = 0;
    this.wantedSpeed = this.reach = 0;
  }

  placeAt(place: Figure): void {
    const { outline, rim } = this;
    outline.x = place.x;
    outline.y = place.y;
    outline.angle = place.angle;
    outline.cos = place.cos;
    outline.sin = place.sin;
    if (!rim) return;
    rim.x = place.x;
    rim.y = place.y;
  }

  scale(factor: number): void {
    this.velocityX *= factor;
    this.velocityY *= factor;
    this.spin *= factor;
  }
}

const taperedShapes = new WeakMap<Shape, Shape>();

/** The same outline, but narrowing from the axle to the tail. */
function tapered(shape: Shape): Shape {
  if (shape.kind === 'disc') return shape;
  const known = taperedShapes.get(shape);
  if (known) return known;
  const corners = shape.edges.flatMap(({ x, y, normalY, offset, length }) => {
    const corner = { x, y: x < 0 ? y - Math.sign(y) * TAIL_SWING : y };
    const crossesAxle = x * (x - normalY * length) < 0;
    return crossesAxle ? [corner, { x: 0, y: offset / normalY }] : [corner];
  });
  const narrowed = polygon(corners);
  taperedShapes.set(shape, narrowed);
  return narrowed;
}
