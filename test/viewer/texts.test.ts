import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { IntlMessageFormat } from 'intl-messageformat';
import { loadTexts, LOCALES, matchLocale, textsOf } from '../../src/viewer/texts/texts.js';

const FOLDER = 'src/viewer/texts';
const SELECT = 5;

/** The names of a message's values, and the cases of each `select`. A language may need a plural where English has none. */
function placeholdersOf(message, locale) {
  const walk = (elements) =>
    elements.flatMap(({ type, value, style, options = {} }) => [
      ...(type === 0 || value === undefined ? [] : [value]),
      ...(style ? [`${value} as ${JSON.stringify(style.parsedOptions ?? style)}`] : []),
      ...(type === SELECT ? Object.keys(options).map((option) => `${value}=${option}`) : []),
      ...Object.values(options).flatMap((option) => walk(option.value)),
    ]);
  assert.ok(message.trim(), 'a text is empty');
  assert.doesNotMatch(message, /'[{}]/, 'an apostrophe before a brace hides the value: write ’');
  return [...new Set(walk(new IntlMessageFormat(message, locale, {}, { ignoreTag: true }).getAst()))].sort();
}

function outlineOf(area, locale) {
  const catalogue = JSON.parse(readFileSync(`${FOLDER}/${area}/${locale}.json`, 'utf8'));
  return Object.fromEntries(
    Object.entries(catalogue).map(([key, text]) => [key, placeholdersOf(text, locale)]),
  );
}

describe('the texts of the pages', () => {
  after(() => loadTexts('en'));

  for (const area of readdirSync(FOLDER, { withFileTypes: true }).filter((entry) => entry.isDirectory()))
    for (const locale of Object.keys(LOCALES).slice(1))
      it(`has every text of ${area.name} in ${locale}, with the same placeholders`, () => {
        assert.deepEqual(outlineOf(area.name, locale), outlineOf(area.name, 'en'));
      });

  it('takes the first language that it speaks, or English', () => {
    assert.equal(matchLocale([undefined, 'it-CH', 'DE-ch', 'fr']), 'de');
    assert.equal(matchLocale(['constructor', 'ja']), 'en');
  });

  it('words a text in the language that was loaded', async () => {
    const t = textsOf('common');
    await loadTexts('fr');
    assert.equal(t('language'), 'Langue');
    await loadTexts('de');
    assert.equal(t('language'), 'Sprache');
  });
});
