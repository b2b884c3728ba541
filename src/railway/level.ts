import type { Point } from '../geometry/pose.js';
import type { NodeType, PartType } from './snapshot.js';

export interface LevelNode extends Readonly<Point> {
  readonly name: string;
  readonly type: NodeType;
  /** Null unless it is one of the two kinds of station. */
  readonly color: string | null;
  /** Names. Their order decides where trains go. */
  readonly neighbours: readonly string[];
}

export interface LevelPart {
  readonly type: PartType;
  /** Null unless it is a cart. */
  readonly color: string | null;
}

export interface LevelTrain {
  readonly startNode: string;
  /** In steps. */
  readonly startTime: number;
  /** Level units a step. */
  readonly speed: number;
  /** The engine first. */
  readonly parts: readonly LevelPart[];
}

/** A validated level, as plain JSON in its own units. */
export interface Level {
  readonly nodes: readonly LevelNode[];
  readonly trains: readonly LevelTrain[];
}

/** The box of every part of every train, in level units. */
export interface CartSize {
  readonly length: number;
  readonly width: number;
}

export const CART_SIDES = [0.01, 10_000] as [smallest: number, largest: number];
export const UNIT_CART: CartSize = { length: 1, width: 0.5 };

export function topSpeed({ trains }: Level): number {
  return Math.max(0, ...trains.map(({ speed }) => speed));
}

export const isMouth = ({ type }: LevelNode): boolean => type === 'specialPlace';

export const canBeActivated = (node: LevelNode): boolean => node.type === 'switch' || isMouth(node);
