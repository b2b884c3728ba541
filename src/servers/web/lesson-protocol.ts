// What the routes under /api/lesson give.
import type { Marks } from '../../session/task/marks.js';
import type { QueueState } from '../../session/task/table-queue.js';
import type { Localised, ProgramText } from '../../world/world.js';

export interface TableResult {
  readonly passed: boolean;
  readonly points: number;
  /** False if the task's robot was virtual. */
  readonly real: boolean;
}

export interface LessonView {
  /** It changes whenever the tasks that are handed out do. */
  readonly revision: string;
  /** The id of the task that is on the table, if pupils have it. */
  readonly table: string | null;
  readonly queue: QueueState;
  /** The sender's latest at that task. */
  readonly result: TableResult | null;
}

/** One pupil's work on one task. */
export interface Work {
  readonly pupil: string;
  readonly task: { readonly id: string; readonly title: Localised; readonly text: Localised };
  /** One for each language, the latest last. */
  readonly programs: readonly ProgramText[];
  /** The program that has done best, and the edition of the task by which the daemon has marked it. */
  readonly best?:
    { readonly program: ProgramText; readonly marks: Marks; readonly edition: string } | undefined;
  /** Whether the latest program has been marked. */
  readonly isMarked: boolean;
  readonly table?: TableResult | undefined;
}

export interface MarksRow {
  readonly pupil: string;
  readonly task: string;
  readonly title: Localised;
  readonly marks: Marks | null;
  readonly isMarked: boolean;
  readonly table: TableResult | null;
}
