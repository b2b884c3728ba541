import { constants, copyFileSync, existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Bridge } from '../bridge/bridge.js';
import { Refusal } from '../support/errors.js';
import { quote } from '../support/text.js';
import { editWorld, saveWorld, worldFileText } from '../world/edit.js';
import { type LoadedWorld, loadWorld } from '../world/load.js';

/** The running world as a document, which can be changed without dropping a client. */
export class WorldEditor {
  /** Counts the changes, so that two editors cannot undo each other's work unawares. */
  revision = 0;
  #stored: { readonly path: string; readonly elements: string };

  constructor(
    private readonly bridge: Bridge,
    public loaded: LoadedWorld,
  ) {
    this.#stored = storedAs(loaded.files.path, loaded);
  }

  /** Of the file that was last opened or saved. */
  get path(): string {
    return this.#stored.path;
  }

  /** Whether that file has the running world. */
  get isSaved(): boolean {
    return JSON.stringify(this.loaded.elements) === this.#stored.elements;
  }

  /** Another world, in which every virtual robot and body starts afresh. */
  load(loaded: LoadedWorld): void {
    this.bridge.load(loaded.world);
    this.#keep(loaded);
    this.#stored = storedAs(loaded.files.path, loaded);
  }

  /** `elements` are an edited copy of those of this revision. */
  edit(revision: number, elements: unknown): void {
    if (revision !== this.revision) {
      const found = `The world has changed since revision ${revision}, and is now at ${this.revision}.`;
      throw new Refusal(`${found} Fetch it again, and repeat the change.`, 'conflict');
    }
    const edited = editWorld(this.loaded, elements);
    const [running, { host, port }] = [this.loaded.world, edited.world];
    this.bridge.edit(edited.world);
    const movesListener = host !== running.host || port !== running.port;
    const warning = 'The world’s "host" and "port" take effect once it is saved and robobridge is restarted.';
    this.#keep(movesListener ? { ...edited, warnings: [...edited.warnings, warning] } : edited);
  }

  /** Gives the path of the copy that it has kept of the file before, if it has. */
  save(path: string, overwrite: boolean): string | undefined {
    const isHandWritten = existsSync(path) && rewrittenText(path) !== readFileSync(path, 'utf8');
    // Saving loses comments, unknown fields and the layout.
    const kept = overwrite && isHandWritten ? keepCopy(path) : undefined;
    saveWorld(this.loaded, path, { overwrite });
    this.#stored = storedAs(path, this.loaded);
    return kept;
  }

  #keep(loaded: LoadedWorld): void {
    this.loaded = loaded;
    this.revision++;
  }
}

function storedAs(path: string, { elements }: LoadedWorld): { path: string; elements: string } {
  return { path, elements: JSON.stringify(elements) };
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

function keepCopy(path: string): string {
  let copy = `${path}.old`;
  for (let number = 2; existsSync(copy); number++) copy = `${path}.old${number}`;
  copyFileSync(path, copy, constants.COPYFILE_EXCL);
  return copy;
}
