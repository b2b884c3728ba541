import { t } from '../texts/viewer.js';
import { translated } from '../texts/sentences.js';
import { locale } from '../texts/texts.js';

/** Such as 3:07.5, or 1:03:07.5. */
export function formatTime(seconds: number): string {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  const minutes = Math.floor(tenths / 600);
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, '0');
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}:${rest}`;
}

/** Leaves out what does not apply. */
export function joined(separator: string, ...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

const MOST_LISTED = 5;

/** Such as "A, B and C", or "A, B, C, D, E and 7 more". */
export function listOf(names: readonly string[]): string {
  const rest = names.length - MOST_LISTED;
  const shown = rest > 1 ? [...names.slice(0, MOST_LISTED), t('more', { count: rest })] : names;
  return new Intl.ListFormat(locale === 'en' ? 'en-GB' : locale).format(shown);
}

/** The buttons that do what a command does. */
const BUTTONS: Readonly<Record<string, string>> = {
  resume: 'Resume',
  reset: 'Reset',
  release: 'Release',
  home: 'Home',
  place: 'On its mark',
  load: 'Run',
  'match ready': 'Ready',
  'match start': 'Start',
  'match abort': 'Abort',
};

/** A sentence of the daemon's, in the page's language and with its buttons in the place of commands. */
export function inPageWords(text: string): string {
  return translated(text)
    .replace('See "robobridge status"', 'Select it to see why')
    .replace(/(run |use )?"robobridge ([a-z ]+)"/g, (whole, verb: string | undefined, name: string) => {
      const label = BUTTONS[name];
      return label ? `${verb ? 'press ' : ''}“${label}”` : whole;
    });
}

/** Such as "It slips by 5%." */
export function describeSlip(slip: number): string {
  const percent = Math.round(100 * Math.abs(slip));
  if (percent === 0) return 'Its wheels count true.';
  return slip > 0 ? `It slips by ${percent}%.` : `It goes ${percent}% further than its wheels count.`;
}
