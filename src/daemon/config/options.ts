import type { Options } from 'yargs';
import { z } from 'zod';
import { MODEL_NAMES } from '../../arena/model-names.js';
import { DEFAULT_SETTINGS } from '../../bridge/settings.js';
import { SENSOR_MODES } from '../../devices/sensor-mode.js';
import { LOG_LEVELS } from '../../support/log.js';
import { SEED, typedChoice, typedNumber } from '../../support/schema.js';
import { CONTACT_LAWS } from '../../world/world.js';
import { CAMERA_OPTIONS } from './camera.js';
import { withPaths } from './paths.js';
import { PROGRAM_OPTIONS } from './programs.js';
import { RECORDING_OPTIONS } from './recording.js';
import { TDM_OPTIONS } from './tdm.js';
import { TRIAL_OPTIONS } from './trials.js';
import { list, ONE_YEAR, port, seconds, text, token } from './values.js';

const DAEMON_OPTIONS = z.object({
  world: text.optional().describe('A world file, or the name of a shipped one such as sumo.json'),
  device: list
    .default([])
    .describe(
      '[ROBOT=]ADDRESS of a real robot: /dev/ttyACM0, tcp://HOST:PORT, ble:NAME or emulated. Repeatable',
    ),
  host: z
    .string()
    .optional()
    .describe('Where RobWorld and Aseba clients connect, in place of the world’s host'),
  port: port.optional().describe('The RobWorld port, in place of the world’s; 0 picks a free one'),
  'web-host': text.default('127.0.0.1').describe('The address of the viewer and the API'),
  'web-port': port.default(44480).describe('The port of the viewer and the API'),
  'web-token': token
    .optional()
    .describe('A secret that every change but stop needs. Off loopback, nothing can be changed without one'),
  'aseba-port': port.optional().describe('Make the k-th Thymio (from 0) an Aseba target on this port + k'),
  advertise: z.boolean().default(false).describe('Announce the Aseba targets by zeroconf, for Thymio Suite'),
  ...TDM_OPTIONS,
  ...PROGRAM_OPTIONS,
  sensors: typedChoice(SENSOR_MODES)
    .default(DEFAULT_SETTINGS.sensors)
    .describe('What a physical robot reports'),
  'command-timeout': seconds
    .default(DEFAULT_SETTINGS.commandTimeout)
    .describe('Seconds that a physical robot keeps moving without a request; 0 for no limit'),
  'fix-timeout': seconds
    .default(DEFAULT_SETTINGS.fixTimeout)
    .describe('Seconds that a physical robot may move without a pose fix; 0 for no limit'),
  ...CAMERA_OPTIONS,
  margin: typedNumber(z.number().min(0).max(100))
    .default(DEFAULT_SETTINGS.margin)
    .describe('Centimetres to keep between physical robots'),
  'edge-stop': z
    .boolean()
    .default(DEFAULT_SETTINGS.edgeStop)
    .describe('Stop a real Thymio at a table’s edge; --no-edge-stop for black tape'),
  allow: list.default([]).describe('An address or CIDR range that may move physical robots. Repeatable'),
  'allow-origin': list.default([]).describe('A web site that may move physical robots. Repeatable'),
  seed: typedNumber(SEED)
    .default(DEFAULT_SETTINGS.seed)
    .describe('The same seed and commands give the same run'),
  noise: z
    .boolean()
    .default(DEFAULT_SETTINGS.noise)
    .describe('Motor and sensor noise; --no-noise turns it off'),
  model: typedChoice(MODEL_NAMES)
    .default(DEFAULT_SETTINGS.model)
    .describe('How virtual robots move and sense'),
  contacts: typedChoice(CONTACT_LAWS).optional().describe('The law of contact, in place of the world’s'),
  'model-profile': withPaths(list, (entry, locate) => entry.replace(/(?<==).*\.json$/, locate))
    .default([])
    .describe(
      'ROBOT=FILE: under --model realistic, that virtual robot drives as the calibrated one does. Repeatable',
    ),
  lockstep: z
    .boolean()
    .default(false)
    .describe('Move time only when every stepping client waits, and as fast as the machine can'),
  ...RECORDING_OPTIONS,
  duration: typedNumber(z.number().positive().max(ONE_YEAR))
    .optional()
    .describe('End after this many seconds'),
  demo: z
    .boolean()
    .default(false)
    .describe('Let the first two robots fight a sumo bout until a client takes them'),
  'state-dir': text
    .optional()
    .describe(
      'The folder for the state (default: one for each --web-port, under $XDG_STATE_HOME/robobridge)',
    ),
  state: z
    .boolean()
    .default(true)
    .describe('Keep the emergency stop, poses and unsaved edits through a restart; --no-state turns it off'),
  'log-level': typedChoice(LOG_LEVELS).default('info').describe('How much to log'),
});

/** Every option, by the name that it has as a flag and in a configuration file. */
export const OPTIONS = DAEMON_OPTIONS.extend(TRIAL_OPTIONS);

export type Settings = z.output<typeof OPTIONS>;
export type OptionName = keyof Settings;
export const ALL_OPTION_NAMES = OPTIONS.keyof().options;
/** Those that the daemon takes. */
export const OPTION_NAMES = DAEMON_OPTIONS.keyof().options;

/** The options as yargs flags. Values stay text and have no defaults, since the schema sees to both. */
export function flags(names: readonly OptionName[]): Record<string, Options> {
  const defaults = OPTIONS.parse({});
  const entries = names.map((name): [string, Options] => {
    const schema = OPTIONS.shape[name];
    const [inner, fallback] = [schema.unwrap(), defaults[name]];
    const describe = schema.description;
    if (typeof fallback === 'boolean') return [name, { describe, type: 'boolean' }];
    const common: Options = { describe, type: 'string', requiresArg: true };
    if (Array.isArray(fallback)) return [name, { ...common, array: true }];
    const choice = inner instanceof z.ZodPipe ? inner.out : undefined;
    const choices = choice instanceof z.ZodEnum ? `: ${choice.options.join(', ')}` : '';
    const note = fallback === undefined ? '' : ` (default ${fallback})`;
    return [name, { ...common, describe: `${describe}${choices}${note}` }];
  });
  const config: Options = {
    describe: 'A JSON file that can hold every option; flags win',
    type: 'string',
    requiresArg: true,
  };
  return { ...Object.fromEntries(entries), config };
}
