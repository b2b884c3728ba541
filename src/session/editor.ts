import type { Bridge } from '../bridge/bridge.js';
import { Refusal } from '../support/errors.js';
import { editWorld } from '../world/edit.js';
import type { LoadedWorld } from '../world/load.js';

/** The running world as a document, which can be changed without dropping a client. */
export class WorldEditor {
  /** Counts the changes, so that two editors cannot undo each other's work unawares. */
  revision = 0;

  constructor(
    private readonly bridge: Bridge,
    public loaded: LoadedWorld,
  ) {}

  /** Another world, in which every virtual robot and body starts afresh. */
  load(loaded: LoadedWorld): void {
    this.bridge.load(loaded.world);
    this.#keep(loaded);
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

  #keep(loaded: LoadedWorld): void {
    this.loaded = loaded;
    this.revision++;
  }
}
