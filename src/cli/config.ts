import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { z } from 'zod';
import { type DeviceSpec, parseDeviceSpec } from '../drivers/address.js';
import { Access } from '../servers/access.js';
import { InputError, messageOf } from '../support/errors.js';
import { MEGABYTE, packagePath, readBytes, readText } from '../support/files.js';
import { JsonDocument } from '../support/json-document.js';
import { explainIssue, typedNumber } from '../support/schema.js';
import { didYouMean, quote } from '../support/text.js';
import { OPTION_NAMES, type OptionName, OPTIONS, type Settings } from './options.js';

export const CONFIG_FILE_SCHEMA = z.object({
  $schema: z.string().optional(),
  version: typedNumber(z.literal(1)).default(1),
  ...OPTIONS.shape,
});

/** People who know yargs write webPort for web-port. */
const spellingsOf = (name: string): string[] => [
  ...new Set([name, name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())]),
];

const EITHER_SPELLING = CONFIG_FILE_SCHEMA.extend(
  Object.fromEntries(
    OPTION_NAMES.flatMap((name) => spellingsOf(name).map((key) => [key, OPTIONS.shape[name]])),
  ),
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
        return [read(text, folderOf(document.path))];
      } catch (error) {
        const key = keysIn(document, name)[0] ?? name;
        // A profile can have several faults, a line each.
        for (const line of messageOf(error).split('\n')) {
          document.fault(document.locate(document.root, [key, index]), line);
        }
        return [];
      }
    });
  const devices = readEach('device', parseDeviceSpec);
  readEach('allow', (range) => new Access({ allow: [range] }));
  readEach('allow-origin', (site) => new Access({ allowOrigin: [site] }));
  if (document && flags.world === undefined) checkWorldExists(document, settings.world);
  document?.throwIfFaulty();
  return { ...settings, devices };
}

export interface SalvagedSettings extends Pick<Settings, 'device' | 'world' | 'state-dir'> {
  /** Relative paths in the devices count from here. */
  readonly folder: string;
  /** False if the file is so damaged that it may have named more devices. */
  readonly complete: boolean;
}

/** What is needed to stop the robots, out of a file that may be broken anywhere. */
export function salvageSettings(path: string): SalvagedSettings {
  const errors: ParseError[] = [];
  const text = new TextDecoder().decode(readBytes(path, MEGABYTE));
  const fields = Object(parse(text, errors, { allowTrailingComma: true })) as Record<string, unknown>;
  const folder = folderOf(path);
  const valuesOf = (name: OptionName): unknown[] => spellingsOf(name).flatMap((key) => fields[key] ?? []);
  const pathOf = (name: OptionName): string | undefined => {
    const [written] = valuesOf(name);
    return typeof written === 'string' ? resolvePath(name, written, folder) : undefined;
  };
  const device = valuesOf('device').filter((value) => typeof value === 'string');
  const complete = errors.length === 0 && device.length === valuesOf('device').length;
  return { device, world: pathOf('world'), 'state-dir': pathOf('state-dir'), folder, complete };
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
    const [key, second] = keysIn(document, name);
    if (second) {
      document.fault(document.locate(root, [second]), `configuration: "${name}" is given twice. Remove one.`);
    }
    if (key === undefined) continue;
    const value = fields[key];
    stored[name] = typeof value === 'string' ? resolvePath(name, value, folderOf(document.path)) : value;
  }
  document.throwIfFaulty();
  return stored;
}

function keysIn(document: JsonDocument, name: OptionName): string[] {
  return spellingsOf(name).filter((key) => document.locate(document.root, [key]) !== document.root);
}

function folderOf(path: string): string {
  return dirname(resolve(path));
}

/** Other options' text comes back as it is. */
function resolvePath(name: OptionName, written: string, folder: string): string {
  const path = resolve(folder, written);
  if (name === 'world') {
    const shipped = join(packagePath('worlds'), written);
    return [path, `${path}.json`, shipped, `${shipped}.json`].find((file) => existsSync(file)) ?? path;
  }
  // A closing slash says that a folder is meant, and resolving drops it.
  if (name === 'record') return written.endsWith('/') ? `${path}/` : path;
  return name === 'state-dir' ? path : written;
}

function checkWorldExists(document: JsonDocument, path: string | undefined): void {
  if (path !== undefined && existsSync(path)) return;
  let message = '"world" is missing. Add one, such as "world": "sumo.json".';
  if (path !== undefined) {
    const hint = didYouMean(basename(path), [dirname(path), packagePath('worlds')].flatMap(namesIn));
    const cure = process.env.INVOCATION_ID
      ? ' A service sees neither home folders nor /tmp: put the world beside this file.'
      : ' Paths count from this file’s folder.';
    message = `the world ${quote(basename(path))} is neither in ${dirname(path)} nor a shipped one.${hint || cure}`;
  }
  document.fault(document.locate(document.root, ['world']), `configuration: ${message}`);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
