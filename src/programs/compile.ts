import { InputError } from '../support/errors.js';
import { quote } from '../support/text.js';
import { type Compiler, type LanguageEntry, LANGUAGES, type Source } from './language.js';

export { LONGEST_PROGRAM_FILE } from '../aseba/compiler/error.js';

export interface LoadedLanguage extends Pick<LanguageEntry, 'name' | 'title'> {
  readonly compiler: Compiler;
}

export interface Compiled {
  readonly language: LoadedLanguage;
  readonly code: object;
}

type Entry = Omit<LanguageEntry, 'load'> & { load(): Promise<Compiler> };

/** It has no interpreter here, since a Thymio's VM is there before any program, for tools to talk to. */
export const ASEBA: Entry = {
  name: 'aseba',
  title: 'Aseba',
  fileEnding: /\.aesl$/i,
  load: async () => (await import('./aseba/compiler.js')).ASEBA_COMPILER,
};

export const JAVASCRIPT_ENDING = /\.[cm]?js$/i;

const loading = new Map<Entry, Promise<LoadedLanguage>>();

/** A file with an unknown ending is Aseba. `trusted` has the languages without a sandbox that the caller allows. */
export function languageOf(
  { language, file = '' }: Omit<Source, 'text'>,
  trusted: readonly LanguageEntry[] = [],
): Entry {
  const known = [ASEBA, ...LANGUAGES, ...trusted];
  const found = known.find(({ name, fileEnding }) => (language ? name === language : fileEnding.test(file)));
  if (found) return found;
  if (language === 'javascript' || JAVASCRIPT_ENDING.test(file)) {
    const cure = 'Give the file to --program, or let Node run it as a client of the daemon.';
    throw new InputError(`${file && `${file}: `}JavaScript has no sandbox, so it is not taken here. ${cure}`);
  }
  if (!language) return ASEBA;
  const names = known.map(({ name }) => quote(name)).join(', ');
  throw new InputError(`There is no language ${quote(language)}. Use one of ${names}.`);
}

export function loadLanguage(entry: Entry): Promise<LoadedLanguage> {
  const loaded = loading.get(entry) ?? entry.load().then((compiler) => ({ ...entry, compiler }));
  loading.set(entry, loaded);
  return loaded;
}
