import type { TaskReason } from '../../bridge/task-state.js';
import { type CheckDescription, inLanguage } from '../../world/world.js';
import type english from '../texts/practice/en.json';
import { translated } from '../texts/sentences.js';
import { locale, textsOf } from '../texts/texts.js';

export const t = textsOf<typeof english>('practice');

/** What a compiler or a running program says of a fault. */
export const faultText = (reason: string): string => translated(reason).replace(/\.$/, '');

export function reasonText({ code, values }: TaskReason): string {
  return t(`reason.${code}`, { ...values, reason: faultText(values.reason ?? '') });
}

export function checkText({ kind, text, zones, body }: CheckDescription): string {
  if (text) return inLanguage(text, locale);
  const names = new Intl.ListFormat(locale).format(zones.map(({ name }) => name));
  return t(`check.${kind}`, { zones: names, count: zones.length, body: body?.name });
}
