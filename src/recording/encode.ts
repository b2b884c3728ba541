import { type Topic, TOPICS } from './format.js';

/** The fields in which we ourselves may name a file. Users' names and labels are not among them. */
const MAY_NAME_A_FILE = new Set('address controller detail fault file message reason source'.split(' '));
const FOLDERS = /(?<![^\s"'(=,])\/(?!dev\/|api\/)(?:[^/"'\n]*[^/"'\s]\/)+/g;

/** A recording is handed on to others, so it must not tell how the machine's folders, or its users, are named. */
export function withoutFolders(text: string): string {
  return text.replace(FOLDERS, '');
}

/** A message as JSON. Foxglove takes no choice of types, so a null is left out. */
export function encode(topic: Topic, message: object): string {
  // What the schemas leave open, a railway's layout and a profile, is kept as it is.
  const verbatim = topic === TOPICS.world || topic === TOPICS.profiles;
  return JSON.stringify(verbatim ? message : tidy(message, ''));
}

/** A replacer would do the same, but is called for every number, which makes a swarm's message four times as slow. */
function tidy(value: unknown, key: string): unknown {
  // Bodies have no null and name no file, and there may be thousands.
  if (key === 'bodies' && Array.isArray(value)) return value;
  if (typeof value === 'string') return MAY_NAME_A_FILE.has(key) ? withoutFolders(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value))
    return typeof value[0] === 'number' ? value : value.map((item) => tidy(item, key));
  // A robot in a table of scores may be named __proto__.
  const fields = Object.create(null) as Record<string, unknown>;
  for (const [name, field] of Object.entries(value)) {
    if (field !== null && field !== undefined) fields[name] = tidy(field, name);
  }
  return fields;
}
