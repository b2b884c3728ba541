// Each area of the pages has a folder here, with a catalogue of ICU messages for each language.
import { IntlMessageFormat } from 'intl-messageformat';
import { Preference } from '../preferences.js';
import { loadSentences } from './sentences.js';

/** Each in its own words, so that it can be found from any other. */
export const LOCALES = { en: 'English', fr: 'Français', de: 'Deutsch', es: 'Español' };
export type Locale = keyof typeof LOCALES;

type Values = Readonly<Record<string, string | number | undefined>>;
type Catalogue = Readonly<Record<string, string>>;

const chosen = new Preference('locale');
const catalogues = new Map<string, Catalogue>();
const formats = new Map<string, IntlMessageFormat>();

/** The language of the texts. It is settled by the first `loadTexts`. */
export let locale: Locale = 'en';

const isLocale = (code: string | undefined): code is Locale => Object.hasOwn(LOCALES, code ?? '');

/** The first of these tags, such as "de-CH", that we speak. */
export const matchLocale = (tags: readonly (string | undefined)[]): Locale =>
  tags.map((tag) => tag?.toLowerCase().split('-')[0]).find(isLocale) ?? 'en';

/** Loads the page again, since editors take their words once. */
export function chooseLocale(code: string): void {
  chosen.value = code;
  location.reload();
}

/** Gives the function that words an area's texts. `English` is the type of its `en.json`. */
export function textsOf<English>(area: string): (key: keyof English & string, values?: Values) => string {
  if (!catalogues.has(area)) catalogues.set(area, {});
  return (key, values) => {
    const message = catalogues.get(area)?.[key];
    if (message === undefined) throw new Error(`The text ${area}/${key} is not loaded. Await loadTexts().`);
    const format = formats.get(message) ?? new IntlMessageFormat(message, locale, {}, { ignoreTag: true });
    formats.set(message, format);
    return String(format.format(values));
  };
}

/** Fetches one language of each area that has been imported. So a part that is loaded on demand calls it again. */
export async function loadTexts(wanted = matchLocale([chosen.value, ...navigator.languages])): Promise<void> {
  if (wanted !== locale) formats.clear();
  locale = wanted;
  const loading = Array.from(catalogues.keys(), async (area) => {
    const loaded = (await import(`./${area}/${wanted}.json`)) as { default: Catalogue };
    catalogues.set(area, loaded.default);
  });
  await Promise.all([...loading, loadSentences(wanted)]);
}
