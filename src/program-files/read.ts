import { JAVASCRIPT_ENDING, languageOf, LONGEST_PROGRAM_FILE } from '../programs/compile.js';
import type { LanguageEntry } from '../programs/language.js';
import { readText, sizeOfFile, unreadable } from '../support/files.js';

/** It has no sandbox, so it is offered only for files that the command line or the configuration names. */
export const JAVASCRIPT: LanguageEntry = {
  name: 'javascript',
  title: 'JavaScript',
  fileEnding: JAVASCRIPT_ENDING,
  load: async () => (await import('./javascript.js')).JAVASCRIPT_LANGUAGE,
};

export function languageOfFile(file: string): ReturnType<typeof languageOf> {
  return languageOf({ file }, [JAVASCRIPT]);
}

/** A JavaScript file has no text here: Node imports it. */
export function readProgram(file: string): { file: string; text: string } {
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
