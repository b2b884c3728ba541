import * as z from 'zod/mini';
import type { PackedTask } from '../../servers/web/packed-task.js';
import type { ProgramText } from '../../world/world.js';
import { Preference } from '../preferences.js';
import { type Draft, draftsIn, newDraft, textOf } from '../program/draft.js';
import { LANGUAGE_NAMES, type LanguageName, LANGUAGES } from '../program/languages.js';
import type { Room } from './room.js';

const SAVE_MILLISECONDS = 1000;
const RETRY_MILLISECONDS = 5000;

const STORED = z.object({
  source: z.string(),
  events: z.array(z.object({ name: z.string(), size: z.number() })),
  constants: z.array(z.tuple([z.string(), z.number()])),
  /** The room lacks this change, so its own copy must not replace it. */
  isUnsent: z.boolean(),
});

/** A tab keeps each for as long as it is open, even if the browser's storage does not. */
const preferences = new Map<string, Preference>();

/** An entry in the browser's storage, such as robobridge.practice.v1.["Ada","2-park","python"]. */
export function kept(room: Room | undefined, ...path: string[]): Preference {
  const name = `practice.v1.${JSON.stringify([room?.pupil ?? '', ...path])}`;
  const known = preferences.get(name);
  // Otherwise it is read afresh, since another tab may have changed it.
  const preference = known && !known.isKept ? known : new Preference(name);
  preferences.set(name, preference);
  return preference;
}

/** Plain Aseba stays plain, so that the columns in its messages are true. */
export function programOf(draft: Draft): ProgramText {
  const { language, source, events, constants } = draft;
  const text = events.length + constants.length > 0 ? textOf(draft) : source;
  return { file: `program${LANGUAGES[language].ending}`, text };
}

const draftOf = ({ text, file }: ProgramText): Draft | undefined => draftsIn(text, file)[0]?.draft;

/** A pupil's programs for one task. Each language has its own, so that a change of language loses nothing. */
export class Workbook {
  language: LanguageName;
  /** Whether the latest change is in the browser's storage, and whether the room has taken it. */
  isKept = true;
  isSent = true;
  readonly #starter: Draft | undefined;
  readonly #drafts = new Map<LanguageName, Draft>();
  readonly #unsent = new Map<LanguageName, number>();

  constructor(
    readonly task: PackedTask,
    private readonly room: Room | undefined,
    private readonly onChange: () => void,
  ) {
    const { starter } = task.task;
    this.#starter = starter && draftOf(starter);
    const last = kept(room, task.id, 'language').value ?? kept(room, 'language').value;
    this.language = LANGUAGE_NAMES.find((name) => name === last) ?? this.#starter?.language ?? 'blocks';
    for (const language of LANGUAGE_NAMES) {
      const stored = STORED.safeParse(kept(room, task.id, language).json).data;
      if (!stored) continue;
      const { isUnsent, ...content } = stored;
      this.#drafts.set(language, { ...newDraft(language), ...content });
      if (isUnsent) this.#sendLater(language, 0);
    }
  }

  get draft(): Draft {
    return this.draftIn(this.language);
  }

  draftIn(language: LanguageName): Draft {
    const draft = this.#drafts.get(language) ?? this.starterIn(language);
    this.#drafts.set(language, draft);
    return draft;
  }

  starterIn(language: LanguageName): Draft {
    return this.#starter?.language === language
      ? this.#starter
      : newDraft(language, LANGUAGES[language].first);
  }

  /** Takes the programs that the room has kept, perhaps from another computer. */
  async fetch(): Promise<void> {
    for (const draft of ((await this.room?.load(this.task)) ?? []).map(draftOf)) {
      if (!draft || this.#unsent.has(draft.language)) continue;
      this.#store(draft, false);
      if (this.#unsent.size === 0) this.language = draft.language;
    }
  }

  choose(language: LanguageName): void {
    this.language =
      kept(this.room, 'language').value =
      kept(this.room, this.task.id, 'language').value =
        language;
    this.onChange();
  }

  change(draft: Draft): void {
    this.#store(draft, true);
    this.#sendLater(draft.language, SAVE_MILLISECONDS);
    this.choose(draft.language);
  }

  #store(draft: Draft, isUnsent: boolean): void {
    const { language, source, events, constants } = draft;
    const entry = kept(this.room, this.task.id, language);
    this.#drafts.set(language, draft);
    entry.json = { source, events, constants, isUnsent };
    this.isKept = entry.isKept;
  }

  #sendLater(language: LanguageName, milliseconds: number): void {
    const { room } = this;
    if (!room) return;
    const send = async (): Promise<void> => {
      const draft = this.draftIn(language);
      this.isSent = await room.save(this.task, programOf(draft)).then(
        () => true,
        () => false,
      );
      if (draft !== this.draftIn(language)) return;
      if (this.isSent) this.#store(draft, !this.#unsent.delete(language));
      else this.#sendLater(language, RETRY_MILLISECONDS);
      this.onChange();
    };
    clearTimeout(this.#unsent.get(language));
    this.#unsent.set(
      language,
      window.setTimeout(() => void send(), milliseconds),
    );
  }
}
