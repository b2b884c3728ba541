import { Gap, measureGap, measureGapToWall, type Wall } from '../geometry/gap.js';
import type { Body } from './body.js';
import { exchangeImpulse } from './impulse.js';
import type { Neighbourhood } from './neighbourhood.js';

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
  readonly #jammed: Body[] = [];
  readonly #turnsInJam = new Map<Body, number>();
  #step = 0;
  #withImpulses = true;
  #foundAny = false;

  constructor(
    readonly neighbourhood: Neighbourhood,
    readonly walls: readonly Wall[],
  ) {}

  /** Says whether anything had to be moved. */
  resolve(step: number, withImpulses: boolean): boolean {
    this.#step = step;
    this.#withImpulses = withImpulses;
    this.#foundAny = false;
    this.neighbourhood.refresh();

    for (const body of this.neighbourhood.moving) {
      if (body.mobility !== 'free') continue;
      for (const other of body.neighbours) {
        if (other.mobility === 'free' && other.id > body.id) this.#partByMass(body, other);
      }
    }
    for (const body of this.neighbourhood.moving) {
      if (body.mobility === 'free' && this.#holdBack(body) && body.neighbours.length > 0) {
        this.#jammed.push(body);
      }
    }
    if (this.#jammed.length > 0) this.#relieveJams();
    return this.#foundAny;
  }

  /** Each moves by the other's share of the total mass. */
  #partByMass(first: Body, second: Body): void {
    const gap = this.#gap;
    if (!this.#eitherMoved(first, second) || !measureGap(first, second, OVERLAP, gap)) return;
    if (this.#withImpulses) exchangeImpulse(first, second, gap);
    const depth = Math.min(-gap.size, LONGEST_SHOVE);
    const firstShare = second.mass / (first.mass + second.mass);
    this.#shove(first, -depth * firstShare);
    this.#shove(second, depth * (1 - firstShare));
  }

  /** Moves a free body out of all that does not give way, and says whether it had to. */
  #holdBack(body: Body): boolean {
    const gap = this.#gap;
    let held = false;
    for (const other of body.neighbours) {
      if (other.mobility === 'free' || !this.#eitherMoved(body, other)) continue;
      if (!measureGap(body, other, OVERLAP, gap)) continue;
      if (this.#withImpulses) exchangeImpulse(body, other, gap);
      this.#shove(body, other.mobility === 'fixed' ? gap.size : Math.max(gap.size, -LONGEST_SHOVE));
      other.touchedAt = this.#step;
      held = true;
    }
    if (body.movedAt < this.#step - 1) return held;
    for (const wall of this.walls) {
      if (!measureGapToWall(body, wall, OVERLAP, gap)) continue;
      if (this.#withImpulses) exchangeImpulse(body, undefined, gap);
      this.#shove(body, gap.size);
      held = true;
    }
    return held;
  }

  #relieveJams(): void {
    this.#withImpulses = false;
    // The list grows while it is walked, outwards from whatever holds the jam.
    for (const body of this.#jammed) {
      for (const other of body.neighbours) {
        if (other.mobility !== 'free' || !measureGap(body, other, JAM_OVERLAP, this.#gap)) continue;
        const turns = this.#turnsInJam.get(other) ?? 0;
        if (turns === MOST_TURNS_IN_JAM) continue;
        this.#turnsInJam.set(other, turns + 1);
        this.#shove(other, Math.min(-this.#gap.size, LONGEST_SHOVE));
        this.#holdBack(other);
        this.#jammed.push(other);
      }
    }
    this.#jammed.length = 0;
    if (this.#turnsInJam.size > 0) this.#turnsInJam.clear();
  }

  #eitherMoved(first: Body, second: Body): boolean {
    return Math.max(first.movedAt, second.movedAt) >= this.#step - 1;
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
