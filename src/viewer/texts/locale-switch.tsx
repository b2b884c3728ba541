import type { JSX } from 'preact';
import type english from './common/en.json';
import { chooseLocale, locale, LOCALES, textsOf } from './texts.js';

const t = textsOf<typeof english>('common');

export function LocaleSwitch(): JSX.Element {
  return (
    <select
      class="locale"
      aria-label={t('language')}
      onChange={(event) => chooseLocale(event.currentTarget.value)}
    >
      {Object.entries(LOCALES).map(([code, name]) => (
        <option key={code} value={code} lang={code} selected={code === locale}>
          {name}
        </option>
      ))}
    </select>
  );
}
