// MicroPython says no more than "invalid syntax". These checks name the slips that beginners make.
import type { Failure } from './failures.js';

export interface Slip extends Failure {
  readonly offset: number;
}

/** A text without its closing quote matches too, or the search would take quadratic time. */
const TEXT_OR_COMMENT = /#.*|("""|''')(?:\\[^]|[^\\])*?(\1|\\?$)|(["'])(?:\\[^]|[^\\\n])*?(\3|\\?$|(?=\n))/g;
const OPENERS: Readonly<Record<string, string>> = { ')': '(', ']': '[', '}': '{' };
const LINE_SLIPS: readonly (readonly [RegExp, Failure['code']])[] = [
  [/^else\s+if\b/, 'else-if'],
  [/^(?:if|elif|while)\b[^(]*[^=!<>:]=[^=]/, 'single-equals'],
  [/^(if|elif|else|while|for|def|class|try|except|finally|with)\b[^:]*$/, 'missing-colon'],
  [/^print\s+[^\s(]/, 'print-brackets'],
  [/^match\s.*:$/, 'no-match'],
];

/** The source with its comments blanked and its strings as zeros, so that every offset stays. An open quote stays too. */
export function bareCode(source: string): string {
  return source.replace(TEXT_OR_COMMENT, (text, ...[long, longEnd, short, shortEnd]: unknown[]) => {
    if (text[0] === '#') return ' '.repeat(text.length);
    const isClosed = long === longEnd && short === shortEnd;
    return (isClosed ? '' : '"').padEnd(text.length, '0');
  });
}

/** Such as a word processor's quotes, which MicroPython would take as part of a name. */
export function oddCharacterIn(code: string): Slip | undefined {
  const found = /[^\t\n\f -~\p{L}\p{M}\p{Nd}]/u.exec(code);
  if (!found) return undefined;
  const number = (found[0].codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  const shown = /[\p{C}\p{Z}]/u.test(found[0]) ? '□' : found[0];
  return { code: 'odd-character', values: [shown, `U+${number}`], offset: found.index };
}

/** The likely cause of a failure to compile. */
export function slipBehind(failure: Failure, source: string): Slip {
  const code = bareCode(source);
  const start = source.split('\n', (failure.line ?? 1) - 1).reduce((sum, { length }) => sum + length + 1, 0);
  const [line = ''] = code.slice(start).split('\n', 1);
  const offset = Math.min(start + line.length - line.trimStart().length, source.trimEnd().length);
  // MicroPython names the line before.
  if (failure.code === 'unindent')
    return { ...failure, offset: start + line.length + code.slice(start + line.length).search(/\S|$/) };
  if (failure.code !== 'syntax') return { ...failure, offset };

  const unpaired = unpairedIn(code);
  if (unpaired && unpaired.offset <= start + line.length) return unpaired;
  const before = code.slice(0, start).trimEnd();
  const indentBefore = before.slice(before.lastIndexOf('\n') + 1).search(/\S/);
  if (before.endsWith(':') && line.search(/\S/) <= indentBefore) return { code: 'needs-indent', offset };
  const [pattern, slip] = LINE_SLIPS.find(([pattern]) => pattern.test(line.trim())) ?? [/^/, 'syntax'];
  return { code: slip, values: pattern.exec(line.trim())?.slice(1) ?? [], offset };
}

function unpairedIn(code: string): Slip | undefined {
  const open: Slip[] = [];
  for (const { 0: mark, index: offset } of code.matchAll(/["()[\]{}]/g)) {
    if (mark === '"') return { code: 'open-quote', offset };
    if (!OPENERS[mark]) open.push({ code: 'open-bracket', values: [mark], offset });
    else if (open.pop()?.values?.[0] !== OPENERS[mark])
      return { code: 'stray-bracket', values: [mark], offset };
  }
  return open.at(-1);
}
