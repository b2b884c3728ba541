import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { toRadians } from '../geometry/pose.js';
import type { RailwayDescription } from '../railway/placement.js';
import { messageOf } from '../support/errors.js';
import { firstFile, MEGABYTE, packagePath, readText } from '../support/files.js';
import { JsonDocument } from '../support/json-document.js';
import type { ElementOf } from './elements.js';
import { type Image, readImage } from './image.js';
import { normalise, withForwardSlashes } from './normalise.js';
import { resolveColors } from './palette.js';
import { loadRailway } from './railway.js';
import { type Entry, readElements } from './read-elements.js';
import type { Rgba } from '../support/color.js';
import type { BodyDescription, RobotDescription, World } from './world.js';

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
  const entries = readElements(document);
  const colors = resolveColors(document, entries);
  const colorOf = (entry: Entry): Rgba => {
    const color = colors.get(entry)?.element;
    return color?.type === 'color' ? [color.r, color.g, color.b, color.a] : [0, 0, 0, 255];
  };

  let arena: Omit<World, 'bodies' | 'robots'> | undefined;
  const bodies: BodyDescription[] = [];
  const robots: RobotDescription[] = [];
  const railways: RailwayDescription[] = [];
  for (const entry of entries) {
    const { element, index } = entry;
    if (!element || element.type === 'color') continue;
    if (element.type === 'world') {
      const { width, height, host, port } = element;
      arena ??= {
        width,
        height,
        host,
        port,
        color: colorOf(entry),
        ground: loadGround(document, entry, element),
      };
    } else if (element.type === 'box' || element.type === 'cylinder') {
      bodies.push(describeBody(element, index, colorOf(entry)));
    } else if (element.type === 'railway') {
      const railway = loadRailway(document, entry, element, entries);
      if (railway) railways.push(railway);
    } else {
      const { kind: type, name, x, y, angle } = element;
      robots.push({ type, name, pose: { x, y, angle: toRadians(angle) } });
    }
  }
  document.throwIfFaulty();
  if (!arena) throw document.faultList();
  return {
    world: { ...arena, bodies, robots, ...(railways.length > 0 && { railways }) },
    normalised: normalise(entries, colors),
    warnings: document.warnings,
  };
}

/**
 * People paste Windows paths as they are, and JSON would read `images\floor.png` as holding a form feed.
 * No path has a control character, so in a path only \\, \/, \" and \uXXXX are taken as escapes.
 * The text keeps its length, and so the columns in messages stay true.
 */
function turnLoneBackslashes(text: string): string {
  return text.replace(/"(?:ground|level)"\s{0,99}:\s{0,99}"[^"\r\n]{0,4096}"/g, (field) =>
    field.replace(/\\([\\/"]|u[\da-fA-F]{4})?/g, (escape) => (escape === '\\' ? '/' : escape)),
  );
}

function describeBody(
  element: ElementOf<'box'> | ElementOf<'cylinder'>,
  index: number,
  color: Rgba,
): BodyDescription {
  const { x, y, height } = element;
  const common = { index, height, color, mass: element.mass < 0 ? Infinity : element.mass };
  if (element.type === 'cylinder') {
    return { ...common, type: 'cylinder', radius: element.radius, pose: { x, y, angle: 0 } };
  }
  const { sizex: sizeX, sizey: sizeY } = element;
  const pose = { x: x + sizeX / 2, y: y + sizeY / 2, angle: toRadians(element.angle) };
  return { ...common, type: 'box', sizeX, sizeY, pose };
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
