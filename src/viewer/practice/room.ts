import type { FunctionComponent } from 'preact';
import type { TaskState } from '../../bridge/task-state.js';
import type { PackedTask } from '../../servers/web/packed-task.js';
import type { ProgramText } from '../../world/world.js';

/** What a class adds to the page. Homework has none. */
export interface Room {
  /** Her drafts are kept apart from those of others who use this browser. */
  readonly pupil: string;
  /** Calls back whenever the teacher hands out others. They come before the course, and a new one is opened. */
  watchTasks(listener: (tasks: readonly PackedTask[]) => void): void;
  /** At most one for each language, the latest last. */
  load(task: PackedTask): Promise<readonly ProgramText[]>;
  /** Comes a moment after each change. */
  save(task: PackedTask, program: ProgramText): Promise<void>;
  /** One result for each seed. */
  report(task: PackedTask, program: ProgramText, results: readonly TaskState[]): void;
  /** They stand under the result. */
  readonly Buttons: FunctionComponent<{ task: PackedTask; program: ProgramText }>;
}
