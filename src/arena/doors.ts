import { Gap, measureGap } from '../geometry/gap.js';
import { distanceBetween, interpolate, type Pose } from '../geometry/pose.js';
import { Figure } from '../geometry/shape.js';
import { clamp } from '../support/numbers.js';
import type { DoorDescription } from '../world/world.js';
import { zoneContains } from '../world/zones.js';
import type { Arena } from './arena.js';
import { type Body, STEP } from './body.js';
import { roomToYield } from './room-to-yield.js';

/** Centimetres in a step, which is 50 cm/s. Contacts undo an overlap this small at once. */
const LONGEST_MOVE = 0.5;
/** Centimetres that a door's leading edge keeps from a robot. */
const CLEARANCE = 2;
const ROUNDING = 1e-6;

interface Door {
  readonly description: DoorDescription;
  readonly body: Body;
  readonly closed: Pose;
  readonly opened: Pose;
  /** From closed to open, in centimetres. */
  readonly way: number;
  /** How far along its way it is. */
  travel: number;
}

/**
 * A world's sliding doors. Each opens while a robot's axle is in one of its zones. It shoves what can be pushed,
 * but waits for a robot, since a real one cannot be shoved and a controller must not tell the two apart.
 */
export class Doors {
  readonly #doors: Door[];
  readonly #bodies: ReadonlySet<Body>;
  readonly #gap = new Gap();

  /** Their bodies must not be in the arena yet, because it files a fixed one for good. */
  constructor(
    private readonly arena: Arena,
    descriptions: readonly DoorDescription[],
    bodies: ReadonlyMap<number, Body>,
  ) {
    this.#doors = descriptions.flatMap((description) => {
      const body = bodies.get(description.index);
      if (!body) return [];
      body.mobility = 'guided';
      const opened = { ...description.opened, angle: body.angle };
      return { description, body, closed: body.pose, opened, way: distanceBetween(body, opened), travel: 0 };
    });
    this.#bodies = new Set(this.#doors.map(({ body }) => body));
  }

  step(): void {
    for (const door of this.#doors) {
      const { zones, seconds } = door.description;
      const isWanted = zones.some((zone) => this.arena.robots.some((robot) => zoneContains(zone, robot)));
      if (door.travel === (isWanted ? door.way : 0)) continue;
      const direction = isWanted ? 1 : -1;
      const move = Math.min(LONGEST_MOVE, (door.way * STEP) / seconds);
      const next = figureAt(door, door.travel + direction * move);
      const ahead = figureAt(door, door.travel + direction * (move + CLEARANCE));
      if (!this.#hasWayClear(door.body, next, ahead)) continue;
      door.travel = clamp(door.travel + direction * move, 0, door.way);
      this.arena.place(door.body, next);
      this.arena.partBodies();
    }
  }

  /** Shuts each door at once. One with a real robot in its doorway stays, and slides shut when it can. */
  reset(): void {
    for (const door of this.#doors) {
      const closed = figureAt(door, 0);
      const twins = this.arena.robots.filter(({ mobility }) => mobility === 'guided');
      const places = twins.flatMap((twin) => [twin, twin.stoppingPlace ?? twin]);
      if (places.some((place) => this.#cutsInto(door.body, closed, place))) continue;
      door.travel = 0;
      this.arena.place(door.body, closed);
    }
  }

  #hasWayClear(door: Body, next: Figure, ahead: Figure): boolean {
    const { robots, neighbourhood } = this.arena;
    for (const robot of robots) {
      if (this.#cutsInto(door, ahead, robot)) return false;
      if (robot.stoppingPlace && this.#cutsInto(door, ahead, robot.stoppingPlace)) return false;
    }
    // A door slides into walls and past other doors, as it does in Playground.
    const others = neighbourhood.near(door, door.shape.radius + LONGEST_MOVE).toArray();
    return others.every((other) => {
      if (other.mobility === 'fixed' || this.#bodies.has(other) || !this.#cutsInto(door, next, other))
        return true;
      return other.mobility === 'free' && this.#yields(other, next);
    });
  }

  /** A door may slide along, or draw away from, what already touches it. */
  #cutsInto(door: Figure, moved: Figure, obstacle: Figure): boolean {
    const gap = this.#gap;
    if (!measureGap(moved, obstacle, -ROUNDING, gap)) return false;
    const after = gap.size;
    return !measureGap(door, obstacle, 0, gap) || after < gap.size - ROUNDING;
  }

  #yields(body: Body, door: Figure): boolean {
    const gap = this.#gap;
    measureGap(door, body, 0, gap);
    const depth = -gap.size;
    return roomToYield(this.arena, body, { x: gap.normalX, y: gap.normalY }, depth) >= depth - ROUNDING;
  }
}

function figureAt({ body, closed, opened, way }: Door, travel: number): Figure {
  return new Figure(body.shape, interpolate(closed, opened, clamp(travel / way || 0, 0, 1)));
}
