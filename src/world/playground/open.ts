import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { InputError } from '../../support/errors.js';
import { MEGABYTE } from '../../support/files.js';
import { printable, quote } from '../../support/text.js';
import { buildFromElements, type LoadedWorld } from '../build.js';
import { WorldFiles, type ZippedGround } from '../files.js';
import { LARGEST_IMAGE_FILE } from '../image.js';
import { withForwardSlashes } from '../normalise.js';
import { Scene, textOf } from './scene.js';
import { Translation } from './translate.js';
import { Zip } from './zip.js';

const LARGEST_XML = 2 * MEGABYTE;
const MOST_LOSSES_SHOWN = 10;

const isZip = (bytes: Buffer): boolean => bytes.toString('latin1', 0, 2) === 'PK';

/** By its content, whatever its extension. */
export function isScene(bytes: Buffer): boolean {
  return isZip(bytes) || /^\s*</.test(bytes.toString('utf8', 0, 1024));
}

/** Opens a scene of Aseba Playground, plain or zipped. Nothing is run, and nothing is unpacked onto the disk. */
export function openScene(bytes: Buffer, path: string): LoadedWorld {
  const zip = isZip(bytes) ? new Zip(bytes, path) : undefined;
  const inZip = zip ? findScene(zip, path) : '';
  const scene = zip ? unzipScene(zip, inZip, path) : readScene(bytes, path);
  const [world] = scene.all('world');
  if (!world)
    throw scene.fault(scene.root, 'there is no <world> in it. Add one, such as <world w="100" h="100"/>.');

  const groundName = withForwardSlashes(textOf(world, 'groundTexture'));
  const files = new WorldFiles(path, zip && unzipGround(zip, posix.dirname(inZip), groundName));
  const warnings: string[] = [];
  const warn = (remark: string): void => void warnings.push(printable(`${path}: ${remark}`));
  const ground = groundName && hasUsableGround(files, groundName, warn) ? groundName : '';

  const { elements, sources, losses } = new Translation(scene, world, ground);
  const loaded = buildFromElements(elements, files, (at) => scene.placeOf((sources[at] ?? scene.root).start));
  if (losses.size > 0) {
    const shown = [...losses].slice(0, MOST_LOSSES_SHOWN).join('; ');
    warn(`not carried over: ${shown}${losses.size > MOST_LOSSES_SHOWN ? '; and more' : ''}.`);
  }
  return { ...loaded, warnings: [...warnings, ...loaded.warnings] };
}

function unzipScene(zip: Zip, name: string, path: string): Scene {
  const bytes = zip.read(name, LARGEST_XML);
  if (!isZip(bytes)) return readScene(bytes, `${path}/${name}`);
  throw new InputError(
    printable(`${path}: this zip holds the zipped scene ${quote(name)}. Unpack it, and open that.`),
  );
}

function readScene(bytes: Buffer, path: string): Scene {
  const refusal = (reason: string): InputError => new InputError(printable(`${path}: ${reason}`));
  if (bytes.length > LARGEST_XML) {
    throw refusal(`it has ${bytes.length} bytes, and the limit for a scene is ${LARGEST_XML / MEGABYTE} MB.`);
  }
  if (!isUtf8(bytes)) throw refusal('this is not UTF-8 text. Save it again with the encoding UTF-8.');
  return new Scene(new TextDecoder().decode(bytes), path);
}

/** Zipping a scene's folder puts it one level down, and people do not always call it world.xml. */
function findScene(zip: Zip, path: string): string {
  // macOS adds a "._" file beside each.
  const names = zip.names.filter((name) => !posix.basename(name).startsWith('._'));
  for (const pattern of [/^world\.xml$/i, /\/world\.xml$/i, /\.playground$/i]) {
    const [name, another] = names.filter((candidate) => pattern.test(candidate));
    if (another) throw new InputError(`${path}: this zip holds several scenes. Unpack it, and open one.`);
    if (name) return name;
  }
  throw new InputError(`${path}: this zip holds no world.xml, so it is not a Playground scene.`);
}

/** Letter case does not count where most scenes are made. */
const foldCase = (name: string): string => name.toLowerCase();
/** Each zip tool writes what is outside ASCII in a way of its own, and few say which. */
const keepAscii = (name: string): string => foldCase(name.replace(/\P{ASCII}+/gu, '?'));

/** The file of that very name, or else the only one whose name is like it. */
function unzipGround(zip: Zip, folder: string, name: string): ZippedGround | undefined {
  if (name === '') return undefined;
  for (const fold of [String, foldCase, keepAscii]) {
    const wanted = ['NFC', 'NFD'].map((form) => fold(posix.join(folder, name.normalize(form))));
    const [found, another] = zip.names.filter((candidate) => wanted.includes(fold(candidate)));
    if (found && !another) return { name, bytes: zip.read(found, LARGEST_IMAGE_FILE) };
  }
  return undefined;
}

/** Playground opens a scene whose image it cannot use, with a plain floor. */
function hasUsableGround(files: WorldFiles, name: string, warn: (remark: string) => void): boolean {
  try {
    return files.readGround(name, warn) !== undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    warn(`the floor is plain, because the ground image ${error.message}`);
    return false;
  }
}
