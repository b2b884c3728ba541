import { checkDevices } from '../bridge/fleet.js';
import { type DeviceSpec, parseDeviceSpec } from '../drivers/address.js';
import { Access } from '../servers/access.js';
import { InputError, messageOf } from '../support/errors.js';
import { explainIssue } from '../support/schema.js';
import type { World } from '../world/world.js';
import { ConfigFile, salvageConfigFile, type Stored } from './config-file.js';
import { OPTION_NAMES, OPTIONS, type Settings } from './options.js';

export interface Configuration extends Settings {
  readonly devices: readonly DeviceSpec[];
  /** Refuses devices that cannot get a robot of this world, each with its place in the file. */
  readonly checkDevicesFit: (world: World) => void;
}

type Flags = Readonly<Record<string, unknown>>;

/** The flags over the file that `--config` names, and that over the defaults. */
export function readSettings(flags: Flags): Settings {
  const path = lastOf(flags.config);
  if (typeof path !== 'string') return merge(flags, {});
  if (lastOf(flags._) !== 'stop') return merge(flags, new ConfigFile(path).stored);
  // The daemon runs on with a file that has gone bad, so the emergency stop takes only the address from it.
  const { stored } = salvageConfigFile(path);
  return merge(flags, { 'web-host': stored['web-host'], 'web-port': stored['web-port'] });
}

/** The same with the devices parsed and their profiles loaded, which a command such as `stop` must not wait for. */
export function readConfiguration(flags: Flags): Configuration {
  const path = lastOf(flags.config);
  const file = typeof path === 'string' ? new ConfigFile(path) : undefined;
  const settings = merge(flags, file?.stored ?? {});
  const readEach = <Item>(
    name: 'device' | 'allow' | 'allow-origin',
    read: (text: string, folder?: string) => Item,
  ): Item[] =>
    settings[name].flatMap((text, index) => {
      if (!file || flags[name] !== undefined) return [read(text)];
      try {
        return [read(text, file.folder)];
      } catch (error) {
        file.fault(name, messageOf(error), index);
        return [];
      }
    });
  const devices = readEach('device', parseDeviceSpec);
  readEach('allow', (range) => new Access({ allow: [range] }));
  readEach('allow-origin', (site) => new Access({ allowOrigin: [site] }));
  if (flags.world === undefined) file?.checkWorldExists();
  file?.throwIfFaulty();
  const checkDevicesFit = (world: World): void => {
    const fitting: DeviceSpec[] = [];
    readEach('device', (text, folder) => {
      const device = parseDeviceSpec(text, folder);
      checkDevices([...fitting, device], world);
      fitting.push(device);
    });
    file?.throwIfFaulty();
  };
  return { ...settings, devices, checkDevicesFit };
}

function merge(flags: Flags, stored: Stored): Settings {
  const defaults = OPTIONS.parse({});
  const given = OPTION_NAMES.filter((name) => flags[name] !== undefined).map((name): [string, unknown] => [
    name,
    Array.isArray(defaults[name]) ? flags[name] : lastOf(flags[name]),
  ]);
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
