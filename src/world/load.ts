import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf } from '../support/errors.js';
import { firstFile, MEGABYTE, packagePath, readText } from '../support/files.js';
import { JsonDocument } from '../support/json-document.js';
import { quote } from '../support/text.js';
import type { ElementOf } from './elements.js';
import { type Image, readImage } from './image.js';
import { normalise, withForwardSlashes } from './normalise.js';
import { loadRailway } from './railway.js';
import { entriesOf, type Entry } from './read-elements.js';
import { readLines, Zones } from './read-floor.js';
import { readMatch } from './read-match.js';
import { Pieces } from './read-pieces.js';
import { Reading } from './reading.js';
import { arrange, findShortfall } from './scatter.js';
import type { World } from './world.js';

const LARGEST_FILE = 16 * MEGABYTE;

export interface LoadedWorld {
  readonly world: World;
  /** The same world as the elements of a clean file. */
  readonly normalised: object[];
  readonly warnings: string[];
}

/** Loads the file at this path, or else the shipped world of this name. */
export function loadWorld(pathOrName: string): LoadedWorld {
  const shipped = [pathOrName, `${pathOrName}.json`].map((name) => join(packagePath('worlds'), name));
  const path = firstFile([pathOrName, ...shipped]) ?? pathOrName;
  return parseWorld(readText(path, LARGEST_FILE), path);
}

/** `path` goes into messages, and its folder is where the files that the world names are looked for. */
export function parseWorld(text: string, path: string): LoadedWorld {
  const document = new JsonDocument(path, turnLoneBackslashes(text));
  const reading = new Reading(document);
  const world = describeWorld(reading);
  const normalised = [...normalise(reading.entries, reading.colors).values()];
  return { world, normalised, warnings: document.warnings };
}

function describeWorld(reading: Reading): World {
  const { document, entries } = reading;
  const [arena] = entriesOf(entries, 'world');
  const ground = arena && loadGround(document, arena, arena.element);
  const zones = new Zones(reading);
  const { bodies, robots, scatters, doors } = new Pieces(reading, zones);
  const match = readMatch(reading, zones, robots);
  const railways = entriesOf(entries, 'railway').flatMap(
    (entry) => loadRailway(document, entry, entry.element, entries) ?? [],
  );
  const lists = { railways, zones: zones.all, lines: readLines(reading), scatters, doors };
  document.throwIfFaulty();
  if (!arena) throw document.faultList();

  const { width, height, host, port } = arena.element;
  const world: World = {
    ...{ width, height, host, port, color: reading.colorOf(arena), ground, bodies, robots },
    ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)),
    ...(match && { match }),
  };
  checkScattersFit(reading, world);
  return arrange(world, 0);
}

function checkScattersFit({ document, entries }: Reading, world: World): void {
  const shortfall = findShortfall(world);
  if (!shortfall) return;
  const { index, zone, bodies, robots } = shortfall.scatter;
  const place = zone ? `the zone ${quote(zone.name)}` : 'the arena';
  const found = `only ${shortfall.placed} of ${bodies.length + robots.length} found room in ${place}`;
  const field = document.locate(entries[index]?.node ?? document.root, ['count']);
  document.fault(field, `scatter: ${found}. Lower "count", or give them more room.`);
  document.throwIfFaulty();
}

/**
 * People paste Windows paths as they are, and JSON would read `images\floor.png` as holding a form feed.
 * No path has a control character, so in a path only \\, \/, \" and \uXXXX are taken as escapes.
 * The text keeps its length, and so the columns in messages stay true.
 */
function turnLoneBackslashes(text: string): string {
  return text.replace(/"(?:ground|level|program)"\s{0,99}:\s{0,99}"[^"\r\n]{0,4096}"/g, (field) =>
    field.replace(/\\([\\/"]|u[\da-fA-F]{4})?/g, (escape) => (escape === '\\' ? '/' : escape)),
  );
}

function loadGround(document: JsonDocument, entry: Entry, { ground }: ElementOf<'world'>): Image | undefined {
  if (ground.trim() === '') return undefined;
  const path = resolve(dirname(document.path), withForwardSlashes(ground));
  const node = document.locate(entry.node, ['ground']);
  if (!existsSync(path)) {
    document.warn(node, `world: the ground image ${path} does not exist, so the floor is plain.`);
    return undefined;
  }
  try {
    return readImage(path, (remark) => document.warn(node, `world: the ground image ${path} ${remark}`));
  } catch (error) {
    document.fault(node, `world: ground image ${messageOf(error)}`);
    return undefined;
  }
}
