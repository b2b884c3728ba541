import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { type DeviceSpec, parseDeviceSpec } from '../drivers/address.js';
import { Access } from '../servers/access.js';
import { InputError, messageOf } from '../support/errors.js';
import { MEGABYTE, packagePath, readText } from '../support/files.js';
import { JsonDocument } from '../support/json-document.js';
import { explainIssue, typedNumber } from '../support/schema.js';
import { OPTION_NAMES, type OptionName, OPTIONS, type Settings } from './options.js';

export const CONFIG_FILE_SCHEMA = z.object({
  $schema: z.string().optional(),
  version: typedNumber(z.literal(1)).default(1),
  ...OPTIONS.shape,
});

const camelCase = (name: string): string =>
  name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

/** People who know yargs write webPort for web-port. */
const EITHER_SPELLING = CONFIG_FILE_SCHEMA.extend(
  Object.fromEntries(OPTION_NAMES.map((name) => [camelCase(name), OPTIONS.shape[name]])),
);

export interface Configuration extends Settings {
  readonly devices: readonly DeviceSpec[];
}

type Flags = Readonly<Record<string, unknown>>;

/** The flags over the file that `--config` names, and that over the defaults. */
export function readSettings(flags: Flags): Settings {
  return merge(flags, openFile(flags));
}

/** The same with the devices parsed and their profiles loaded, which a command such as `stop` must not wait for. */
export function readConfiguration(flags: Flags): Configuration {
  const document = openFile(flags);
  const settings = merge(flags, document);
  const readEach = <Item>(
    name: 'device' | 'allow' | 'allow-origin',
    read: (text: string, folder?: string) => Item,
  ): Item[] =>
    settings[name].flatMap((text, index) => {
      if (!document || flags[name] !== undefined) return [read(text)];
      try {
        return [read(text, dirname(resolve(document.path)))];
      } catch (error) {
        document.fault(document.locate(document.root, [name, index]), messageOf(error));
        return [];
      }
    });
  const devices = readEach('device', parseDeviceSpec);
  readEach('allow', (range) => new Access({ allow: [range] }));
  readEach('allow-origin', (site) => new Access({ allowOrigin: [site] }));
  document?.throwIfFaulty();
  return { ...settings, devices };
}

function openFile({ config }: Flags): JsonDocument | undefined {
  const path = lastOf(config);
  return typeof path === 'string' ? new JsonDocument(path, readText(path, MEGABYTE)) : undefined;
}

function merge(flags: Flags, document: JsonDocument | undefined): Settings {
  const defaults = OPTIONS.parse({});
  const given = OPTION_NAMES.filter((name) => flags[name] !== undefined).map((name): [string, unknown] => [
    name,
    Array.isArray(defaults[name]) ? flags[name] : lastOf(flags[name]),
  ]);
  const stored = document ? readFile(document) : {};
  const result = OPTIONS.safeParse({ ...stored, ...Object.fromEntries(given) }, { reportInput: true });
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) =>
    explainIssue({ ...issue, path: [`--${String(issue.path[0])}`] }),
  );
  throw new InputError(faults.join('\n'));
}

/** Of a flag that is given twice the last counts, so that `npm start -- --world maze.json` works. */
function lastOf(value: unknown): unknown {
  return Array.isArray(value) ? value.at(-1) : value;
}

function readFile(document: JsonDocument): Partial<Record<OptionName, unknown>> {
  const { root } = document;
  const fields: Record<string, unknown> =
    document.read(root, EITHER_SPELLING, 'configuration', 'fault') ?? {};
  const stored: Partial<Record<OptionName, unknown>> = {};
  for (const name of OPTION_NAMES) {
    const spellings = [...new Set([name, camelCase(name)])].filter(
      (key) => document.locate(root, [key]) !== root,
    );
    const [key, second] = spellings;
    if (second)
      document.fault(document.locate(root, [second]), `configuration: "${name}" is given twice. Remove one.`);
    if (key) stored[name] = fields[key];
  }
  document.throwIfFaulty();

  for (const name of ['world', 'record', 'state-dir'] as const) {
    const written = stored[name];
    if (typeof written !== 'string') continue;
    // A closing slash says that a folder is meant, and resolving would drop it.
    const path = resolve(dirname(document.path), written) + (written.endsWith('/') ? '/' : '');
    const isShipped =
      name === 'world' &&
      [written, `${written}.json`].some((file) => existsSync(packagePath(`worlds/${file}`)));
    stored[name] =
      isShipped && !existsSync(path) ? packagePath(`worlds/${written.replace(/(\.json)?$/, '.json')}`) : path;
  }
  return stored;
}
