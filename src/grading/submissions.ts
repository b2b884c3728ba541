import { readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readHandIn, readProgram } from '../program-files/read.js';
import { JAVASCRIPT_ENDING } from '../programs/compile.js';
import { CompileError, LANGUAGES } from '../programs/language.js';
import { isHandIn } from '../session/task/hand-in.js';
import { InputError, messageOf } from '../support/errors.js';
import { unreadable } from '../support/files.js';
import type { Localised, ProgramText } from '../world/world.js';

const MOST_FILES = 5000;
const PROGRAM_ENDINGS = [
  /\.(aesl|aseba|txt)$/i,
  JAVASCRIPT_ENDING,
  ...LANGUAGES.map((each) => each.fileEnding),
];
/** What systems and tools leave in a folder. */
const CLUTTER = /^(\.|__MACOSX$|__pycache__$|node_modules$|Thumbs\.db$|desktop\.ini$)/i;
const BY_NAME = new Intl.Collator('en', { numeric: true });

/** A pupil's file, with its program or else the reason why it has none. */
export type Submission = { readonly name: string; readonly path: string } & (
  | { readonly program: ProgramText; readonly savedFor?: Localised; readonly fault?: undefined }
  | { readonly program?: undefined; readonly fault: string }
);

/** Takes each of these files, and the programs in these folders and below them. */
export function readSubmissions(
  paths: readonly string[],
  { trust, warn }: { trust: boolean; warn: (message: string) => void },
): Submission[] {
  const found = new Map<string, string>();
  let looked = 0;

  function search(folder: string): void {
    const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !CLUTTER.test(name));
    if ((looked += entries.length) > MOST_FILES) throw new Error(`it holds more than ${MOST_FILES} files`);
    for (const entry of entries.sort((a, b) => BY_NAME.compare(a.name, b.name))) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) search(path);
      else if (isHandIn(path) || PROGRAM_ENDINGS.some((ending) => ending.test(path)))
        found.set(resolve(path), path);
      else warn(`${path} is left out, since it is not named as a program is.`);
    }
  }

  for (const path of paths) {
    try {
      if (statSync(path).isDirectory()) search(path);
      else found.set(resolve(path), path);
    } catch (error) {
      throw unreadable(path, error);
    }
  }
  if (found.size === 0)
    throw new InputError(`There is no program in ${paths.join(', ')}. Name another folder.`);
  return Array.from(found.values(), (path) => readSubmission(path, trust));
}

function readSubmission(path: string, trust: boolean): Submission {
  const names = { name: basename(path), path };
  if (JAVASCRIPT_ENDING.test(path) && !trust)
    return {
      ...names,
      fault: 'JavaScript has no sandbox, so it was not run. Read it, and then add --trust.',
    };
  try {
    if (!isHandIn(path)) return { ...names, program: readProgram(path) };
    const { program, task } = readHandIn(path);
    return { ...names, program, savedFor: task.title };
  } catch (error) {
    return { ...names, fault: explainFault(error, path) };
  }
}

/** Without the file's path, since its row names it. */
export function explainFault(error: unknown, path: string): string {
  if (error instanceof CompileError)
    return `It does not compile. Line ${error.position.line}: ${error.reason}`;
  return messageOf(error)
    .replace(`${path}: `, '')
    .replace(/^cannot/, 'It cannot')
    .replace(/^this/, 'This');
}

export function hasNamesake(submission: Submission, all: readonly Submission[]): boolean {
  return all.some((other) => other !== submission && other.name === submission.name);
}
