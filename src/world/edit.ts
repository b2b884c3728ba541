import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, extname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { Failure, InputError, messageOf, Refusal } from '../support/errors.js';
import { firstFile, packagePath, writeAtomically } from '../support/files.js';
import { printable, quote } from '../support/text.js';
import { buildFromElements, type LoadedWorld } from './build.js';
import { formatElements, type WrittenElement } from './normalise.js';

const PATH_FIELDS = ['ground', 'level', 'program'];

const isElement = (value: unknown): value is WrittenElement => typeof value === 'object' && value !== null;

/**
 * The world that an edited copy of `loaded.elements` describes. It may name only the files that the world
 * named when it was opened, since whoever edits it must not have the daemon read or run others.
 */
export function editWorld({ files }: LoadedWorld, elements: unknown): LoadedWorld {
  if (!Array.isArray(elements)) throw new Refusal('A world is a list of elements. Put them between [ and ].');
  const placeOf = (index: number): string => describeElement(elements[index], index);
  for (const [index, element] of (elements as unknown[]).entries()) {
    if (!isElement(element)) continue;
    mapPaths(element, (path, field) => {
      if (files.wasNamed(path)) return path;
      const found = `"${field}" is ${quote(path)}, a file that the world did not name when it was opened`;
      throw new Refusal(
        printable(`${placeOf(index)}: ${found}. Add it to the world's file instead.`),
        'forbidden',
      );
    });
  }
  try {
    return buildFromElements(elements, files, placeOf);
  } catch (error) {
    if (error instanceof RangeError) throw new Refusal('The elements are nested far too deeply.');
    throw error instanceof InputError ? new Refusal(error.message) : error;
  }
}

function describeElement(element: unknown, index: number): string {
  if (element === undefined) return 'the world';
  const label = isElement(element) ? element.name || element.id : undefined;
  return `element ${index}${label ? ` (${quote(label)})` : ''}`;
}

/** The element with each of its paths replaced, and that of the element which it scatters. */
function mapPaths(element: WrittenElement, replace: (path: string, field: string) => string): WrittenElement {
  const replaced = (fields: WrittenElement): Record<string, unknown> => {
    const copy = { ...fields };
    for (const field of PATH_FIELDS) {
      const path = fields[field];
      if (typeof path === 'string' && path.trim() !== '') copy[field] = replace(path, field);
    }
    return copy;
  };
  return { ...replaced(element), ...(isElement(element.element) && { element: replaced(element.element) }) };
}

/** The text of a world file for this folder, or else for the world's own. A zipped ground is not in it. */
export function worldFileText(loaded: LoadedWorld, folder = dirname(loaded.files.path)): string {
  return textFor(loaded, folder, (path) => path);
}

function textFor(
  { elements, files }: LoadedWorld,
  folder: string,
  placeCopy: (path: string, field: string, bytes: Buffer) => string,
): string {
  const fromFolder = (path: string, field: string): string => {
    const zipped = files.zippedBytes(path);
    if (zipped) return placeCopy(path, field, zipped);
    if (isAbsolute(path)) return path;
    const found = files.locate(path);
    // A path into our installation would break when that, or the world, is moved.
    const isShipped = resolve(dirname(files.path)) === packagePath('worlds') && existsSync(found);
    if (isShipped) return placeCopy(path, field, readFileSync(found));
    return relative(folder, found).replaceAll(sep, '/');
  };
  return formatElements(elements.map((element) => mapPaths(element, fromFolder)));
}

/**
 * Writes a world file that opens as the same world, and gives the paths of all that it wrote. The files of a
 * zipped scene or a shipped world are copied beside it, and never in another file's place.
 */
export function saveWorld(loaded: LoadedWorld, path: string, { overwrite = false } = {}): string[] {
  if (/\.playground$/i.test(path)) {
    throw new Refusal(`${path}: a world is saved as JSON, not as a scene. End its name with .json.`);
  }
  if (!overwrite && existsSync(path)) throw new Refusal(`${path} exists already.`, 'conflict');
  const copies: string[] = [];
  const text = textFor(loaded, dirname(path), (written, field, bytes) => {
    const extension = /^\.\w{1,5}$/.test(extname(written)) ? extname(written) : '';
    for (let count = 1; ; count++) {
      const name = `${parse(path).name}-${field}${count > 1 ? `-${count}` : ''}${extension}`;
      const copy = join(dirname(path), name);
      if (firstFile([copy]) && readFileSync(copy).equals(bytes)) return name;
      if (existsSync(copy)) continue;
      writeCopy(copy, bytes);
      copies.push(copy);
      return name;
    }
  });
  try {
    writeAtomically(path, text);
  } catch (error) {
    for (const copy of copies) rmSync(copy);
    throw error;
  }
  return [path, ...copies];
}

function writeCopy(path: string, bytes: Buffer): void {
  try {
    writeFileSync(path, bytes, { flag: 'wx', flush: true });
  } catch (error) {
    const reason = existsSync(dirname(path)) ? messageOf(error) : 'its folder does not exist. Check the path';
    throw new Failure(`${path}: cannot be written: ${reason}.`);
  }
}
