import type { Pose } from '../geometry/pose.js';
import { Figure, type Shape } from '../geometry/shape.js';
import type { Rgba } from '../support/color.js';
import { ReusableList } from './reusable-list.js';

/** Seconds. The mass that stalls a robot depends on it, so it is Enki's and no setting. */
export const STEP = 0.01;

/** Enki's 0.25 g, with g left at 9.81 although lengths are centimetres: the floor is like ice. */
const FRICTION = 0.25 * 9.81;
const DRAG = 0.01;
/** A light body rattling between a robot and a wall could otherwise outrun the contact test. */
const TOP_SLIDING_SPEED = 100;

/**
 * Contacts move a `free` body in any direction, and a `driven` one, which is a virtual robot under grip, only as
 * wheels can. A `guided` one, such as a twin or a cart, is moved from outside.
 */
export type Mobility = 'fixed' | 'free' | 'driven' | 'guided';

export interface BodyProperties {
  readonly shape: Shape;
  readonly pose: Pose;
  readonly height: number;
  /** Grams; infinite for what never gives way. */
  readonly mass: number;
  readonly color: Rgba;
}

/** Classes that every step uses have no `#` members: V8 boxes a number in one, and checks the class at each call. */
export class Body extends Figure {
  // Like those of `Figure`, these start as no integer.
  velocityX = NaN;
  velocityY = NaN;
  spin = NaN;
  readonly height: number;
  readonly mass: number;
  readonly inertia: number;
  color: Rgba;
  mobility: Mobility;
  /** Whether it keeps a velocity that a bump gives it. */
  coasts: boolean;
  /** How far from its origin it senses other bodies. */
  sight = 0;

  /** Its place among the arena's bodies. */
  id = -1;
  /** The steps in which it last moved and last touched something. */
  movedAt = 0;
  touchedAt = -1;
  /** Kept by `Neighbourhood`: all that it could soon touch, and all that it could soon sense. */
  readonly neighbours = new ReusableList<Body>();
  readonly inSight = new ReusableList<Body>();
  inSightFiling = 0;
  /** Kept by `Grid`: where it was filed, and a mark that lists it once however many cells it covers. */
  filedX = NaN;
  filedY = NaN;
  lastSearch = 0;
  /** Kept by `Grip`: the step in which it last set its velocity, and that in which it next needs looking at. */
  heldAt = -1;
  clearUntil = 0;
  /** Kept by `Contacts`. */
  turnsInJam = 0;

  constructor({ shape, pose, height, mass, color }: BodyProperties) {
    super(shape, pose);
    this.height = height;
    this.mass = mass;
    this.inertia = mass * shape.inertiaPerMass;
    this.color = color;
    this.mobility = mass === Infinity ? 'fixed' : 'free';
    this.coasts = mass < Infinity;
    this.velocityX = this.velocityY = this.spin = 0;
  }

  get isMovable(): boolean {
    return this.mobility === 'free' || this.mobility === 'driven';
  }

  /** Whether it strives to move by itself. */
  get isDriven(): boolean {
    return false;
  }

  /** Moves a movable body through this step, and says whether it went anywhere. */
  advance(step: number): boolean {
    if (this.velocityX === 0 && this.velocityY === 0 && this.spin === 0) return false;
    if (this.heldAt !== step) brake(this);
    this.x += this.velocityX * STEP;
    this.y += this.velocityY * STEP;
    this.turnTo(this.angle + this.spin * STEP);
    this.movedAt = step;
    return true;
  }

  /** Moves it at once, which is no travel. */
  jumpTo(pose: Pose): void {
    this.moveTo(pose);
  }

  halt(): void {
    this.velocityX = this.velocityY = this.spin = 0;
  }
}

/** Takes a step's friction from a loose body's velocity. */
export function brake(moving: Pick<Body, 'velocityX' | 'velocityY' | 'spin'>): void {
  const speed = Math.sqrt(moving.velocityX ** 2 + moving.velocityY ** 2);
  const remaining = speed > 0 ? Math.min(slowed(speed), TOP_SLIDING_SPEED) / speed : 0;
  moving.velocityX *= remaining;
  moving.velocityY *= remaining;
  moving.spin = Math.sign(moving.spin) * slowed(Math.abs(moving.spin));
}

function slowed(speed: number): number {
  return Math.max(0, speed - (FRICTION + DRAG * speed) * STEP);
}
