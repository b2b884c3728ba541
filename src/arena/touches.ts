import { Gap, measureGap, measureGapToWall } from '../geometry/gap.js';
import type { Figure } from '../geometry/shape.js';
import type { Arena } from './arena.js';
import type { Body } from './body.js';
import { Robot } from './robot.js';

/** A robot, another body, or the arena's edge. */
export type Touchable = Body | 'edge';

/** Centimetres within which a robot touches something. Under grip it stops just short of what it would hit. */
export const TOUCHING = { slide: 0.05, grip: 0.3 };
/** Centimetres that a real robot may roll on past its twin. */
const LONGEST_STOP = 4;
/** A contact lasts until the gap is this wide, so that a box that hops ahead of a robot is met only once. */
const PARTED = 1;

/** A twin meets things where its robot would come to rest. */
const placeOf = (body: Body): Figure => (body instanceof Robot && body.stoppingPlace) || body;

/** Counts the contacts that each robot begins. */
export class Touches {
  /** False while bodies are being put in place, which begins no contact. */
  isCounting = true;
  /** Those that have not ended, each with the step of its latest overlap. */
  readonly #contacts = new Map<Robot, Map<Touchable, number>>();
  readonly #gap = new Gap();

  constructor(private readonly arena: Arena) {}

  /** Worked out when asked, in order of id and with the edge last. */
  of(robot: Robot): Touchable[] {
    const reach = robot.mobility === 'free' ? TOUCHING.slide : TOUCHING.grip;
    const nearby = this.arena.neighbourhood.near(robot, robot.shape.radius + reach + LONGEST_STOP).toArray();
    const candidates: Touchable[] = [...nearby.sort((a, b) => a.id - b.id), 'edge'];
    return candidates.filter((other) => this.#isWithin(reach, robot, other));
  }

  /** They overlap in this step. */
  note(body: Body, other: Touchable, step: number): void {
    if (body instanceof Robot) this.#renew(body, other, step);
    if (other instanceof Robot) this.#renew(other, body, step);
  }

  /** For what is moved from outside. No overlap reports a twin's contacts, so each review looks for them. */
  watch(body: Body): void {
    if (body instanceof Robot && !this.#contacts.has(body)) this.#enter(body);
  }

  /** Ends the contacts that have had no overlap after this step, if they have parted. */
  review(since: number): void {
    this.#contacts.forEach((contacts, robot) => {
      contacts.forEach((step, other) => {
        if (step <= since && !this.#isWithin(PARTED, robot, other)) contacts.delete(other);
      });
      if (robot.mobility === 'guided') for (const other of this.of(robot)) this.#renew(robot, other, since);
      else if (contacts.size === 0) this.#contacts.delete(robot);
    });
  }

  #renew(robot: Robot, other: Touchable, step: number): void {
    const contacts = this.#contacts.get(robot) ?? this.#enter(robot);
    if (this.isCounting && !contacts.has(other)) robot.contactsBegun++;
    contacts.set(other, step);
  }

  #enter(robot: Robot): Map<Touchable, number> {
    const contacts = new Map<Touchable, number>();
    this.#contacts.set(robot, contacts);
    return contacts;
  }

  #isWithin(reach: number, robot: Robot, other: Touchable): boolean {
    const { walls, bodies } = this.arena;
    return other === 'edge'
      ? walls.some((wall) => measureGapToWall(placeOf(robot), wall, reach, this.#gap))
      : bodies.has(other) && measureGap(placeOf(robot), placeOf(other), reach, this.#gap);
  }
}
