import { InputError } from '../../support/errors.js';
import { explainIssue } from '../../support/schema.js';
import { ConfigFile, salvageConfigFile, type Stored } from './file.js';
import { ALL_OPTION_NAMES, OPTIONS, type Settings } from './options.js';

export type Flags = Readonly<Record<string, unknown>>;

/** The flags over the file that `--config` names, and that over the defaults. */
export function readSettings(flags: Flags): Settings {
  const path = lastOf(flags.config);
  if (typeof path !== 'string') return merge(flags, {});
  if (lastOf(flags._) !== 'stop') return merge(flags, new ConfigFile(path).stored);
  // The daemon runs on with a file that has gone bad, so the emergency stop takes only the address from it.
  const { stored } = salvageConfigFile(path);
  return merge(flags, { 'web-host': stored['web-host'], 'web-port': stored['web-port'] });
}

export function merge(flags: Flags, stored: Stored): Settings {
  const defaults = OPTIONS.parse({});
  const given = ALL_OPTION_NAMES.filter((name) => flags[name] !== undefined).map(
    (name): [string, unknown] => [name, Array.isArray(defaults[name]) ? flags[name] : lastOf(flags[name])],
  );
  const result = OPTIONS.safeParse({ ...stored, ...Object.fromEntries(given) }, { reportInput: true });
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    explainIssue({ ...issue, path: [`--${String(issue.path[0])}`] }),
  );
  throw new InputError(faults.join('\n'));
}

/** Of a flag that is given twice the last counts, so that `npm start -- --world maze.json` works. */
export function lastOf(value: unknown): unknown {
  return Array.isArray(value) ? value.at(-1) : value;
}
