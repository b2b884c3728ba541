import { languageOfFile } from '../program-files/read.js';
import { loadLanguage } from '../programs/compile.js';
import { type Marks, summarise } from '../session/task/marks.js';
import { openLockstep, playTask, taskOf } from '../session/task/play.js';
import { quote } from '../support/text.js';
import { inLanguage, type Localised, type World } from '../world/world.js';
import { explainFault, hasNamesake, type Submission } from './submissions.js';

/** It is plain data, for a thread. */
export interface Plan {
  readonly world: World;
  readonly submissions: readonly Submission[];
  readonly seeds: readonly number[];
}

export const GRADE_WORKER = new URL('grade-worker.js', import.meta.url);

export async function grade(plan: Plan, submission: Submission): Promise<Marks> {
  const marks = await mark(plan, submission);
  const savedFor = submission.program && submission.savedFor;
  const isForAnother = savedFor !== undefined && !isSameTitle(savedFor, taskOf(plan.world).title);
  const notes = [
    isForAnother && `It was saved for the task ${quote(inLanguage(savedFor, 'en'))}.`,
    marks.note,
    hasNamesake(submission, plan.submissions) && `This is ${submission.path}.`,
  ];
  return { ...marks, note: notes.filter(Boolean).join(' ') };
}

async function mark({ world, seeds }: Plan, { program, fault, path }: Submission): Promise<Marks> {
  const nothing = { seeds: seeds.length, passed: 0, points: 0 };
  if (!program) return { ...nothing, note: fault };
  try {
    const language = await loadLanguage(languageOfFile(program.file));
    const compiled = openLockstep(world, 0).programs.compile(taskOf(world).robot, language, program);
    const attempts = [];
    for (const seed of seeds) attempts.push(await playTask(world, compiled, seed));
    return summarise(attempts);
  } catch (error) {
    return { ...nothing, note: explainFault(error, path) };
  }
}

/** A teacher may have added a translation since. */
function isSameTitle(one: Localised, other: Localised): boolean {
  const textsOf = (title: Localised): string[] =>
    typeof title === 'string' ? [title] : Object.values(title);
  return textsOf(one).some((text) => textsOf(other).includes(text));
}
