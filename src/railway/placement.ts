import { type Point, type Pose, toDegrees } from '../geometry/pose.js';
import { round } from '../support/numbers.js';
import { Game } from './game.js';
import { isMouth, type Level } from './level.js';
import type { Paint, RailwayLayout, RailwayState, TrainState } from './snapshot.js';
import type { Train } from './train.js';

/** Where a level lies in a world. */
export interface Placement {
  /** Of the level's point (0, 0). */
  readonly origin: Point;
  /** Centimetres per level unit. */
  readonly scale: number;
}

/** A railway in a world, as plain JSON. */
export interface RailwayDescription extends Placement {
  readonly layout: RailwayLayout;
  readonly level: Level;
  /** Seconds per step. */
  readonly period: number;
  /** Whether it starts again once the game is decided. */
  readonly restart: boolean;
  /** Of each part of each train. */
  readonly paints: readonly (readonly Paint[])[];
}

const UNPAINTED: Paint = [0, 0, 0, 255];

export function inWorld({ origin, scale }: Placement, pose: Pose): Pose {
  return { x: origin.x + pose.x * scale, y: origin.y + pose.y * scale, angle: pose.angle };
}

export function positionInWorld(placement: Placement, { x, y }: Point): [number, number] {
  const pose = inWorld(placement, { x, y, angle: 0 });
  return [round(pose.x, 6), round(pose.y, 6)];
}

export function paintOf({ paints }: RailwayDescription, train: number, part: number): Paint {
  return paints[train]?.[part] ?? UNPAINTED;
}

/** Solid carts cannot roll on through each other, so in a world a collision halts them. */
export function startGame({ level, layout, scale }: RailwayDescription): Game {
  const cart = { length: layout.cart.length / scale, width: layout.cart.width / scale };
  return new Game(level, { cart, collisionsHalt: true });
}

/** The pairs of nodes that track joins, by their positions in the level. */
export function segmentsOf({ nodes }: Level): [number, number][] {
  const positions = new Map(nodes.map(({ name }, position) => [name, position]));
  const segments = new Map<string, [number, number]>();
  nodes.forEach(({ neighbours }, from) => {
    for (const name of neighbours) {
      const to = positions.get(name) ?? from;
      const segment: [number, number] = from < to ? [from, to] : [to, from];
      segments.set(segment.join(), segment);
    }
  });
  return [...segments.values()];
}

export function stateOf(railway: RailwayDescription, game: Game, waiting: boolean): RailwayState {
  const { track } = game;
  const isLocked = game.findLocks();
  const [entrance, exit] = track.settings.built;
  return {
    index: railway.layout.index,
    outcome: game.outcome,
    waiting,
    switches: track.nodes.flatMap((node) => {
      const active = node.type === 'switch' && track.activeBranch(node);
      return active ? { name: node.name, active: active.name, locked: isLocked(node) } : [];
    }),
    mouths: track.nodes
      .filter(isMouth)
      .map((node) => ({ name: node.name, built: track.isBuilt(node), locked: isLocked(node) })),
    tunnel: entrance && exit ? [entrance.name, exit.name] : null,
    waitingPassengers: track.nodes.filter((node) => track.hasPassengers(node)).map(({ name }) => name),
    trains: game.trains.map((train, index) => trainState(railway, train, index)),
  };
}

function trainState(railway: RailwayDescription, train: Train, trainIndex: number): TrainState {
  return {
    exploded: train.run?.exploded ?? false,
    parts: train.parts.map(({ type, color, pose, full, underground }, index) => ({
      type,
      color,
      paint: paintOf(railway, trainIndex, index),
      pos: positionInWorld(railway, pose),
      angle: toDegrees(pose.angle),
      passengers: full,
      underground,
    })),
  };
}
