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
/** In cm/s. Impulses that change no speed by more have settled, and slowing leaves no more than the second. */
const SETTLED = 0.05;
const ROUNDING = 0.005;

/** Where two sides would meet. Numbers travel in it, since V8 boxes those that a call passes. */
export class ContactPoint {
  /** Of unit length, from the first side to the second. */
  normalX = NaN;
  normalY = NaN;
  /** Along the normal turned a quarter anticlockwise. */
  place = NaN;
  gap = NaN;
}

/** How a side meets the other: with an edge or a corner, with a round shell, or with one that is not to be turned. */
export type Shell = 'angular' | 'round' | 'unturned';

/** One body's part in a contact. */
class Side {
  motion = new Motion();
  /** Of unit length, towards the other side. */
  normalX = NaN;
  normalY = NaN;
  /** How fast the gap closes for each radian a second that it turns. */
  arm = NaN;
  /** What a unit of impulse takes from its velocity, from its spin, and so from the closing speed. */
  yieldX = NaN;
  yieldY = NaN;
  yieldSpin = NaN;
  compliance = NaN;
  /** How fast it wants to drive along the other side. */
  passing = NaN;
  /** How fast it closed the gap by going, and by turning, when it was last measured. */
  approach = NaN;
  swing = NaN;

  set(motion: Motion, shell: Shell, point: ContactPoint, sign: 1 | -1): void {
    const { robot, outline, perMass, wantedSpeed } = motion;
    const normalX = sign * point.normalX;
    const normalY = sign * point.normalY;
    const ahead = outline.cos * normalX + outline.sin * normalY;
    const aside = outline.cos * normalY - outline.sin * normalX;
    let arm = shell === 'angular' ? outline.y * normalX - outline.x * normalY - sign * point.place : 0;
    let steering = 0;
    const steers = shell === 'round' || (shell === 'angular' && ahead >= motion.steersAbove);
    if (robot !== undefined && steers && wantedSpeed !== 0) {
      // A round shell has no arm, and would stop dead. This turns it along what it drives into.
      const drivesInto = clamp(ahead > 0 ? wantedSpeed : -wantedSpeed, 0, 1);
      const lever =
        robot.axle * Math.min(1, Math.abs((ahead * robot.axle) / (4 * TURNING_TIME * wantedSpeed)));
      steering = drivesInto * (aside - clamp(aside, -SQUARELY, SQUARELY)) * ahead * lever;
      // Alongside a wall, a turn closes the gap a moment later. Unless that counts, the heading chatters.
      const steepness = 1 + (ahead * ahead) / (GRAZING.slant * GRAZING.slant);
      arm += (wantedSpeed * GRAZING.seconds * aside) / (steepness * steepness);
    }
    this.motion = motion;
    this.normalX = normalX;
    this.normalY = normalY;
    this.arm = arm;
    // Wheels roll only along the heading.
    this.yieldX = perMass * (robot === undefined ? normalX : outline.cos * ahead);
    this.yieldY = perMass * (robot === undefined ? normalY : outline.sin * ahead);
    this.yieldSpin = motion.perInertia * (arm + steering);
    this.compliance = this.yieldX * normalX + this.yieldY * normalY + this.yieldSpin * arm;
    this.passing = Math.abs(wantedSpeed * aside);
  }

  measure(): void {
    const { motion } = this;
    this.approach = motion.velocityX * this.normalX + motion.velocityY * this.normalY;
    this.swing = motion.spin * this.arm;
  }

  push({ change }: Limit): void {
    const { motion } = this;
    motion.velocityX -= change * this.yieldX;
    motion.velocityY -= change * this.yieldY;
    motion.spin -= change * this.yieldSpin;
  }

  /** Scales down whichever of its motions close the gap. */
  slow(factor: number): void {
    const { motion } = this;
    if (this.swing > 0) motion.spin *= factor;
    if (this.approach <= 0) return;
    motion.velocityX *= factor;
    motion.velocityY *= factor;
  }
}

/** The most speed with which two sides may close one gap. */
export class Limit {
  /** What the latest round added to the impulse. */
  change = NaN;
  private readonly first = new Side();
  private readonly second = new Side();
  private gap = NaN;
  private most = NaN;
  private impulse = NaN;
  private mass = NaN;

  set(one: Motion, oneShell: Shell, other: Motion, otherShell: Shell, point: ContactPoint): void {
    const { first, second } = this;
    const { gap } = point;
    first.set(one, oneShell, point, 1);
    second.set(other, otherShell, point, -1);
    const wayOut = WAY_OUT * Math.max(first.passing, second.passing);
    const compliance = first.compliance + second.compliance;
    this.gap = gap;
    this.most = gap > 0 ? gap / LOOKAHEAD : clamp((gap + SKIN) / LOOKAHEAD, -wayOut, 0);
    this.impulse = 0;
    this.mass = compliance > 1e-12 ? 1 / compliance : 0;
  }

  /** One round of projected Gauss-Seidel, with an impulse that only ever pushes. Says whether it has settled. */
  relax(): boolean {
    const { first, second, mass } = this;
    first.measure();
    second.measure();
    const excess = first.approach + first.swing + second.approach + second.swing - this.most;
    const change = Math.max(-this.impulse, excess * mass);
    if (change === 0) return true;
    this.impulse += change;
    this.change = change;
    first.push(this);
    second.push(this);
    this.noteBinding();
    return Math.abs(change) < SETTLED * mass;
  }

  /**
   * Slows both sides by what impulses have left over, or with `outright` stops them. Slowing cannot overshoot,
   * so this ends even in a jam that impulses would take long to settle. Says whether it had to.
   */
  enforce(outright: boolean): boolean {
    const { first, second } = this;
    first.measure();
    second.measure();
    const closing = first.approach + first.swing + second.approach + second.swing;
    const excess = closing - Math.max(0, this.gap + SKIN / 2) / LOOKAHEAD;
    if (excess < ROUNDING) return false;
    const parts = [first.approach, first.swing, second.approach, second.swing];
    const inroad = parts.reduce((sum, part) => sum + Math.max(0, part), 0);
    const factor = outright ? 0 : Math.max(0, 1 - excess / inroad);
    first.slow(factor);
    second.slow(factor);
    this.noteBinding();
    return true;
  }

  private noteBinding(): void {
    const { first, second } = this;
    first.motion.isHeld = second.motion.isHeld = true;
    first.motion.isBlocked ||= second.motion.perMass === 0;
    second.motion.isBlocked ||= first.motion.perMass === 0;
  }
}
