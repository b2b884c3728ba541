import { isDeepStrictEqual } from 'node:util';
import { foreseenType } from '../devices/identification.js';
import { type DeviceSpec, parseDeviceSpec } from '../devices/address.js';
import { messageOf } from '../support/errors.js';
import type { Log } from '../support/log.js';
import { loadWorld } from '../world/load.js';
import { salvageConfigFile } from './config/file.js';
import { defaultStateFolder } from './state/folder.js';
import { OPTIONS } from './config/options.js';
import { type KnownDevice, readDeviceNote } from './state/device-note.js';

const VIEWER_ADDRESS = OPTIONS.pick({ 'web-host': true, 'web-port': true });

export interface KnownDevices {
  /** Those that the last daemon was connected to. */
  readonly reached: readonly KnownDevice[];
  /** The rest of the configuration's. */
  readonly others: readonly KnownDevice[];
  /** Why a robot may be missing from both, and what to do. */
  readonly doubt: string | undefined;
}

/** Every robot that can still be made out. A bad file costs a warning, and only what depends on it. */
export function findKnownDevices(
  configPath: string,
  stateFolder: string | undefined,
  log: Log,
): KnownDevices {
  function attempt<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      log.warn(messageOf(error).split('\n')[0] ?? '');
      return undefined;
    }
  }

  const file = attempt(() => salvageConfigFile(configPath));
  const { device, world: worldPath, 'state-dir': storedFolder } = file?.stored ?? {};
  const { 'web-host': host, 'web-port': port } =
    VIEWER_ADDRESS.safeParse(file?.stored).data ?? VIEWER_ADDRESS.parse({});
  const folder = stateFolder ?? storedFolder ?? process.env.STATE_DIRECTORY ?? defaultStateFolder(host, port);
  const noted = typeof folder === 'string' ? attempt(() => readDeviceNote(folder)) : [];
  const reached = noted ?? [];
  const configured = [device ?? []].flat().map((text: unknown) => {
    if (typeof text !== 'string') return undefined;
    return attempt(() => parseDeviceSpec(text, file?.folder)) ?? withoutBadSettings(text, file?.folder);
  });
  const specs = configured
    .filter((spec) => spec !== undefined)
    .filter((spec) => !reached.some((known) => isSameDevice(known.spec, spec)));

  const needsWorld = typeof worldPath === 'string' && specs.some(({ robot }) => robot !== undefined);
  const world = needsWorld ? attempt(() => loadWorld(worldPath).world) : undefined;
  const isWhole = reached.length > 0 || (file?.isWhole === true && !configured.includes(undefined));
  const doubts = [
    !isWhole && `${configPath} may name more robots than could be read. Mend it, and look at them.`,
    !noted && 'The last daemon may have had robots that the configuration does not name. Look at them.',
  ];
  return {
    reached,
    others: specs.map((spec) => ({ spec, type: world && foreseenType(spec, world) })),
    doubt: doubts.find((doubt) => doubt !== false),
  };
}

function withoutBadSettings(text: string, folder: string | undefined): DeviceSpec | undefined {
  const [target = '', ...settings] = text.split(/[?&]/);
  const parse = (...kept: string[]): DeviceSpec | undefined => {
    try {
      return parseDeviceSpec([target, ...kept].join('?'), folder);
    } catch {
      return undefined;
    }
  };
  return parse(...settings.filter((setting) => parse(setting))) ?? parse();
}

function isSameDevice(a: DeviceSpec, b: DeviceSpec): boolean {
  return a.node === b.node && isDeepStrictEqual(a.address, b.address);
}
