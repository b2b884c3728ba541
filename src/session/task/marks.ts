import type { TaskState } from '../../bridge/task-state.js';
import { round } from '../../support/numbers.js';

/** What one program's attempts on several seeds come to. */
export interface Marks {
  readonly seeds: number;
  /** On how many it passed every check. */
  readonly passed: number;
  /** The mean. */
  readonly points: number;
  /** Why it failed on the first seed on which it did, in English. */
  readonly note: string;
}

export function summarise(attempts: readonly TaskState[]): Marks {
  const failed = attempts.filter(({ status }) => status !== 'passed');
  const points = attempts.reduce((sum, attempt) => sum + attempt.points, 0) / (attempts.length || 1);
  // A fault in the program matters more to its author than a check that it has missed.
  const shown = failed.find(({ reason }) => reason?.code === 'program-failed') ?? failed[0];
  return {
    seeds: attempts.length,
    passed: attempts.length - failed.length,
    points: round(points, 2),
    note: shown ? noteOn(shown) : '',
  };
}

function noteOn({ seed, time, checks, reason }: TaskState): string {
  const failedAt = checks.find((check) => check.reason?.text === reason?.text)?.time ?? time;
  return `Seed ${seed}, after ${round(failedAt, 1)} s: ${reason?.text}`;
}
