import { JAVASCRIPT_ENDING, languageOf, LONGEST_PROGRAM_FILE } from '../programs/compile.js';
import type { LanguageEntry } from '../programs/language.js';
import { type HandIn, isHandIn, parseHandIn } from '../session/task/hand-in.js';
import { readText, sizeOfFile, unreadable } from '../support/files.js';

/** It has no sandbox, so it is offered only for files that the command line or the configuration names. */
export const JAVASCRIPT: LanguageEntry = {
  name: 'javascript',
  title: 'JavaScript',
  fileEnding: JAVASCRIPT_ENDING,
  load: async () => (await import('./javascript.js')).JAVASCRIPT_LANGUAGE,
};

export function languageOfFile(file: string): ReturnType<typeof languageOf> {
  return isHandIn(file) ? languageOf(readProgram(file)) : languageOf({ file }, [JAVASCRIPT]);
}

export function readHandIn(file: string): HandIn {
  // JSON's escapes make a program longer.
  return parseHandIn(readText(file, 4 * LONGEST_PROGRAM_FILE), file);
}

/** A JavaScript file has no text here: Node imports it. */
export function readProgram(file: string): { file: string; text: string; language?: string } {
  if (isHandIn(file)) {
    const { program } = readHandIn(file);
    return { file, text: program.text, language: languageOf(program).name };
  }
  if (!JAVASCRIPT_ENDING.test(file)) return { file, text: readText(file, LONGEST_PROGRAM_FILE) };
  try {
    sizeOfFile(file);
  } catch (error) {
    throw unreadable(file, error);
  }
  return { file, text: '' };
}

/** Refuses a JavaScript file that is no program at all. Only importing it can tell. */
export async function checkScripts(files: Iterable<string>): Promise<void> {
  for (const file of new Set(files))
    if (JAVASCRIPT_ENDING.test(file)) await (await import('./javascript.js')).checkScript(file);
}
