import { FacingEdge } from '../../geometry/facing-edge.js';
import { Gap, measureGap, type Wall } from '../../geometry/gap.js';
import type { Figure } from '../../geometry/shape.js';
import { ContactPoint, Limit, type Shell } from './limit.js';
import { LOOKAHEAD, Motion, REACH } from './motion.js';

/** The sine of 15°. Wheels that are pushed more nearly from the side than that hold. */
const SIDEWAYS = 0.26;
/** Centimetres. Only a pose fix puts a twin this deep into something. */
const EMBEDDED = 2;
/** A box that stands no further than this in the way is flush with the wall that a robot drives along. */
const FLUSH = 0.3;

/** Turns the gaps around bodies into limits on their velocities. */
export class Gaps {
  /** Those from `count` on are stale. */
  readonly limits: Limit[] = [];
  count = 0;
  /** The arena's. */
  step = 0;
  /** The gap that was measured last. */
  readonly gap = new Gap();
  private readonly point = new ContactPoint();
  private readonly unyielding = new Motion();
  private readonly firstEdge = new FacingEdge();
  private readonly secondEdge = new FacingEdge();
  private readonly face = { normalX: 0.5, normalY: 0.5, offset: 0.5 };

  /** Says whether the two are within reach of each other. They keep `distance` apart. */
  between(first: Motion, second: Motion, distance: number): boolean {
    const { gap, point } = this;
    const dx = second.outline.x - first.outline.x;
    const dy = second.outline.y - first.outline.y;
    const apart = Math.sqrt(dx * dx + dy * dy);
    gap.size = apart - first.outline.shape.radius - second.outline.shape.radius;
    if (gap.size > REACH + distance) return false;
    gap.normalX = dx / apart;
    gap.normalY = dy / apart;
    if (gap.size > distance && !this.isWithinReach(first, second, distance)) return false;

    let one = first.rim ?? first.outline;
    let other = second.rim ?? second.outline;
    // Between two rims the gap is known already.
    let isKnown = one.shape.kind === 'disc' && other.shape.kind === 'disc' && apart > 0;
    for (; ; isKnown = false) {
      if (!isKnown && !measureGap(one, other, REACH + distance, gap)) return false;
      // Every way out must be open to a real robot whose middle is inside a body.
      if (gap.size < -one.shape.radius && first.robot?.stoppingPlace && !second.robot) return false;
      if (one === first.rim && !first.isRoundTowards(gap, 1)) one = first.outline;
      else if (other === second.rim && !second.isRoundTowards(gap, -1)) other = second.outline;
      else break;
    }
    // Across a thin wall, the shortest way out may not be that of its middle.
    if (gap.size < -EMBEDDED && first.rim && !second.robot) measureGap((one = first.rim), other, REACH, gap);
    if (!this.isWithinReach(first, second, distance)) return false;
    if (second.body?.mobility === 'fixed' && this.findEasierFace(first, other))
      return this.toWall(first, this.face);

    if (one.shape.kind === 'polygon' && other.shape.kind === 'polygon') {
      this.firstEdge.find(one, gap, 1);
      this.secondEdge.find(other, gap, -1);
      if (this.alongEdges(first, second, distance)) return true;
    }
    point.place = gap.pointY * gap.normalX - gap.pointX * gap.normalY;
    point.gap = gap.size - distance;
    // The ends of carts that go by would turn a round shell that waits to cross.
    const isPassing =
      !second.robot && second.body?.mobility === 'guided' && second.body.movedAt >= this.step - 1;
    const shell = one.shape.kind === 'polygon' ? 'angular' : isPassing ? 'unturned' : 'round';
    this.add(first, shell, second, other.shape.kind === 'polygon' ? 'angular' : 'round');
    return true;
  }

  /** The same for a straight wall. */
  toWall(motion: Motion, wall: Wall): boolean {
    const { gap, unyielding } = this;
    const { outline } = motion;
    const height = wall.offset - outline.x * wall.normalX - outline.y * wall.normalY;
    gap.size = height - outline.shape.radius;
    if (gap.size > REACH) return false;
    gap.normalX = wall.normalX;
    gap.normalY = wall.normalY;
    if (!this.isWithinReach(motion, unyielding, 0)) return false;
    if (motion.isRoundTowards(gap, 1)) {
      this.point.gap = gap.size;
      this.add(motion, 'round', unyielding, 'unturned');
      return true;
    }
    gap.size = height - outline.extent(wall.normalX, wall.normalY);
    if (!this.isWithinReach(motion, unyielding, 0)) return false;
    this.firstEdge.find(outline, gap, 1);
    this.secondEdge.flatten(wall);
    return this.alongEdges(motion, unyielding, 0);
  }

  /** Keeps a robot's speed in one direction, 1 for ahead or -1 for astern, to this much. */
  capSpeed(motion: Motion, direction: number, most: number): void {
    this.gap.normalX = direction * motion.outline.cos;
    this.gap.normalY = direction * motion.outline.sin;
    this.point.gap = most * LOOKAHEAD;
    this.add(motion, 'unturned', this.unyielding, 'unturned');
  }

  private isWithinReach(first: Motion, second: Motion, distance: number): boolean {
    const { gap } = this;
    return gap.size - distance <= first.reachTowards(gap, 1) + second.reachTowards(gap, -1);
  }

  /** Flat sides need a limit at each end of the stretch along which they face each other, if there is one. */
  private alongEdges(first: Motion, second: Motion, distance: number): boolean {
    const { firstEdge, secondEdge, point } = this;
    const low = Math.max(firstEdge.low, secondEdge.low);
    const high = Math.min(firstEdge.high, secondEdge.high);
    if (high <= low) return false;
    const atLow = secondEdge.heightAt(low) - firstEdge.heightAt(low) - distance;
    const atHigh = secondEdge.heightAt(high) - firstEdge.heightAt(high) - distance;
    // Where they overlap, the shallower end may go as deep as the other, or it could not come to lie flat.
    const overlap = Math.min(0, atLow, atHigh);
    for (let end = 0; end < 2; end++) {
      const size = end === 0 ? atLow : atHigh;
      // An end that is out of reach would only slow the solver.
      if (size > REACH) continue;
      point.place = end === 0 ? low : high;
      point.gap = size > overlap ? size - overlap : size;
      this.add(first, 'angular', second, 'angular');
    }
    return true;
  }

  private add(first: Motion, firstShell: Shell, second: Motion, secondShell: Shell): void {
    const { gap, point, unyielding } = this;
    point.normalX = gap.normalX;
    point.normalY = gap.normalY;
    // Where wheels hold, neither robot pushes the other, and each meets a fixed body.
    const holds = first.robot && second.robot && (isSideways(first, gap) || isSideways(second, gap));
    this.nextLimit().set(first, firstShell, holds ? unyielding : second, secondShell, point);
    if (holds) this.nextLimit().set(unyielding, firstShell, second, secondShell, point);
  }

  private nextLimit(): Limit {
    return (this.limits[this.count++] ??= new Limit());
  }

  /**
   * To keep behind any one face of a box is to miss it. So where walls meet end to end, a robot that drives
   * along them keeps to the face beside it, and the corner ahead does not slow it.
   */
  private findEasierFace({ outline, velocityX, velocityY }: Motion, box: Figure): boolean {
    const { gap, face } = this;
    let most = gap.size / LOOKAHEAD - velocityX * gap.normalX - velocityY * gap.normalY;
    let isFound = false;
    if (most >= 0) return false;
    for (const edge of box.shape.edges) {
      const normalX = edge.normalY * box.sin - edge.normalX * box.cos;
      const normalY = -edge.normalX * box.sin - edge.normalY * box.cos;
      if (normalX * gap.normalX + normalY * gap.normalY > 0.999999) continue;
      const offset = box.x * normalX + box.y * normalY - edge.offset;
      const size = offset - outline.x * normalX - outline.y * normalY - outline.extent(normalX, normalY);
      const room = size / LOOKAHEAD - velocityX * normalX - velocityY * normalY;
      if (size < -FLUSH || room <= most) continue;
      most = room;
      isFound = true;
      Object.assign(face, { normalX, normalY, offset });
    }
    return isFound;
  }
}

function isSideways({ outline }: Motion, gap: Gap): boolean {
  return Math.abs(outline.cos * gap.normalX + outline.sin * gap.normalY) < SIDEWAYS;
}
