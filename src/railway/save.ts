import { z } from 'zod';
import { InputError, Refusal } from '../support/errors.js';
import { JsonDocument } from '../support/json-document.js';
import { typedNumber } from '../support/schema.js';
import { printable, quote } from '../support/text.js';
import { Game } from './game.js';
import { CART_SIDES, type LevelNode } from './level.js';
import { parseLevel } from './parse-level.js';
import type { Track } from './track.js';
import type { Run, Train } from './train.js';

const FORMAT = 'robobridge-railway-save';
const VERSION = 1;

const cartSide = typedNumber(z.number().min(CART_SIDES[0]).max(CART_SIDES[1]));
const run = z.object({
  route: z.array(z.object({ node: z.string(), underground: z.boolean() })),
  distance: typedNumber(z.number()),
  full: z.array(z.boolean()),
  exploded: z.boolean(),
  halted: z.boolean(),
  /** The switches and mouths that it was the last to reach. */
  visited: z.array(z.string()),
});

const SAVE = z.object({
  format: z.literal(FORMAT),
  version: typedNumber(z.literal(VERSION)),
  cart: z.object({ length: cartSide, width: cartSide }),
  clock: typedNumber(z.number().int().min(0)),
  thrown: z.array(z.object({ switch: z.string(), active: z.string() })),
  built: z.array(z.string()).max(2),
  boarded: z.array(z.string()),
  trains: z.array(run.nullable()),
  level: z.string(),
});

/** A game with the XML of its level, which a save holds so that it outlives the level's file. */
export interface SavedGame {
  readonly game: Game;
  readonly levelText: string;
}

/** For a game that is between two steps. */
export function formatSave({ game, levelText }: SavedGame): string {
  const { thrown, built, boarded } = game.track.settings;
  const save: z.output<typeof SAVE> = {
    format: FORMAT,
    version: VERSION,
    cart: game.rules.cart,
    clock: game.clock,
    thrown: [...thrown].map(([node, active]) => ({ switch: node.name, active: active.name })),
    built: built.map(({ name }) => name),
    boarded: [...boarded].map(({ name }) => name),
    trains: game.trains.map((train) => describeRun(train, game.track)),
    level: levelText,
  };
  return `${JSON.stringify(save, null, 2)}\n`;
}

function describeRun(train: Train, track: Track): z.output<typeof run> | null {
  if (!train.run) return null;
  const { route, distance, full, exploded, halted } = train.run;
  const stops = route.stops.map(({ node, underground }) => ({ node: node.name, underground }));
  const visited = track.nodes.filter((node) => track.settings.visitors.get(node) === train.plan);
  return {
    route: stops,
    distance,
    full: [...full],
    exploded,
    halted,
    visited: visited.map(({ name }) => name),
  };
}

/** `file` goes into messages. */
export function parseSave(text: string, file: string): SavedGame {
  const save = readFields(new JsonDocument(file, text));
  const game = new Game(parseLevel(save.level, `${file} (its level)`), {
    cart: save.cart,
    collisionsHalt: false,
  });
  try {
    restore(game, save);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new InputError(printable(`${file}: this save is damaged. ${error.message}`));
  }
  return { game, levelText: save.level };
}

function readFields(document: JsonDocument): z.output<typeof SAVE> {
  // Another kind of file, or a later version, would otherwise get a fault for every field.
  document.read(document.root, SAVE.pick({ format: true, version: true }), 'save', 'ignore');
  document.throwIfFaulty();
  const save = document.read(document.root, SAVE, 'save', 'ignore');
  if (!save) throw document.faultList();
  return save;
}

function restore(game: Game, save: z.output<typeof SAVE>): void {
  const { track, trains } = game;
  const nodeOfType = (name: string, type: LevelNode['type']): LevelNode => {
    if (track.node(name).type !== type) throw new Refusal(`${quote(name)} is not a ${type}.`);
    return track.node(name);
  };
  const thrown = save.thrown.map(({ switch: name, active }) => {
    const node = nodeOfType(name, 'switch');
    if (!node.neighbours.includes(active))
      throw new Refusal(`${quote(name)} has no branch ${quote(active)}.`);
    return [node, track.node(active)] as const;
  });
  track.settings = {
    ...track.settings,
    thrown: new Map(thrown),
    built: [...new Set(save.built)].map((name) => nodeOfType(name, 'specialPlace')),
    boarded: new Set(save.boarded.map((name) => nodeOfType(name, 'loaderStation'))),
  };
  game.clock = save.clock;
  if (save.trains.length !== trains.length) throw new Refusal(`Its level has ${trains.length} trains.`);
  trains.forEach((train, index) => {
    const saved = save.trains[index];
    if (saved) train.run = restoreRun(train, track, saved);
  });
}

function restoreRun(train: Train, track: Track, { visited, ...saved }: z.output<typeof run>): Run {
  const { parts, speed } = train.plan;
  const [first, ...rest] = saved.route.map(({ node, underground }) => ({
    node: track.node(node),
    underground,
  }));
  const route = first && train.routeAlong([first, ...rest]);
  if (!route || saved.distance < -speed || saved.distance > route.last.at + speed) {
    throw new Refusal('A train is not on its route.');
  }
  if (saved.full.length !== parts.length || parts.some(({ type }, at) => saved.full[at] && type !== 'cart')) {
    throw new Refusal("A train's passengers do not fit its parts.");
  }
  for (const name of visited) track.noteVisit(track.node(name), train.plan);
  return { ...saved, route };
}
