import { checkDevices } from '../../devices/identification.js';
import { type DeviceSpec, parseDeviceSpec } from '../../devices/address.js';
import { Access } from '../../servers/access.js';
import { messageOf } from '../../support/errors.js';
import type { World } from '../../world/world.js';
import { ConfigFile } from './file.js';
import type { OptionName, Settings } from './options.js';
import { parseStartProgram, type StartProgram } from './programs.js';
import { type Flags, lastOf, merge } from './settings.js';
import { parseSeeds } from '../../trials/seeds.js';

export interface Configuration extends Settings {
  readonly devices: readonly DeviceSpec[];
  readonly programs: readonly StartProgram[];
  /** Whether the configuration file gives this option, and no flag overrides it. */
  readonly isFromFile: (name: OptionName) => boolean;
  /** Refuses the file's devices that cannot get a robot of this world, each with its place. `Fleet` checks flags. */
  readonly checkDevicesFit: (world: World) => void;
}

type ListName = 'device' | 'program' | 'allow' | 'allow-origin' | 'seeds';

/** The settings with the devices parsed and their profiles loaded, which a command such as `stop` must not wait for. */
export function readConfiguration(flags: Flags): Configuration {
  const path = lastOf(flags.config);
  const file = typeof path === 'string' ? new ConfigFile(path) : undefined;
  const settings = merge(flags, file?.stored ?? {});
  /** The mistakes in a file's list are collected with their places. That of a flag is thrown. */
  const attempt = <Item>(name: ListName, index: number, read: (folder?: string) => Item): Item[] => {
    if (!file || flags[name] !== undefined) return [read()];
    try {
      return [read(file.folder)];
    } catch (error) {
      file.fault(name, messageOf(error), index);
      return [];
    }
  };
  const readEach = <Item>(name: ListName, read: (text: string, folder?: string) => Item): Item[] =>
    settings[name].flatMap((text, index) => attempt(name, index, (folder) => read(text, folder)));
  const devices = readEach('device', parseDeviceSpec);
  const programs = readEach('program', parseStartProgram);
  readEach('allow', (range) => new Access({ allow: [range] }));
  readEach('allow-origin', (site) => new Access({ allowOrigin: [site] }));
  readEach('seeds', parseSeeds);
  if (flags.world === undefined) file?.checkWorldExists();
  file?.throwIfFaulty();

  const checkDevicesFit = (world: World): void => {
    if (!file || flags.device !== undefined) return;
    const fitting: DeviceSpec[] = [];
    for (const [index, device] of devices.entries()) {
      attempt('device', index, () => {
        checkDevices([...fitting, device], world);
        fitting.push(device);
      });
    }
    file.throwIfFaulty();
  };
  const isFromFile = (name: OptionName): boolean =>
    flags[name] === undefined && file?.stored[name] !== undefined;
  return { ...settings, devices, programs, isFromFile, checkDevicesFit };
}
