import { Refused, request, showFailure } from '../api/requests.js';
import { dismissFailure, showMessage } from '../messages.js';
import { capitalised } from '../panels/words.js';
import { fromFile, toFile, type WorldElement } from './elements.js';

const MOST_UNDONE = 200;
const MOST_WARNINGS = 3;

type Elements = readonly WorldElement[];

/** What /api/world/elements gives. */
interface Served {
  readonly revision: number;
  readonly file: string;
  readonly saved: boolean;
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
      const { elements: before, isSaved: wasSaved } = this;
      this.#keep(await request<Served>('GET', 'world/elements'));
      if (JSON.stringify(this.elements) === JSON.stringify(before)) return true;
      // After a restart or a reload, only this page still has what was not saved.
      const isDropped = this.isSaved && !wasSaved;
      [this.#done, this.#undone] = [isDropped ? [before] : [], []];
      if (isDropped) {
        showMessage('The world is as in its file again, without the changes that were not saved.', {
          action: { label: 'Bring them back', run: () => void this.undo() },
        });
      }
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

  async #apply(elements: Elements): Promise<void> {
    const body = { revision: this.revision, elements: elements.map(toFile) };
    const served = await request<Served & { warnings: string[] }>('PUT', 'world/elements', body).catch(
      reword,
    );
    this.#keep(served);
    const news = served.warnings.filter((warning) => !this.#warnings.includes(warning));
    this.#warnings = served.warnings;
    if (news.length > 0) showMessage(news.slice(0, MOST_WARNINGS).join('\n'));
    else dismissFailure();
  }

  #keep({ revision, file, saved, elements }: Served): void {
    this.revision = revision;
    this.file = file;
    this.isSaved = saved;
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

/** An element's place in the file means nothing to someone who has drawn it. */
function reword(error: unknown): never {
  if (!(error instanceof Refused)) throw error;
  const reason = error.message.replace(/^element \d+( \(".*?"\))?: /gm, '');
  throw new Refused(`That change was not made.\n${capitalised(reason)}`, error.status);
}
