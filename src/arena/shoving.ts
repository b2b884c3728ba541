import { Gap, measureGap, measureGapToWall } from '../geometry/gap.js';
import type { Point } from '../geometry/pose.js';
import type { Arena } from './arena.js';
import { type Body, FRICTION, STEP } from './body.js';
import { PAIR_ELASTICITY } from './impulse.js';
import { Robot } from './robot.js';

/** Centimetres. A twin moves in small jumps, so what it is pushing is often a little ahead of it. */
const TOUCHING = 0.5;
/** At a smaller cosine than this, a shoved body glances off what it meets. */
const GLANCING = 0.3;
/** At a smaller cosine between their headings than this, a robot pushes a real one from the side. */
const SIDEWAYS = 0.35;
/** In cm/s, the speed that a passive body loses each step, over the share of a bump that it gains. */
const SLIP_PER_MASS_RATIO = (FRICTION * STEP) / (1 + PAIR_ELASTICITY);

interface Encounter {
  /** Undefined for the arena's edge. */
  readonly body: Body | undefined;
  readonly gap: number;
  readonly normal: Point;
}

/** All that is no more than `reach` from a body. */
function surroundings(arena: Arena, body: Body, reach: number): Encounter[] {
  const gap = new Gap();
  const found: Encounter[] = [];
  const note = (other: Body | undefined): void => {
    found.push({ body: other, gap: gap.size, normal: { x: gap.normalX, y: gap.normalY } });
  };
  for (const other of arena.neighbourhood.near(body, body.shape.radius + reach).toArray()) {
    if (measureGap(body, other, reach, gap)) note(other);
  }
  for (const wall of arena.walls) if (measureGapToWall(body, wall, reach, gap)) note(undefined);
  return found;
}

const dot = (a: Point, b: Point): number => a.x * b.x + a.y * b.y;

/** How far, up to `limit`, a free body can be shoved along a unit direction before it is pinned. */
export function roomToYield(
  arena: Arena,
  body: Body,
  direction: Point,
  limit: number,
  visited = new Set<Body>(),
): number {
  visited.add(body);
  let room = limit;
  for (const { body: other, gap, normal } of surroundings(arena, body, limit)) {
    const squareness = dot(direction, normal);
    if (squareness < GLANCING || (other && visited.has(other))) continue;
    const beyond = other?.mobility === 'free' ? roomToYield(arena, other, normal, limit, visited) : 0;
    room = Math.min(room, (Math.max(0, gap) + beyond) / squareness);
  }
  return room;
}

/**
 * The steady speed of robots that strive for `speed` and push passive bodies. They slip back until their
 * bumps make up for friction, so the load stays put beyond 74 x robot mass x speed.
 */
export function speedUnderLoad(speed: number, robotMass: number, loadMass: number): number {
  const total = robotMass + loadMass;
  const slip = Math.min(Math.abs(speed), (SLIP_PER_MASS_RATIO * total) / robotMass);
  return speed - (Math.sign(speed) * slip * loadMass) / total;
}

/**
 * The forward speed that a virtual robot in the twin's place would reach among the free bodies it touches,
 * or is no more than `slack` from touching.
 */
export function speedAmongBodies(arena: Arena, twin: Robot, wanted: number, slack: number): number {
  const heading = { x: twin.cos, y: twin.sin };
  let speed = wanted;
  for (const { body, normal } of surroundings(arena, twin, TOUCHING + slack)) {
    if (body?.mobility !== 'free') continue;
    const squareness = dot(heading, normal);
    const ownSpeed = speed * squareness;
    let robotMass = twin.mass;
    let momentum = twin.mass * ownSpeed;
    let loadMass = 0;
    for (const member of rowBehind(arena, body, normal)) {
      if (member instanceof Robot) {
        const course = { x: member.cos, y: member.sin };
        robotMass += member.mass;
        // A round shell would turn some of such a push along the wheels, which would squeeze the robot out.
        if (Math.abs(dot(course, heading)) < SIDEWAYS) continue;
        momentum += member.mass * member.driveSpeed * dot(course, normal);
      } else {
        loadMass += member.mass;
      }
    }
    // Bodies only push, and of that push only the part along the heading can reach real wheels.
    speed -= squareness * Math.max(0, ownSpeed - speedUnderLoad(momentum / robotMass, robotMass, loadMass));
  }
  return speed;
}

/** A free body, and the free bodies that would be shoved along with it. */
function rowBehind(arena: Arena, first: Body, direction: Point): Set<Body> {
  const row = new Set([first]);
  for (const member of row) {
    for (const { body, normal } of surroundings(arena, member, TOUCHING)) {
      if (body?.mobility === 'free' && dot(direction, normal) >= GLANCING) row.add(body);
    }
  }
  return row;
}
