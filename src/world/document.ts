// A running world as a document that is edited, kept and saved. All of this is slow, and is meant for a thread.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { Failure, messageOf, Refusal } from '../support/errors.js';
import { firstFile, oldNameFor, writeAtomically } from '../support/files.js';
import { quote } from '../support/text.js';
import type { LoadedWorld } from './build.js';
import { checkChanges } from './check-changes.js';
import { copyBeside, editWorld, relocate, restoreWorld, saveWorld, worldFileText } from './edit.js';
import { type PlainFiles, WorldFiles } from './files.js';
import { decodeImage } from './image.js';
import { loadWorld } from './load.js';
import type { WrittenElement } from './normalise.js';
import type { World } from './world.js';

/** Lists of elements are JSON, which passes between threads far quicker than objects do. */
export interface WorldDocument {
  readonly files: PlainFiles;
  readonly elements: string;
  /** The same, and `digest`, as the world was opened. */
  readonly opened: { readonly elements: string; readonly digest: string };
  /** The file that was last opened or saved, with its elements and a digest of its bytes. */
  readonly stored: { readonly path: string; readonly elements: string; readonly digest: string };
  /** Unsaved edits that gave way to the file, and can be brought back. */
  readonly setAside?: string | undefined;
  /** Where unsaved edits outlive the process, if anywhere. */
  readonly editsFolder: string | undefined;
  /** Equal for equal worlds. */
  readonly digest: string;
}

export interface Revision {
  readonly document: WorldDocument;
  readonly world: World;
  readonly warnings: readonly string[];
}

const ELEMENTS = z.array(z.record(z.string(), z.unknown()));
const KEPT_EDITS = z.object({
  version: z.literal(1),
  /** The world file, from whose folder the elements' paths start, and its digest when they were made. */
  file: z.string(),
  digest: z.string(),
  unsaved: ELEMENTS.optional(),
  setAside: ELEMENTS.optional(),
});

const digestOf = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');
const parse = (elements: string): WrittenElement[] => JSON.parse(elements) as WrittenElement[];

export const isSaved = ({ elements, stored }: WorldDocument): boolean => elements === stored.elements;

/** The world as its file has it. Edits that an earlier run has kept are set aside. */
export function open(loaded: LoadedWorld, editsFolder?: string): Revision {
  const elements = JSON.stringify(loaded.elements);
  const stored = storedAs(loaded.files.path, elements);
  const warnings = [...loaded.warnings];
  const kept = readKept(keptPathOf({ stored, editsFolder }), warnings);
  const setAside = JSON.stringify(kept?.unsaved ?? kept?.setAside) as string | undefined;
  return {
    ...revise({ opened: { elements, digest: digestOfWorld(loaded) }, stored, setAside, editsFolder }, loaded),
    warnings,
  };
}

/** The same with the last run's unsaved edits, unless the file has changed since, or `check` refuses them. */
export function resume(
  loaded: LoadedWorld,
  editsFolder: string | undefined,
  check: (world: World) => void,
): Revision {
  const opened = open(loaded, editsFolder);
  const { document, warnings } = opened;
  const kept = readKept(keptPathOf(document), []);
  if (!kept?.unsaved) return opened;
  const edits = `The unsaved edits of ${basename(document.stored.path)}`;
  try {
    if (kept.digest !== document.stored.digest) throw new Failure('The file has changed since.');
    const edited = restoreWorld(loaded.files, kept.unsaved);
    check(edited.world);
    const setAside = JSON.stringify(kept.setAside) as string | undefined;
    const { host, port } = loaded.world;
    return {
      ...revise({ ...document, setAside }, { ...edited, world: { ...edited.world, host, port } }),
      warnings: [...warnings, `${edits} are in use again. Save or discard them in the viewer.`],
    };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return {
      ...opened,
      warnings: [...warnings, `${edits} are set aside, for the viewer to bring back. ${error.message}`],
    };
  }
}

/** `elements` are someone's edited copy of the document's. */
export function edit(document: WorldDocument, elements: string): Revision {
  const edited = editWorld({ files: WorldFiles.from(document.files) }, JSON.parse(elements));
  checkChanges(edited, [...parse(document.opened.elements), ...parse(document.elements)]);
  return revise(document, edited);
}

export function reload(document: WorldDocument, pathOrName: string): Revision {
  const opened = open(loadWorld(pathOrName), document.editsFolder);
  const unsaved = isSaved(document) ? document.setAside : document.elements;
  if (unsaved === undefined) return opened;
  const setAside = JSON.stringify(elementsFor(document, unsaved, opened.document.stored.path));
  return { ...opened, document: { ...opened.document, setAside } };
}

export function rebuild(document: WorldDocument, elements = document.elements): Revision {
  return revise(document, restoreWorld(WorldFiles.from(document.files), parse(elements)));
}

export function revert(document: WorldDocument): Revision {
  if (isSaved(document)) throw new Refusal('There are no unsaved changes to discard.', 'conflict');
  return rebuild(document, document.stored.elements);
}

/** What was unsaved meanwhile is set aside in its turn. */
export function restore(document: WorldDocument): Revision {
  if (document.setAside === undefined) throw new Refusal('No edits have been set aside.', 'conflict');
  return rebuild(
    { ...document, setAside: isSaved(document) ? undefined : document.elements },
    document.setAside,
  );
}

/** Writes down what is in no world file. */
export function keep(document: WorldDocument): void {
  const { stored, elements, setAside } = document;
  const path = keptPathOf(document);
  if (path === undefined) return;
  const kept: z.input<typeof KEPT_EDITS> = {
    ...{ version: 1, file: stored.path, digest: stored.digest },
    ...(!isSaved(document) && { unsaved: elementsFor(document, elements, stored.path) }),
    ...(setAside && { setAside: elementsFor(document, setAside, stored.path) }),
  };
  if (!kept.unsaved && !kept.setAside) return rmSync(path, { force: true });
  makeFolderOf(path);
  writeAtomically(path, JSON.stringify(kept));
}

/** `kept` is the path of the copy of the file before, if one was made. */
export function save(
  document: WorldDocument,
  path: string,
  overwrite: boolean,
): { document: WorldDocument; kept: string | undefined } {
  const files = WorldFiles.from(document.files);
  const isHandWritten = existsSync(path) && rewrittenText(path) !== readFileSync(path, 'utf8');
  // Saving loses comments, unknown fields and the layout.
  const kept = overwrite && isHandWritten ? oldNameFor(path) : undefined;
  makeFolderOf(path);
  saveWorld({ elements: parse(document.elements), files }, path, { overwrite, keepOld: kept !== undefined });
  // The edits have a file now, and the one that they were made in opens without them.
  keep({ ...document, elements: document.stored.elements, setAside: undefined });
  const stored = storedAs(path, document.elements);
  return { document: { ...document, files: files.plain, stored, setAside: undefined }, kept };
}

/** Stores an image at this path or beside it, and gives the `ground` by which an edit can then name it. */
export function addGround(
  document: WorldDocument,
  path: string,
  image: Uint8Array,
): { document: WorldDocument; ground: string } {
  const files = WorldFiles.from(document.files);
  const bytes = Buffer.from(image.buffer, image.byteOffset, image.length);
  decodeImage(bytes, basename(path), () => undefined);
  makeFolderOf(path);
  const ground = files.admit(copyBeside(path, bytes).path);
  return { document: { ...document, files: files.plain }, ground };
}

export function fileText({ elements, files }: WorldDocument): string {
  return worldFileText({ elements: parse(elements), files: WorldFiles.from(files) });
}

function revise(
  document: Omit<WorldDocument, 'files' | 'elements' | 'digest'>,
  loaded: LoadedWorld,
): Revision {
  const { world, warnings, files, elements } = loaded;
  const digest = digestOfWorld(loaded);
  return {
    document: { ...document, files: files.plain, elements: JSON.stringify(elements), digest },
    world,
    warnings,
  };
}

function digestOfWorld({ world, files }: LoadedWorld): string {
  return digestOf(JSON.stringify({ ...world, ground: world.ground && files.plain.ground?.digest }));
}

function storedAs(path: string, elements: string): WorldDocument['stored'] {
  return { path: resolve(path), elements, digest: firstFile([path]) ? digestOf(readFileSync(path)) : '' };
}

function elementsFor({ files }: WorldDocument, elements: string, path: string): WrittenElement[] {
  return relocate({ elements: parse(elements), files: WorldFiles.from(files) }, dirname(path));
}

function keptPathOf({
  editsFolder,
  stored,
}: Pick<WorldDocument, 'editsFolder' | 'stored'>): string | undefined {
  return editsFolder && join(editsFolder, `${digestOf(stored.path).slice(0, 16)}.json`);
}

function readKept(path: string | undefined, warnings: string[]): z.output<typeof KEPT_EDITS> | undefined {
  if (path === undefined || !existsSync(path)) return undefined;
  try {
    return KEPT_EDITS.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    const old = oldNameFor(path);
    renameSync(path, old);
    warnings.push(
      `The last run’s unsaved edits are damaged or from a newer robobridge. They are now in ${old}.`,
    );
    return undefined;
  }
}

function makeFolderOf(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw new Failure(`${dirname(path)} cannot be written: ${messageOf(error)}.`);
  }
}

/** Refuses a file that is no world, since a world's folder may hold a configuration or a profile too. */
function rewrittenText(path: string): string {
  try {
    return worldFileText(loadWorld(path));
  } catch {
    const found = `${quote(basename(path))} exists and is no world, so it is never overwritten.`;
    throw new Refusal(`${found} Choose another name.`);
  }
}
