import { Gap, measureGap, measureGapToWall, type Wall } from '../geometry/gap.js';
import type { Body } from './body.js';
import { exchangeImpulse } from './impulse.js';
import type { Neighbourhood } from './neighbourhood.js';
import { ReusableList } from './reusable-list.js';
import type { Touches } from './touches.js';

/** Bodies that were just parted overlap by rounding, which is no contact. */
const OVERLAP = -1e-9;
/** Centimetres at a time. Even several such shoves cannot carry the smallest robot through a thin wall. */
const LONGEST_SHOVE = 1;
/** A body in a jam passes pressure on at most this often in a step, so that a wedged ring cannot loop. */
const MOST_TURNS_IN_JAM = 6;
/** Overlaps below this are left to the next step, where masses decide who gives way. */
const JAM_OVERLAP = -0.01;

/** Parts overlapping bodies as Enki does, and then relieves the jams in which Enki lets bodies sink. */
export class Contacts {
  readonly #gap = new Gap();
  /** Bodies that something unyielding has pushed back, and which now push back those behind them. */
  readonly #jammed = new ReusableList<Body>();
  #step = 0;
  #withImpulses = true;
  #foundAny = true;

  constructor(
    readonly neighbourhood: Neighbourhood,
    readonly walls: readonly Wall[],
    readonly touches: Touches,
  ) {}

  /** Says whether anything had to be moved. */
  resolve(step: number, withImpulses: boolean): boolean {
    const { neighbourhood } = this;
    this.#step = step;
    this.#withImpulses = withImpulses && neighbourhood.anyCoasts;
    this.#foundAny = false;
    this.#jammed.count = 0;
    neighbourhood.refresh();

    // They come in order of id, so nothing moves a body again once it has been held back.
    const { crowded } = neighbourhood;
    for (let index = this.#nextClose(0); index < crowded.count; index = this.#nextClose(index + 1)) {
      const body = crowded.items[index];
      if (body !== undefined) this.#separate(body);
    }
    this.#relieveJams();
    return this.#foundAny;
  }

  /** From this place in `crowded` on, the first body whose bounding circle meets a wall or one that it must test. */
  #nextClose(first: number): number {
    const { crowded, width, height } = this.neighbourhood;
    for (let index = first; index < crowded.count; index++) {
      const body = crowded.items[index];
      if (body?.mobility !== 'free') continue;
      const { x, y, neighbours } = body;
      const { radius } = body.shape;
      let isClose = Math.min(x, y, width - x, height - y) < radius;
      for (let at = 0; at < neighbours.count; at++) {
        const other = neighbours.items[at];
        if (other === undefined || (other.id < body.id && other.mobility === 'free')) continue;
        const dx = other.x - x;
        const dy = other.y - y;
        const radii = radius + other.shape.radius;
        isClose = dx * dx + dy * dy < radii * radii || isClose;
      }
      if (isClose) return index;
    }
    return crowded.count;
  }

  #separate(body: Body): void {
    const { items, count } = body.neighbours;
    let unyielding = 0;
    for (let at = 0; at < count; at++) {
      const other = items[at];
      if (other?.mobility !== 'free') unyielding++;
      else if (other.id > body.id && this.#overlap(body, other)) this.#partByMass(body, other);
    }
    if (unyielding > 0 || this.neighbourhood.distanceToWall(body) < body.shape.radius) {
      this.#jammed.addIf(body, this.#holdBack(body) && count > unyielding);
    }
  }

  /** Leaves their gap in `#gap`. Bodies that have both come to rest were parted before. */
  #overlap(first: Body, second: Body): boolean {
    const eitherMoved = Math.max(first.movedAt, second.movedAt) >= this.#step - 1;
    if (!eitherMoved || !measureGap(first, second, OVERLAP, this.#gap)) return false;
    this.touches.note(first, second, this.#step);
    this.touches.note(second, first, this.#step);
    return true;
  }

  /** Each moves by the other's share of the total mass. */
  #partByMass(first: Body, second: Body): void {
    if (this.#withImpulses) exchangeImpulse(first, second, this.#gap);
    const depth = Math.min(-this.#gap.size, LONGEST_SHOVE);
    const firstShare = second.mass / (first.mass + second.mass);
    this.#shove(first, -depth * firstShare);
    this.#shove(second, depth * (1 - firstShare));
  }

  /** Moves a free body out of all that does not give way, and says whether it had to. */
  #holdBack(body: Body): boolean {
    const gap = this.#gap;
    const { items, count } = body.neighbours;
    let held = false;
    for (let at = 0; at < count; at++) {
      const other = items[at];
      if (other === undefined || other.mobility === 'free' || !this.#overlap(body, other)) continue;
      if (this.#withImpulses) exchangeImpulse(body, other, gap);
      this.#shove(body, other.mobility === 'fixed' ? gap.size : Math.max(gap.size, -LONGEST_SHOVE));
      other.touchedAt = this.#step;
      held = true;
    }
    if (body.movedAt < this.#step - 1) return held;
    for (let at = 0; at < this.walls.length; at++) {
      const wall = this.walls[at];
      if (wall === undefined || !measureGapToWall(body, wall, OVERLAP, gap)) continue;
      if (this.#withImpulses) exchangeImpulse(body, undefined, gap);
      this.#shove(body, gap.size);
      this.touches.note(body, 'edge', this.#step);
      held = true;
    }
    return held;
  }

  #relieveJams(): void {
    const jammed = this.#jammed;
    this.#withImpulses = false;
    // The list grows while it is walked, outwards from whatever holds the jam.
    for (let index = 0; index < jammed.count; index++) {
      const body = jammed.items[index];
      for (let at = 0; body !== undefined && at < body.neighbours.count; at++) {
        const other = body.neighbours.items[at];
        if (other?.mobility !== 'free' || other.turnsInJam === MOST_TURNS_IN_JAM) continue;
        if (!measureGap(body, other, JAM_OVERLAP, this.#gap)) continue;
        other.turnsInJam++;
        this.#shove(other, Math.min(-this.#gap.size, LONGEST_SHOVE));
        this.#holdBack(other);
        jammed.addIf(other, true);
      }
    }
    for (let index = 0; index < jammed.count; index++) {
      const body = jammed.items[index];
      if (body !== undefined) body.turnsInJam = 0;
    }
  }

  /** Along the normal of the gap that was measured last. */
  #shove(body: Body, distance: number): void {
    body.x += this.#gap.normalX * distance;
    body.y += this.#gap.normalY * distance;
    body.movedAt = body.touchedAt = this.#step;
    this.neighbourhood.noteMove(body);
    this.#foundAny = true;
  }
}
