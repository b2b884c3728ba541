import { Gap, measureGap, measureGapToWall } from '../geometry/gap.js';
import type { Arena } from './arena.js';
import type { Body } from './body.js';
import { Robot } from './robot.js';

/** A robot, another body, or the arena's edge. */
export type Touchable = Body | 'edge';

/** Centimetres within which a robot touches something. A real one is stopped just short of what it would hit. */
const TOUCHING = { virtual: 0.05, twin: 0.3 };
/** A contact lasts until the gap is this wide, so that a box that hops ahead of a robot is met only once. */
const PARTED = 1;

/** Counts the contacts that each robot begins. */
export class Touches {
  /** False while bodies are being put in place, which begins no contact. */
  isCounting = true;
  readonly #gap = new Gap();

  constructor(private readonly arena: Arena) {}

  /** Worked out when asked, in order of id and with the edge last. */
  of(robot: Robot): Touchable[] {
    const reach = robot.mobility === 'guided' ? TOUCHING.twin : TOUCHING.virtual;
    const nearby = this.arena.neighbourhood.near(robot, robot.shape.radius + reach).toArray();
    const candidates: Touchable[] = [...nearby.sort((a, b) => a.id - b.id), 'edge'];
    return candidates.filter((other) => this.#isWithin(reach, robot, other));
  }

  note(body: Body, other: Touchable): void {
    if (!(body instanceof Robot) || body.contacts.includes(other)) return;
    body.contacts.push(other);
    if (this.isCounting) body.contactsBegun++;
  }

  /** Ends the contacts that have parted, and begins those of twins, which no overlap reports. */
  review(): void {
    const { robots } = this.arena;
    for (let index = 0; index < robots.length; index++) {
      const robot = robots[index];
      if (robot !== undefined && (robot.contacts.length > 0 || robot.mobility === 'guided'))
        this.#reviewRobot(robot);
    }
  }

  #reviewRobot(robot: Robot): void {
    robot.contacts = robot.contacts.filter((other) => this.#isWithin(PARTED, robot, other));
    if (robot.mobility === 'guided') for (const other of this.of(robot)) this.note(robot, other);
  }

  #isWithin(reach: number, robot: Robot, other: Touchable): boolean {
    const { walls, bodies } = this.arena;
    return other === 'edge'
      ? walls.some((wall) => measureGapToWall(robot, wall, reach, this.#gap))
      : bodies.has(other) && measureGap(robot, other, reach, this.#gap);
  }
}
