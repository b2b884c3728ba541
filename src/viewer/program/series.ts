import type { Printed } from '../../programs/program.js';

export interface Series {
  readonly name: string;
  /** By growing time. */
  readonly points: readonly (readonly [seconds: number, value: number])[];
}

export const MOST_SERIES = 6;
const MOST_LINES = 1000;
/** A number that is no part of a word, and the word before it. */
const NUMBER = /(?:(\p{L}[\p{L}\p{N}_]*)[\s:=[(]+)?(?<![\p{L}\p{N}_.])(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)/gu;

/** The daemon keeps only the latest lines. If they begin among those that are known, it is the same run. */
export function joinedOutput(known: readonly Printed[], latest: readonly Printed[]): readonly Printed[] {
  if (known.at(-1)?.index === latest.at(-1)?.index) return known;
  const overlap = known.findIndex(({ index }) => index === latest[0]?.index);
  return [...known.slice(0, Math.max(overlap, 0)), ...latest].slice(-MOST_LINES);
}

/** Each number is named by the word before it, or else by the last word and its place after that. */
export function printedSeries(lines: readonly Printed[]): Series[] {
  const series = new Map<string, [number, number][]>();
  for (const { time, text } of lines) {
    let [word, place] = ['', 0];
    for (const [, named, digits] of text.matchAll(NUMBER)) {
      [word, place] = named ? [named, 1] : [word, place + 1];
      const name = named ?? `${word} ${place}`.trim();
      if (!series.has(name) && series.size < MOST_SERIES) series.set(name, []);
      if (Number.isFinite(Number(digits))) series.get(name)?.push([time, Number(digits)]);
    }
  }
  return [...series].map(([name, points]) => ({ name, points }));
}
