import type { CommandModule } from 'yargs';
import type { Ignored } from '../../bridge/source.js';
import type { ArenaState } from '../../bridge/state.js';
import { printable, quote } from '../../support/text.js';
import { askDaemon, robotPath, withAddress } from '../daemon-client.js';
import { formatStatus } from '../status-table.js';

interface ListedDevice {
  readonly address: string;
  readonly fault: string | null;
  readonly robot: string | null;
}

export const statusCommand: CommandModule = {
  command: 'status',
  describe: 'Show the running daemon’s robots, controllers and links',
  builder: (parser) =>
    withAddress(parser).option('json', { describe: 'Print the state as JSON', type: 'boolean' }),
  async handler(given) {
    const state = (await askDaemon(given, 'GET', '/api/state')) as ArenaState;
    if (given.json) return console.log(JSON.stringify(state));
    const playback = await askDaemon(given, 'GET', '/api/playback').catch(() => undefined);
    console.log(formatStatus(state, playback !== undefined));
    // A replay has no such route.
    const { devices = [] } = (await askDaemon(given, 'GET', '/api/devices').catch(() => ({}))) as {
      devices?: ListedDevice[];
    };
    for (const { address, fault } of devices.filter(({ robot }) => robot === null))
      console.log(printable(`The device ${address} has no robot yet: ${fault ?? 'it is being called.'}`));
  },
};

/** `command` is a verb, with one argument at most. `ask` gives what to print. */
function change(
  command: string,
  describe: string,
  ask: (
    post: (path: string, content?: object) => Promise<object>,
    argument: string | undefined,
  ) => Promise<string>,
): CommandModule {
  const [, name] = command.split(/ [<[]|[>\]]/);
  return {
    command,
    describe,
    builder: (parser) => withAddress(name ? parser.positional(name, { type: 'string' }) : parser),
    async handler(given) {
      const argument = name ? (given[name] as string | undefined) : undefined;
      console.log(printable(await ask((path, content) => askDaemon(given, 'POST', path, content), argument)));
    },
  };
}

export const changeCommands = [
  change('stop', 'The emergency stop: halt every robot until resume', (post) =>
    post('/api/stop').then(() => 'Stopped. "robobridge resume" lifts it.'),
  ),
  change('resume', 'Lift the emergency stop', (post) =>
    post('/api/resume').then(
      ({ ignored }: Partial<Ignored>) => ignored ?? 'Resumed. Each robot waits for a new command.',
    ),
  ),
  change('reset', 'Stop every robot, and put virtual robots and bodies back', (post) =>
    post('/api/reset').then(() => 'Reset. Each robot waits for a new command.'),
  ),
  change('mark <label>', 'Label this moment in the recording', (post, label) =>
    post('/api/mark', { label }).then(() => `Marked ${quote(label)}.`),
  ),
  change(
    'place [name]',
    'Say that a real robot, or every one, is on its start mark now',
    async (post, name) => {
      const { placed } = (await post(name === undefined ? '/api/place' : robotPath(name, 'place'))) as {
        placed: string[];
      };
      return `${placed.join(', ')} ${placed.length === 1 ? 'is on its start mark' : 'are on their start marks'}.`;
    },
  ),
  change('release <name>', 'Stop a robot and free it from its controller', (post, name = '') =>
    post(robotPath(name, 'release')).then(() => `${name} is stopped and free.`),
  ),
  change('identify <name>', 'Blink a robot’s LEDs', (post, name = '') =>
    post(robotPath(name, 'identify')).then(() => `${name} is blinking.`),
  ),
];
