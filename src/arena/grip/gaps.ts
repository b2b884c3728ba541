import { FacingEdge } from '../../geometry/facing-edge.js';
import { Gap, measureGap, type Wall } from '../../geometry/gap.js';
import type { Figure } from '../../geometry/shape.js';
import { Limit } from './limit.js';
import { LOOKAHEAD, Motion, REACH } from './motion.js';

/** Centimetres by which the corners of a polygon that stands for a round shell may stand out. */
const ROUNDNESS = 0.03;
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
  private readonly unyielding = new Motion();
  private readonly firstEdge = new FacingEdge();
  private readonly secondEdge = new FacingEdge();
  private readonly face = { normalX: 0.5, normalY: 0.5, offset: 0.5 };

  /** Says whether the two are within reach of each other. They keep `distance` apart. */
  between(first: Motion, second: Motion, distance: number): boolean {
    const { gap } = this;
    const reach = Math.min(REACH, first.reach + second.reach) + distance;
    let one = first.rim ?? first.outline;
    let other = second.rim ?? second.outline;
    for (;;) {
      if (!measureGap(one, other, reach, gap)) return false;
      // Any way out must be open to a robot whose middle is inside a body, and else the way to its middle's side.
      if (first.robot?.stoppingPlace && !second.robot && gap.size < -one.shape.radius - 1e-9) return false;
      if (one === first.rim && !isRound(first, gap.normalX, gap.normalY)) one = first.outline;
      else if (other === second.rim && !isRound(second, -gap.normalX, -gap.normalY)) other = second.outline;
      else break;
    }
    if (gap.size < -EMBEDDED && first.rim && !second.robot) measureGap((one = first.rim), other, reach, gap);
    if (second.body?.mobility === 'fixed' && this.findEasierFace(first, other))
      return this.toWall(first, this.face) || true;

    const { normalX, normalY, pointX, pointY, size } = gap;
    const { firstEdge, secondEdge } = this;
    if (one.shape.kind === 'polygon' && other.shape.kind === 'polygon') {
      firstEdge.find(one, normalX, normalY, 1);
      secondEdge.find(other, normalX, normalY, -1);
      if (this.alongEdges(first, second, distance)) return true;
    }
    const place = pointY * normalX - pointX * normalY;
    // The ends of carts that go by would turn a round shell that waits to cross.
    const isPassing =
      !second.robot && second.body?.mobility === 'guided' && second.body.movedAt >= this.step - 1;
    this.add(
      first,
      this.armAt(one, place, 1) ?? (isPassing ? 0 : undefined),
      second,
      this.armAt(other, place, -1),
      size - distance,
    );
    return true;
  }

  /** The same for a straight wall. */
  toWall(motion: Motion, { normalX, normalY, offset }: Wall): boolean {
    const { gap, unyielding } = this;
    const { outline } = motion;
    const height = offset - outline.x * normalX - outline.y * normalY;
    const reach = Math.min(REACH, motion.reach);
    if (height - outline.shape.radius > reach) return false;
    const round = isRound(motion, normalX, normalY);
    gap.size = height - (round ? outline.shape.radius : outline.extent(normalX, normalY));
    gap.normalX = normalX;
    gap.normalY = normalY;
    if (gap.size > reach) return false;
    if (round) this.add(motion, undefined, unyielding, 0, gap.size);
    else {
      this.firstEdge.find(outline, normalX, normalY, 1);
      this.secondEdge.flatten(offset);
      this.alongEdges(motion, unyielding, 0);
    }
    return true;
  }

  /** Keeps a robot's speed in one direction, 1 for ahead or -1 for astern, to this much. */
  capSpeed(motion: Motion, direction: number, most: number): void {
    this.gap.normalX = direction * motion.outline.cos;
    this.gap.normalY = direction * motion.outline.sin;
    this.add(motion, 0, this.unyielding, 0, most * LOOKAHEAD);
  }

  /** Flat sides need a limit at each end of the stretch along which they face each other, if there is one. */
  private alongEdges(first: Motion, second: Motion, distance: number): boolean {
    const { firstEdge, secondEdge } = this;
    const low = Math.max(firstEdge.low, secondEdge.low);
    const high = Math.min(firstEdge.high, secondEdge.high);
    if (high <= low) return false;
    const atLow = secondEdge.heightAt(low) - firstEdge.heightAt(low) - distance;
    const atHigh = secondEdge.heightAt(high) - firstEdge.heightAt(high) - distance;
    // Where they overlap, the shallower end may go as deep as the other, or it could not come to lie flat.
    const overlap = Math.min(0, atLow, atHigh);
    for (let end = 0; end < 2; end++) {
      const place = end === 0 ? low : high;
      const size = end === 0 ? atLow : atHigh;
      const [firstArm, secondArm] = [
        this.armAt(first.outline, place, 1),
        this.armAt(second.outline, place, -1),
      ];
      this.add(first, firstArm, second, secondArm, size > overlap ? size - overlap : size);
    }
    return true;
  }

  private armAt({ shape, x, y }: Figure, place: number, side: number): number | undefined {
    return shape.kind === 'disc' ? undefined : side * (y * this.gap.normalX - x * this.gap.normalY - place);
  }

  private add(
    first: Motion,
    firstArm: number | undefined,
    second: Motion,
    secondArm: number | undefined,
    size: number,
  ): void {
    const { normalX, normalY } = this.gap;
    const holds =
      first.robot && second.robot && (isSideways(first, this.gap) || isSideways(second, this.gap));
    // Where wheels hold, neither robot pushes the other, and each meets a fixed body.
    const limit = (this.limits[this.count++] ??= new Limit());
    limit.first.set(first, normalX, normalY, firstArm);
    limit.second.set(holds ? this.unyielding : second, -normalX, -normalY, secondArm);
    limit.begin(size);
    if (!holds) return;
    const opposite = (this.limits[this.count++] ??= new Limit());
    opposite.first.set(second, -normalX, -normalY, secondArm);
    opposite.second.set(this.unyielding, normalX, normalY, 0);
    opposite.begin(size);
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

function isRound({ outline, rim }: Motion, normalX: number, normalY: number): boolean {
  const { kind, radius } = outline.shape;
  return kind === 'disc' || (rim !== undefined && outline.extent(normalX, normalY) > radius - ROUNDNESS);
}

function isSideways({ outline }: Motion, { normalX, normalY }: Gap): boolean {
  return Math.abs(outline.cos * normalX + outline.sin * normalY) < SIDEWAYS;
}
