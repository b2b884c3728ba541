import { isDeepStrictEqual } from 'node:util';
import type { Arena } from '../arena/arena.js';
import type { Body } from '../arena/body.js';
import { Gap, measureGap } from '../geometry/gap.js';
import type { Pose } from '../geometry/pose.js';
import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';

/** Centimetres. A real robot that has driven up to a wall touches it, and that is no reason to refuse a new colour. */
const TOUCHING = -0.5;

interface Piece {
  readonly label: string;
  readonly body: Body;
  /** Where the world file has it. */
  readonly start: Pose;
}

/** An arena's robots and bodies, by what identifies them across an edit. */
function piecesOf({ world, robots, passiveBodies }: Arena): Map<string, Piece> {
  const pieces = new Map<string, Piece>();
  for (const [at, { name, type, pose }] of world.robots.entries()) {
    const body = robots[at];
    if (body) pieces.set(`robot ${type} ${name}`, { label: quote(name), body, start: pose });
  }
  for (const { index, id = index, name, type, pose } of world.bodies) {
    const body = passiveBodies.get(index);
    if (body) pieces.set(`body ${id}`, { label: `The ${type} ${quote(name ?? id)}`, body, start: pose });
  }
  return pieces;
}

/**
 * Puts what an edit has not moved where it has got to in the running arena. Refuses an edit that would make
 * anything appear on a real robot, or leave one outside the arena.
 */
export function carryOver(running: Arena, edited: Arena): void {
  const before = piecesOf(running);
  const newcomers: Piece[] = [];
  for (const [key, piece] of piecesOf(edited)) {
    const old = before.get(key);
    const stays = old && (old.body.mobility === 'guided' || isDeepStrictEqual(old.start, piece.start));
    if (!stays || !isDeepStrictEqual(old.body.shape, piece.body.shape)) newcomers.push(piece);
    if (!stays || piece.body.mobility !== 'free') continue;
    edited.place(piece.body, old.body);
    const { velocityX, velocityY, spin } = old.body;
    Object.assign(piece.body, { velocityX, velocityY, spin });
  }

  const gap = new Gap();
  const { width, height } = edited.world;
  for (const twin of running.robots) {
    if (!twin.stoppingPlace) continue;
    const real = `the real robot ${quote(twin.name)}`;
    if (twin.x > width || twin.y > height)
      throw new Refusal(
        `An arena of ${width} x ${height} cm would leave ${real} outside. Drive it in first.`,
        'conflict',
      );
    const places = [twin, twin.stoppingPlace];
    const intruder = newcomers.find(({ body }) =>
      places.some((place) => measureGap(body, place, TOUCHING, gap)),
    );
    if (intruder)
      throw new Refusal(
        `${intruder.label} would be on top of ${real}. Put it elsewhere, or drive the robot away.`,
        'conflict',
      );
  }
}
