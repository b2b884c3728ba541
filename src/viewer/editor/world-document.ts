import { request, showFailure } from '../api/requests.js';
import { dismissFailure, showMessage } from '../messages.js';
import { fromFile, toFile, type WorldElement } from './elements.js';

const MOST_UNDONE = 200;
const MOST_WARNINGS = 3;

type Elements = readonly WorldElement[];

/** What /api/world/elements gives. */
interface Served {
  readonly revision: number;
  readonly elements: Elements;
}

/** The running world's elements, with this page's edits to undo. The daemon has the truth, and may refuse. */
export class WorldDocument {
  elements: Elements = [];
  /** The name of the world's file. */
  file = '';
  revision = 0;
  #saved: string | undefined;
  #warnings: readonly string[] = [];
  #undone: Elements[] = [];
  #done: Elements[] = [];
  #waiting = 0;
  #queue: Promise<unknown> = Promise.resolve();

  /** An edit is on its way. */
  get isBusy(): boolean {
    return this.#waiting > 0;
  }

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
      const served = await request<Served & { file: string }>('GET', 'world/elements');
      this.file = served.file;
      this.#keep(served);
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
      await this.#apply(after);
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
    const { file } = await request<{ file: string }>('POST', 'world/save', { name, overwrite });
    this.#saved = JSON.stringify(this.elements);
    return file;
  }

  async #step(from: Elements[], to: Elements[]): Promise<boolean> {
    const [before, wanted] = [this.elements, from.at(-1)];
    if (!wanted) return false;
    await this.#apply(wanted);
    from.pop();
    to.push(before);
    return true;
  }

  async #apply(elements: Elements): Promise<void> {
    const body = { revision: this.revision, elements: elements.map(toFile) };
    const served = await request<Served & { warnings: string[] }>('PUT', 'world/elements', body);
    this.#keep(served);
    const news = served.warnings.filter((warning) => !this.#warnings.includes(warning));
    this.#warnings = served.warnings;
    if (news.length > 0) showMessage(news.slice(0, MOST_WARNINGS).join('\n'));
    else dismissFailure();
  }

  #keep({ revision, elements }: Served): void {
    this.revision = revision;
    this.elements = elements.map(fromFile);
  }

  /** Each edit builds on the one before. */
  #inTurn(work: () => Promise<boolean>): Promise<boolean> {
    const outcome = this.#queue.then(work).catch((error: unknown) => {
      showFailure(error);
      return false;
    });
    this.#waiting++;
    this.#queue = outcome.then(() => this.#waiting--);
    return outcome;
  }
}
