import { clamp } from '../../support/numbers.js';
import { LOOKAHEAD, Motion } from './motion.js';

/** The sine of 7.5°. A round shell that meets something more squarely than that is not turned aside. */
const SQUARELY = 0.13;
/** Seconds. It nears the line of a wall with no shorter time constant, or on a slow link it would turn too far. */
const TURNING_TIME = 0.08;
/** The sine of the slant below which a round shell follows a wall, and the seconds that it then looks ahead. */
const GRAZING = { slant: 0.15, seconds: 0.05 };
/** Centimetres of overlap that are noise. From deeper, a robot that drives along something steers out at this slope. */
const SKIN = 0.1;
const WAY_OUT = 0.1;

/** One body's part in a contact. */
class Side {
  motion = new Motion();
  /** Of unit length, towards the other side. */
  normalX = NaN;
  normalY = NaN;
  /** How fast the gap closes for each radian a second that it turns. */
  arm = NaN;
  /** What a unit of impulse takes from its velocity and its spin. */
  yieldX = NaN;
  yieldY = NaN;
  yieldSpin = NaN;
  /** How fast it wants to drive along the other side. */
  passing = NaN;

  get approach(): number {
    return this.motion.velocityX * this.normalX + this.motion.velocityY * this.normalY;
  }

  get closing(): number {
    return this.approach + this.motion.spin * this.arm;
  }

  get compliance(): number {
    return this.yieldX * this.normalX + this.yieldY * this.normalY + this.yieldSpin * this.arm;
  }

  /** Without an arm, it touches with a round part of its shell. */
  set(motion: Motion, normalX: number, normalY: number, arm: number | undefined): void {
    const { robot, outline, perMass, perInertia, wantedSpeed } = motion;
    const ahead = outline.cos * normalX + outline.sin * normalY;
    const aside = outline.cos * normalY - outline.sin * normalX;
    let steering = 0;
    this.arm = arm ?? 0;
    if (robot && arm === undefined) {
      // A round shell has no arm, and would stop dead. This turns it along what it drives into.
      const drivesInto = clamp(wantedSpeed * Math.sign(ahead), 0, 1);
      const lever = Math.min(
        robot.axle,
        (Math.abs(ahead) * robot.axle ** 2) / (4 * TURNING_TIME * Math.abs(wantedSpeed) + 1e-9),
      );
      steering = drivesInto * (aside - clamp(aside, -SQUARELY, SQUARELY)) * ahead * lever;
      // Alongside a wall, a turn closes the gap a moment later. Unless that counts, the heading chatters.
      const steepness = 1 + (ahead / GRAZING.slant) ** 2;
      this.arm = (wantedSpeed * GRAZING.seconds * aside) / (steepness * steepness);
    }
    this.motion = motion;
    this.normalX = normalX;
    this.normalY = normalY;
    // Wheels roll only along the heading.
    this.yieldX = perMass * (robot ? outline.cos * ahead : normalX);
    this.yieldY = perMass * (robot ? outline.sin * ahead : normalY);
    this.yieldSpin = perInertia * (this.arm + steering);
    // Friction takes a little from a loose body after this, which must not add up to an overlap.
    this.passing = robot ? Math.abs(wantedSpeed * aside) : Math.sign(perMass);
  }

  push(impulse: number): void {
    const { motion } = this;
    motion.velocityX -= impulse * this.yieldX;
    motion.velocityY -= impulse * this.yieldY;
    motion.spin -= impulse * this.yieldSpin;
  }

  /** The part of `closing` that would go if it stopped doing what closes the gap. */
  get inroad(): number {
    return Math.max(0, this.approach) + Math.max(0, this.motion.spin * this.arm);
  }

  slow(factor: number): void {
    const { motion } = this;
    if (motion.spin * this.arm > 0) motion.spin *= factor;
    if (this.approach <= 0) return;
    motion.velocityX *= factor;
    motion.velocityY *= factor;
  }
}

/** The most speed with which two sides may close one gap. */
export class Limit {
  readonly first = new Side();
  readonly second = new Side();
  /** Whether it has changed a velocity. */
  isBinding = false;
  private gap = NaN;
  private most = NaN;
  private impulse = NaN;
  private compliance = NaN;

  /** Comes after both sides are set. */
  begin(gap: number): void {
    const { first, second } = this;
    const wayOut = WAY_OUT * Math.max(first.passing, second.passing);
    this.gap = gap;
    this.most = gap > 0 ? gap / LOOKAHEAD : clamp((gap + SKIN) / LOOKAHEAD, -wayOut, 0);
    this.impulse = 0;
    this.compliance = first.compliance + second.compliance;
    this.isBinding = false;
  }

  /** One round of projected Gauss-Seidel: an impulse that only ever pushes. Gives the change in closing speed. */
  relax(): number {
    const { first, second, compliance } = this;
    if (compliance < 1e-12) return 0;
    const change = Math.max(-this.impulse, (first.closing + second.closing - this.most) / compliance);
    if (change === 0) return 0;
    this.impulse += change;
    this.isBinding = true;
    first.push(change);
    second.push(change);
    return Math.abs(change) * compliance;
  }

  /**
   * Slows both sides by what impulses have left over, or with `outright` stops them. Slowing cannot overshoot,
   * so this ends even in a jam that impulses would take long to settle. Says whether it had to.
   */
  enforce(outright: boolean): boolean {
    const { first, second } = this;
    const excess = first.closing + second.closing - Math.max(0, this.gap + SKIN / 2) / LOOKAHEAD;
    if (excess < 0.005) return false;
    const factor = outright ? 0 : Math.max(0, 1 - excess / (first.inroad + second.inroad));
    first.slow(factor);
    second.slow(factor);
    return (this.isBinding = true);
  }
}
