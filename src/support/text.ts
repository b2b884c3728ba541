import { distance } from 'fastest-levenshtein';

const LONGEST_QUOTE = 80;

/** Shows a user's value inside a message: delimited, on one line and of bounded length. */
export function quote(value: unknown): string {
  // What cannot show is not visited, or a deeply nested value would overflow the stack.
  let items = 0;
  const shown = (_: string, item: unknown): unknown => (items++ > LONGEST_QUOTE ? null : item);
  const text =
    typeof value === 'number' || value === undefined ? String(value) : JSON.stringify(value, shown);
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
}

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Keeps a user's text from starting a line of its own or steering a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, unicodeEscape);
}

/** A sentence that names the candidate nearest to a mistyped word, or nothing if none is near. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  let nearest: string | undefined;
  let fewestEdits = Math.min(3, Math.floor(word.length / 2) + 1);
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= fewestEdits) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits < fewestEdits) [nearest, fewestEdits] = [candidate, edits];
  }
  return nearest === undefined ? '' : ` Did you mean ${quote(nearest)}?`;
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Stricter than `Number`, which takes empty text as 0 and knows hexadecimal. */
export function parseDecimal(text: string): number | undefined {
  const value = DECIMAL.test(text.trim()) ? Number(text) : NaN;
  return Number.isFinite(value) ? value : undefined;
}
