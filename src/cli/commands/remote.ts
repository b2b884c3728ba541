import type { Argv, CommandModule } from 'yargs';
import type { ArenaState } from '../../bridge/state.js';
import { printable } from '../../support/text.js';
import { askDaemon } from '../daemon-client.js';
import { flags } from '../options/options.js';
import { formatStatus } from '../status-table.js';

const withAddress = (parser: Argv): Argv => parser.options(flags(['web-host', 'web-port', 'web-token']));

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
  },
};

function change(command: string, describe: string, outcome: (name: string) => string): CommandModule {
  const [verb, argument] = command.split(' ');
  return {
    command,
    describe,
    builder: (parser) => withAddress(argument ? parser.positional('name', { type: 'string' }) : parser),
    async handler(given) {
      const name = String(given.name);
      await askDaemon(
        given,
        'POST',
        argument ? `/api/robots/${encodeURIComponent(name)}/${verb}` : `/api/${verb}`,
      );
      console.log(printable(outcome(name)));
    },
  };
}

export const changeCommands = [
  change(
    'stop',
    'The emergency stop: halt every robot until resume',
    () => 'Stopped. "robobridge resume" lifts it.',
  ),
  change('resume', 'Lift the emergency stop', () => 'Resumed. Each robot waits for a new command.'),
  change(
    'release <name>',
    'Stop a robot and free it from its controller',
    (name) => `${name} is stopped and free.`,
  ),
  change('identify <name>', 'Blink a robot’s LEDs', (name) => `${name} is blinking.`),
];
