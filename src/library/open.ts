import { z } from 'zod';
import { MODEL_NAMES } from '../arena/model-names.js';
import { DEFAULT_SETTINGS } from '../bridge/settings.js';
import { parseDeviceSpec } from '../devices/address.js';
import { loadModelProfiles } from '../devices/model-profiles.js';
import { systemLinks } from '../devices/system-links.js';
import { record } from '../recording/record.js';
import { Session as Core } from '../session/session.js';
import { systemClock } from '../support/clock.js';
import { Failure } from '../support/errors.js';
import { createLog, type LogLevel } from '../support/log.js';
import { byName, parseRequest, SEED, typedChoice } from '../support/schema.js';
import { formatElements } from '../world/normalise.js';
import { loadWorld, parseWorld } from '../world/load.js';
import { CONTACT_LAWS } from '../world/world.js';
import { stopWithProcess } from './process-guard.js';
import { LibrarySession } from './session.js';
import type { Session, SessionOptions } from './types.js';

const OPTIONS = z.strictObject({
  world: z.union([z.string(), z.array(z.looseObject({}))], 'must be a file’s name or a list of elements'),
  seed: SEED.default(DEFAULT_SETTINGS.seed),
  devices: z.array(z.string()).default([]),
  lockstep: z.boolean().optional(),
  contacts: typedChoice(CONTACT_LAWS).optional(),
  model: typedChoice(MODEL_NAMES).default(DEFAULT_SETTINGS.model),
  modelProfiles: byName(z.string()).default({}),
  noise: z.boolean().default(DEFAULT_SETTINGS.noise),
  record: z.string().optional(),
  commandTimeout: z.number().min(0).default(DEFAULT_SETTINGS.commandTimeout),
  log: z
    .custom<(level: LogLevel, line: string) => void>((log) => typeof log === 'function', 'must be a function')
    .optional(),
});

/** Opens an arena in this process. With devices, it resolves once all of them are online, and fails if one is not. */
export async function openSession(options: SessionOptions): Promise<Session> {
  const {
    world: given,
    devices,
    modelProfiles,
    record: target,
    log: write,
    ...settings
  } = parseRequest(OPTIONS, options, 'The argument of openSession');
  const log = createLog({
    level: write ? 'info' : 'warn',
    clock: systemClock,
    write: write ?? ((_, line) => console.error(`robobridge: ${line}`)),
  });
  const { world, warnings } =
    typeof given === 'string' ? loadWorld(given) : parseWorld(formatElements(given), 'world');
  warnings.forEach(log.warn);
  const profiles = Object.entries(modelProfiles).map((entry) => entry.join('='));
  const core = new Core(world, {
    ...settings,
    log,
    lockstep: settings.lockstep ?? devices.length === 0,
    devices: devices.map((text) => parseDeviceSpec(text)),
    links: systemLinks(),
    profiles: loadModelProfiles(profiles, world, settings.model),
  });
  core.programs.on('print', (robot, text) => log.info(`${robot}: ${text}`));
  try {
    if (target !== undefined) await record(core, target);
    if (!core.lockstep) stopWithProcess(core);
    await core.start();
    checkOnline(core);
    // Time 0 is now, and not when the first device was called.
    if (devices.length > 0) core.bridge.restart();
    if (world.robots.some(({ program }) => program !== undefined))
      await (await import('../program-files/start.js')).giveStartPrograms(core, []);
    return new LibrarySession(core);
  } catch (error) {
    await core.close();
    throw error;
  }
}

/** A script that went on would drive a virtual robot, or none, and take that for the real one. */
function checkOnline({ devices }: Core): void {
  for (const { spec, connection } of devices.fleet.devices)
    if (connection.state === 'offline') throw new Failure(`${spec.label}: ${connection.fault}`);
}
