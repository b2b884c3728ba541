import { dequal } from 'dequal';
import { LONGEST_PROGRAM_FILE } from '../../aseba/compiler/error.js';
import type { PackedTask } from '../../servers/web/packed-task.js';
import { HAND_IN_ENDING, handInText, isHandIn, parseHandIn } from '../../session/task/hand-in.js';
import { messageOf } from '../../support/errors.js';
import { decodeText } from '../../support/text.js';
import { inLanguage } from '../../world/world.js';
import type { Tone } from '../messages.js';
import { type Draft, draftsIn } from '../program/draft.js';
import { locale } from '../texts/texts.js';
import type { Room } from './room.js';
import { isSameProgram, Runner } from './runner.js';
import { faultText, t } from './words.js';
import { kept, programOf, Workbook } from './workbook.js';

/** A hand-in's JSON takes up to this many bytes for one of its program. */
const LONGEST_FILE = 6 * LONGEST_PROGRAM_FILE;

/** All that the page shows and changes. */
export class Practice {
  readonly runner: Runner;
  tasks: readonly PackedTask[];
  /** Undefined while the room is asked for its programs. */
  workbook: Workbook | undefined;
  notice: { readonly text: string; readonly tone: Tone } | undefined;
  /** A program that would replace other work, until the pupil has agreed. */
  offered: Draft | undefined;
  isReadyOffline = false;
  readonly #workbooks = new Map<PackedTask, Workbook>();
  #wanted: PackedTask | undefined;
  #handedOut: readonly PackedTask[] = [];

  constructor(
    course: readonly PackedTask[],
    readonly room: Room | undefined,
    readonly onChange: () => void,
  ) {
    this.tasks = course;
    this.runner = new Runner({
      onChange,
      onFailure: (error) => this.fail(error),
      onMarked: (task, program, results) => {
        if (results.every(({ status }) => status === 'passed')) kept(room, task.id, 'passed').json = true;
        room?.report(task, program, results);
        onChange();
      },
    });
    const last = kept(room, 'task').value;
    void this.open(course.find(({ id }) => id === last) ?? course[0]);
    room?.watchTasks((handedOut) => {
      const own = handedOut.map((task) => this.tasks.find((each) => dequal(each, task)) ?? task);
      this.tasks = [...own, ...course.filter(({ id }) => !own.some((task) => task.id === id))];
      const news = own.find((task) => !this.#handedOut.includes(task));
      this.#handedOut = own;
      void this.open(news ?? this.tasks.find((task) => task === this.#wanted) ?? this.tasks[0]);
    });
  }

  /** Whether a change would be lost with the page. */
  get holdsUnkeptWork(): boolean {
    return [...this.#workbooks.values()].some(({ isKept }) => !isKept);
  }

  hasPassed({ id }: PackedTask): boolean {
    return kept(this.room, id, 'passed').json === true;
  }

  tell(text: string | undefined, tone: Tone = 'warn'): void {
    this.notice = text === undefined ? undefined : { text, tone };
    this.onChange();
  }

  fail(error: unknown): void {
    this.tell(t('failure', { reason: messageOf(error) }));
  }

  async open(task: PackedTask | undefined): Promise<void> {
    if (!task || task === this.#wanted) return this.onChange();
    this.#wanted = task;
    this.workbook = this.offered = this.notice = undefined;
    kept(this.room, 'task').value = task.id;
    this.runner.open(task);
    try {
      const workbook = this.#workbooks.get(task) ?? new Workbook(task, this.room, this.onChange);
      this.#workbooks.set(task, workbook);
      await workbook.fetch().catch(() => this.tell(t('notFetched')));
      if (task === this.#wanted) this.workbook = workbook;
      this.onChange();
    } catch (error) {
      this.fail(error);
    }
  }

  /** Asks first, if it would replace what the pupil has written. */
  offer(draft: Draft): void {
    const { workbook } = this;
    if (!workbook) return;
    const present = programOf(workbook.draftIn(draft.language));
    const losesNothing = [draft, workbook.starterIn(draft.language)].some((each) =>
      isSameProgram(present, programOf(each)),
    );
    this.offered = draft;
    if (losesNothing) this.answer(true);
    this.onChange();
  }

  answer(replaces: boolean): void {
    if (replaces && this.offered) this.workbook?.change(this.offered);
    this.offered = undefined;
    this.tell(replaces ? this.notice?.text : undefined, this.notice?.tone);
  }

  /** A hand-in, which also opens its task, or a plain program. */
  async openFile(file: File): Promise<void> {
    const { name } = file;
    try {
      if (file.size > LONGEST_FILE) return this.tell(t('tooLarge', { name }));
      const text = decodeText(new Uint8Array(await file.arrayBuffer()), name);
      const handIn = isHandIn(name) ? parseHandIn(text, name) : undefined;
      if (!handIn && !/\.(py|blocks|aesl)$/i.test(name)) return this.tell(t('unknownFile', { name }));
      const program = handIn?.program ?? { file: name, text };
      const [found] = draftsIn(program.text, program.file);
      if (!found) return this.tell(t('unknownFile', { name }));
      const alike = [this.#wanted ?? [], this.tasks]
        .flat()
        .filter(({ task }) => dequal(task.title, handIn?.task.title));
      const task = alike.find((each) => dequal(each.task.text, handIn?.task.text)) ?? alike[0];
      await this.open(task);
      if (handIn?.pupil && !this.room) this.pupil ||= handIn.pupil;
      this.tell(
        handIn && !task ? t('otherTask', { title: inLanguage(handIn.task.title, locale) }) : undefined,
      );
      this.offer(found.draft);
    } catch (error) {
      this.tell(t('unreadable', { reason: `${faultText(messageOf(error))}.` }));
    }
  }

  /** The name in her hand-ins. */
  get pupil(): string {
    return this.room?.pupil ?? kept(undefined, 'pupil').value ?? '';
  }

  set pupil(name: string) {
    kept(undefined, 'pupil').value = name;
  }

  saveFile({ task: { id, task }, draft }: Workbook): void {
    const pupil = this.pupil.trim();
    const download = `${pupil && `${pupil} - `}${id}${HAND_IN_ENDING}`;
    const text = handInText({ pupil: pupil || undefined, task, program: programOf(draft) });
    const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
    Object.assign(document.createElement('a'), { href, download }).click();
    URL.revokeObjectURL(href);
    this.tell(t('saved', { name: download }), 'good');
  }
}
