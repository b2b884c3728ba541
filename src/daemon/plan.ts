import { destinationOf } from '../recording/destination.js';
import { loadModelProfiles } from '../devices/model-profiles.js';
import { isEmulated } from '../session/devices.js';
import { Session } from '../session/session.js';
import { giveStartPrograms } from '../program-files/start.js';
import { systemClock } from '../support/clock.js';
import { Failure, InputError } from '../support/errors.js';
import { createLog } from '../support/log.js';
import { quote } from '../support/text.js';
import { parseCameraSource } from '../tracking/capture/source.js';
import { loadPlan } from '../tracking/plan-file.js';
import { loadWorld } from '../world/load.js';
import type { World } from '../world/world.js';
import { type Configuration, readConfiguration } from './config/configuration.js';
import { storageOf } from './recording.js';
import type { OptionName } from './config/options.js';
import { listenersOf } from './listeners.js';

export interface CheckedConfiguration {
  readonly config: Configuration;
  readonly world: World;
  readonly warnings: readonly string[];
}

/** The first of each pair is refused without the second. */
const NEEDS: readonly (readonly [OptionName, OptionName])[] = [
  ['camera-height', 'camera'],
  ['camera-delay', 'camera'],
  ['markers', 'camera'],
];

/** Refuses what would keep a daemon from starting on any machine. It opens no port, and writes nothing. */
export function checkConfiguration(path: string): CheckedConfiguration {
  const config = readConfiguration({ config: path });
  const { world, warnings } = loadWorld(config.world ?? '');
  config.checkDevicesFit(world);
  const faults = [...conflictsIn(config, world), ...sharedPorts(config, world)].map(
    (fault) => `${path}: ${fault}`,
  );
  const checks = [
    () => config.camera !== undefined && checkCamera(path, config.camera, config),
    () => config.camera !== undefined && loadPlan(world, config.markers),
    () => {
      const storage = storageOf(config);
      const warning = config.record !== undefined && destinationOf(config.record, storage).warning;
      if (warning) warnings.push(warning);
    },
    () => loadModelProfiles(config['model-profile'], world, config.model),
    () => checkPrograms(config, world, warnings),
  ];
  for (const check of checks) {
    try {
      check();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new InputError([...new Set(faults)].join('\n'));
  return { config, world, warnings };
}

function* conflictsIn(config: Configuration, world: World): Generator<string> {
  for (const [option, needed] of NEEDS) {
    if (config[option] === undefined || config[needed] !== undefined) continue;
    yield `"${option}" does nothing without "${needed}". Add that, or leave it out.`;
  }
  const hasTargets =
    config['aseba-port'] !== undefined || world.robots.some(({ asebaPort }) => asebaPort !== undefined);
  if (config.advertise && !hasTargets) yield '"advertise" has nothing to announce. Add "aseba-port": 33333.';
  if (config.lockstep && (!config.devices.every(isEmulated) || config.camera !== undefined)) {
    yield '"lockstep" cannot be used with a real device or a camera, which do not wait between steps. Leave it out.';
  }
}

function* sharedPorts(config: Configuration, world: World): Generator<string> {
  const listeners = listenersOf(config, world);
  const isEverywhere = (host: string): boolean => ['', '0.0.0.0', '::'].includes(host);
  for (const [at, { name, host, port, option }] of listeners.entries()) {
    const other = listeners
      .slice(0, at)
      .find((each) => each.port === port && (each.host === host || [each.host, host].some(isEverywhere)));
    if (other)
      yield `the port ${port} is both for ${other.name} and for ${name}. Change "${option.slice(2)}".`;
  }
}

function checkCamera(path: string, camera: string, config: Configuration): void {
  if (parseCameraSource(camera).kind === 'emulated') {
    const real = config.devices.find(({ address }) => address.kind !== 'emulated');
    if (real)
      throw new InputError(`${path}: the emulated camera cannot see the device ${quote(real.label)}.`);
  } else if (config['camera-height'] === undefined) {
    throw new InputError(
      `${path}: "camera-height" is missing. Give the centimetres from the table to the lens.`,
    );
  }
}

/** They are given to an arena that never takes a step, and has no device. */
function checkPrograms({ programs }: Configuration, world: World, warnings: string[]): void {
  const log = createLog({ level: 'warn', clock: systemClock, write: (_level, line) => warnings.push(line) });
  giveStartPrograms(new Session(world, { log, lockstep: true }), programs);
}
