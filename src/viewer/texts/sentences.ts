// The daemon and the compilers speak English, as their clients and logs expect. The page knows the sentences that a
// pupil meets by their wording in sentences/en.json, and says the same in her language.

type Catalogue = Readonly<Record<string, string>>;

interface Sentence {
  readonly pattern: RegExp;
  readonly translation: string;
}

const PLACEHOLDER = /\{(\w+)\}/g;
/** No name or figure runs over the end of a sentence. */
const WITHIN_SENTENCE = '(?:(?![.?] ).)+?';
const VALUES: Catalogue = { reason: '.+', count: '\\d+' };
/** These values are sentences or phrases in their turn. Any other is the user's own text, and stays. */
const NESTED = ['reason', 'what', 'who'];
/** A longer text is none of ours, and would be slow to match. */
const LONGEST = 600;

let sentences: readonly Sentence[] = [];

function patternOf(english: string): RegExp {
  const source = english
    .replace(/[.*+?^$()|[\]\\]/g, '\\$&')
    .replace(PLACEHOLDER, (_, name: string) => `(?<_${name}>${VALUES[name] ?? WITHIN_SENTENCE})`);
  return new RegExp(`^${source}(?<gap>${/[.?]$/.test(english) ? ' ' : '\\. |\\.$'}|$)`);
}

async function fetchCatalogue(code: string): Promise<Catalogue> {
  return ((await import(`./sentences/${code}.json`)) as { default: Catalogue }).default;
}

/** In English, nothing is fetched. */
export async function loadSentences(locale: string): Promise<void> {
  const [english = {}, own = {}] = await Promise.all(
    (locale === 'en' ? [] : ['en', locale]).map(fetchCatalogue),
  );
  const fixedLength = (text: string): number => text.replace(PLACEHOLDER, '').length;
  sentences = Object.entries(english)
    // So that the most particular wording is tried first.
    .sort(([, a], [, b]) => fixedLength(b) - fixedLength(a))
    .map(([key, text]) => ({ pattern: patternOf(text), translation: own[key] ?? text }));
}

/** Sentence by sentence. One that is not known stays as it is. */
export function translated(text: string): string {
  if (!text || text.length > LONGEST) return text;
  for (const { pattern, translation } of sentences) {
    const found = pattern.exec(text);
    if (!found?.groups) continue;
    const { gap = '', ...values } = found.groups;
    const said = translation.replace(PLACEHOLDER, (_, name: string) => {
      const value = values[`_${name}`] ?? '';
      return NESTED.includes(name) ? translated(value) : value;
    });
    return said + gap + translated(text.slice(found[0].length));
  }
  const [first = text] = /^.*?[.?] /.exec(text) ?? [];
  return first + translated(text.slice(first.length));
}
