import type { Point } from '../../geometry/pose.js';
import type { Game } from '../../railway/game.js';
import type { LevelNode } from '../../railway/level.js';
import type { Track } from '../../railway/track.js';
import { round } from '../../support/numbers.js';
import { printable } from '../../support/text.js';

// The original game's output, to the character: people compare transcripts.

const VERDICTS = { playing: [], won: ['MAP_COMPLETED'], lost: ['EXPLODE'] };
const PASSENGERS = { alighted: 'UNLOADED', boarded: 'LOADED' };
/** A switch is shown with its active neighbour, which may be a switch too. */
const MOST_NESTED_SWITCHES = 16;

/** As Java prints a double: 1.0, 0.25, 1.0E-4. */
export function javaDouble(value: number): string {
  const withPoint = (digits: string): string => (digits.includes('.') ? digits : `${digits}.0`);
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-3 && size < 1e7)) return withPoint(String(value));
  const [digits = '', exponent] = value.toExponential().split('e');
  return `${withPoint(digits)}E${Number(exponent)}`;
}

function describePoint(point: Point | undefined): string {
  return point ? `(${javaDouble(round(point.x, 9))},${javaDouble(round(point.y, 9))})` : 'null';
}

function describeNode(track: Track, node: LevelNode | undefined, outer: LevelNode[] = []): string {
  if (!node) return 'null';
  const fields = [`type=${node.type}`, `pos=${describePoint(node)}`];
  if (node.type === 'switch' && !outer.includes(node) && outer.length < MOST_NESTED_SWITCHES) {
    fields.push(`active=[${describeNode(track, track.activeBranch(node), [...outer, node])}]`);
  }
  if (node.color !== null) fields.push(`color=${printable(node.color)}`);
  if (node.type === 'loaderStation') fields.push(`hasPassengers=${track.hasPassengers(node)}`);
  if (node.type === 'specialPlace') fields.push(`isConstructed=${track.isBuilt(node)}`);
  return fields.join(' ');
}

export function listNodes({ track }: Game): string[] {
  return track.nodes.map((node, index) => `Node (${index}) ${describeNode(track, node)}`);
}

export function listTrains({ track, trains }: Game): string[] {
  return trains.flatMap(({ run, plan, parts, full }, index) => {
    const status = `isRunning = ${run !== undefined} startTime = ${plan.startTime} exploded = ${run?.exploded ?? false}`;
    const partLines = full.map((isFull, at) => {
      const next = describeNode(track, parts[at]?.target);
      return `\t [${at}] pos = ${describePoint(parts[at]?.pose)} next = [${next}] empty = ${!isFull}`;
    });
    return [`Train (${index}) ${status} pos = ${describePoint(parts[0]?.pose)}`, ...partLines, ''];
  });
}

/** For a node that has just been activated. */
export function describeActivation(track: Track, node: LevelNode): string {
  const name = printable(node.name);
  if (node.type === 'switch')
    return `activate ${name} activeNode:${describeNode(track, track.activeBranch(node))}`;
  return `${name} ${track.isBuilt(node) ? 'CONSTRUCTED' : 'DESTRUCTED'}`;
}

/** Plays one step, and says what happened in it. */
export function playStep(game: Game): string[] {
  const lines = game.trains.map((): string[] => []);
  game.advance(1, {
    setsOff(index, target) {
      // A fast train takes a step in several moves.
      if (lines[index]?.length === 0)
        lines[index].push(`Train${index} | ${describeNode(game.track, target)}`);
    },
    exchanges: (index, { color, kind }) =>
      lines[index]?.push(`Color: ${printable(color)} ${PASSENGERS[kind]}`),
  });
  return [...lines.flat(), ...VERDICTS[game.outcome]];
}
