import { Refused, request, showFailure } from '../api/requests.js';
import { dismissFailure, showMessage } from '../messages.js';
import { capitalised } from '../panels/words.js';
import { fromFile, inFormWords, toFile, type WorldElement } from './elements.js';

const MOST_UNDONE = 200;
const MOST_WARNINGS = 3;

type Elements = readonly WorldElement[];

/** What /api/world/elements gives. */
interface Served {
  readonly revision: number;
  readonly file: string;
  readonly saved: boolean;
  readonly setAside: boolean;
  readonly elements: Elements;
}

/** The paths of the file, and of the copy of what it has replaced. */
interface Saved {
  readonly file: string;
  readonly kept?: string;
}

/** The running world's elements, with this page's edits to undo. The daemon has the truth, and may refuse. */
export class WorldDocument {
  elements: Elements = [];
  /** The name of the world's file. */
  file = '';
  revision = 0;
  /** Whether that file has these elements. */
  isSaved = true;
  /** Whether the daemon holds unsaved edits that a reload of the file has put aside. */
  hasEditsAside = false;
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

  /** If someone else has changed the world, there is nothing more to undo, since that would undo their work too. */
  refresh(): Promise<unknown> {
    return this.#inTurn(async () => {
      const before = this.elements;
      this.#keep(await request<Served>('GET', 'world/elements'));
      if (!areSame(this.elements, before)) [this.#done, this.#undone] = [[], []];
      return true;
    });
  }

  /** Says whether the arena took the change. */
  edit(change: (elements: Elements) => Elements): Promise<boolean> {
    return this.#undoably(async () => {
      const after = change(this.elements);
      if (!areSame(after, this.elements)) await this.#apply(after);
    });
  }

  /** Back to the world as its file has it. */
  revert(): Promise<boolean> {
    return this.#undoably(() => this.#ask('POST', 'world/revert'));
  }

  /** Brings back the edits that were put aside. */
  restore(): Promise<boolean> {
    return this.#undoably(() => this.#ask('POST', 'world/restore'));
  }

  /** Gives the path by which the world can name the image, unless the daemon has refused it. */
  async uploadGround(image: File): Promise<string | undefined> {
    let ground: string | undefined;
    await this.#inTurn(async () => {
      const path = `world/grounds/${encodeURIComponent(image.name)}`;
      ({ ground } = await request<{ ground: string }>('PUT', path, image));
      return true;
    });
    return ground;
  }

  undo(): Promise<boolean> {
    return this.#inTurn(() => this.#step(this.#done, this.#undone));
  }

  redo(): Promise<boolean> {
    return this.#inTurn(() => this.#step(this.#undone, this.#done));
  }

  /** Throws the daemon's refusal, whose status is 409 if the file exists. */
  async save(name: string, overwrite: boolean): Promise<Saved> {
    await this.#queue;
    const saved = await request<Saved>('POST', 'world/save', { name, overwrite });
    await this.refresh();
    return saved;
  }

  async #step(from: Elements[], to: Elements[]): Promise<boolean> {
    const [before, wanted] = [this.elements, from.at(-1)];
    if (!wanted) return false;
    await this.#apply(wanted);
    from.pop();
    to.push(before);
    return true;
  }

  #undoably(work: () => Promise<void>): Promise<boolean> {
    return this.#inTurn(async () => {
      const before = this.elements;
      await work();
      if (areSame(this.elements, before)) return true;
      this.#done = [...this.#done.slice(1 - MOST_UNDONE), before];
      this.#undone = [];
      return true;
    });
  }

  #apply(elements: Elements): Promise<void> {
    return this.#ask('PUT', 'world/elements', { elements: elements.map(toFile) });
  }

  async #ask(method: 'PUT' | 'POST', path: string, fields = {}): Promise<void> {
    const body = { revision: this.revision, ...fields };
    const served = await request<Served & { warnings: string[] }>(method, path, body).catch(reword);
    this.#keep(served);
    const news = served.warnings.filter((warning) => !this.#warnings.includes(warning));
    this.#warnings = served.warnings;
    if (news.length > 0) showMessage(news.slice(0, MOST_WARNINGS).join('\n'));
    else dismissFailure();
  }

  #keep({ revision, file, saved, setAside, elements }: Served): void {
    this.revision = revision;
    this.file = file;
    this.isSaved = saved;
    this.hasEditsAside = setAside;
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

const areSame = (some: Elements, others: Elements): boolean =>
  JSON.stringify(some) === JSON.stringify(others);

export function notMade(reason: string, status = 400): Refused {
  return new Refused(`That change was not made.\n${reason}`, status);
}

function reword(error: unknown): never {
  throw error instanceof Refused ? notMade(capitalised(inFormWords(error.message)), error.status) : error;
}
