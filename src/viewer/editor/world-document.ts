import { command, request, showFailure } from '../api/requests.js';
import { fromFile, toFile, type WorldElement } from './elements.js';

const MOST_UNDONE = 200;

type Elements = readonly WorldElement[];

/** What GET /api/world/elements gives. */
interface Served {
  readonly revision: number;
  readonly file: string;
  readonly elements: Elements;
}

/** The running world's elements, with this page's edits to undo. The daemon has the truth, and may refuse. */
export class WorldDocument {
  elements: Elements = [];
  /** The name of the world's file. */
  file = '';
  revision = 0;
  #saved: string | undefined;
  #undone: Elements[] = [];
  #done: Elements[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  get canUndo(): boolean {
    return this.#done.length > 0;
  }

  get canRedo(): boolean {
    return this.#undone.length > 0;
  }

  /** As it was when the editor was opened, or last saved. */
  get isUnchanged(): boolean {
    return JSON.stringify(this.elements) === this.#saved;
  }

  /** If someone else has changed the world, there is nothing more to undo, since that would undo their work too. */
  refresh(): Promise<unknown> {
    return this.#inTurn(async () => {
      const before = JSON.stringify(this.elements);
      await this.#fetch();
      const after = JSON.stringify(this.elements);
      if (after !== before) [this.#done, this.#undone] = [[], []];
      this.#saved ??= after;
      return true;
    });
  }

  /** Says whether the arena took the change. */
  edit(change: (elements: Elements) => Elements): Promise<boolean> {
    return this.#inTurn(async () => {
      const before = this.elements;
      const after = change(before);
      if (JSON.stringify(after) === JSON.stringify(before)) return true;
      if (!(await this.#apply(after))) return false;
      this.#done = [...this.#done.slice(1 - MOST_UNDONE), before];
      this.#undone = [];
      return true;
    });
  }

  undo(): Promise<boolean> {
    return this.#inTurn(() => this.#step(this.#done, this.#undone));
  }

  redo(): Promise<boolean> {
    return this.#inTurn(() => this.#step(this.#undone, this.#done));
  }

  /** Throws the daemon's refusal, whose status is 409 if the file exists. */
  async save(name: string, overwrite: boolean): Promise<string> {
    await this.#queue;
    const { path } = await request<{ path?: string }>('POST', 'world/save', { name, overwrite });
    this.#saved = JSON.stringify(this.elements);
    return path ?? name;
  }

  async #step(from: Elements[], to: Elements[]): Promise<boolean> {
    const [before, wanted] = [this.elements, from.at(-1)];
    if (!wanted || !(await this.#apply(wanted))) return false;
    from.pop();
    to.push(before);
    return true;
  }

  async #apply(elements: Elements): Promise<boolean> {
    const isTaken = await command('PUT', 'world/elements', {
      revision: this.revision,
      elements: elements.map(toFile),
    });
    if (isTaken) await this.#fetch();
    return isTaken;
  }

  async #fetch(): Promise<void> {
    const { revision, file, elements } = await request<Served>('GET', 'world/elements');
    this.revision = revision;
    this.file = file;
    this.elements = elements.map(fromFile);
  }

  /** Each edit builds on the one before. */
  #inTurn(work: () => Promise<boolean>): Promise<boolean> {
    const outcome = this.#queue.then(work).catch((error: unknown) => {
      showFailure(error);
      return false;
    });
    this.#queue = outcome;
    return outcome;
  }
}
