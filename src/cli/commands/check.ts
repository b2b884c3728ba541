import { createScanner, parse } from 'jsonc-parser';
import type { CommandModule } from 'yargs';
import { startWarnings } from '../../session/match/start-warnings.js';
import { InputError } from '../../support/errors.js';
import { MEGABYTE, readBytes } from '../../support/files.js';
import { printable } from '../../support/text.js';
import { loadWorld } from '../../world/load.js';
import type { World } from '../../world/world.js';
import { endWhenOutputCloses, printWarnings } from '../console/streams.js';

export const checkCommand: CommandModule<object, { file?: string; config?: string; json: boolean }> = {
  command: 'check [file]',
  describe: 'Validate a world or a configuration',
  builder: (parser) =>
    parser
      .positional('file', {
        describe: 'A world file, the name of a shipped one, or a configuration',
        type: 'string',
      })
      .option('config', {
        describe: 'A configuration, with the files that it names',
        type: 'string',
        requiresArg: true,
      })
      .option('json', { describe: 'Print the world normalised', type: 'boolean', default: false })
      .parserConfiguration({ 'duplicate-arguments-array': false, 'parse-positional-numbers': false })
      .example('$0 check /etc/robobridge/config.json', 'Before restarting the service')
      .example('$0 check old.world --json > clean.json', 'Tidy a world; keep the copy in the same folder'),
  async handler({ file, config, json }) {
    const path = file ?? config;
    if (path === undefined || (file !== undefined && config !== undefined)) {
      throw new InputError(
        'Name one file to check: a world or a configuration. See robobridge check --help.',
      );
    }
    endWhenOutputCloses();
    const isWorld = config === undefined && !isConfiguration(path);
    process.stdout.write(`${isWorld ? checkWorld(path, json) : await checkSettings(path, json)}\n`);
  },
};

/** A world is a list. One element that lacks its brackets still has a type, which no configuration has. */
function isConfiguration(path: string): boolean {
  let text: string;
  try {
    text = new TextDecoder().decode(readBytes(path, MEGABYTE));
  } catch {
    return false;
  }
  const scanner = createScanner(text, true);
  scanner.scan();
  return text[scanner.getTokenOffset()] === '{' && !('type' in Object(parse(text)));
}

function checkWorld(path: string, json: boolean): string {
  const { world, normalised, warnings } = loadWorld(path);
  printWarnings([...warnings, ...startWarnings(world)]);
  if (!json) return printable(`${path} is valid: ${summarise(world)}.`);
  return `[\n${normalised.map((element) => `  ${JSON.stringify(element)}`).join(',\n')}\n]`;
}

async function checkSettings(path: string, json: boolean): Promise<string> {
  const { checkConfiguration } = await import('../service/check-configuration.js');
  const { config, world, warnings } = checkConfiguration(path);
  if (json) throw new InputError(`${path} is a configuration, and --json is for worlds. Leave it out.`);
  printWarnings([...warnings, ...startWarnings(world)]);
  const devices = count(config.devices, 'device');
  return printable(`${path} is a valid configuration, with ${devices} and a world of ${summarise(world)}.`);
}

function count({ length }: readonly unknown[], one: string, many = `${one}s`): string {
  return `${length} ${length === 1 ? one : many}`;
}

function summarise({ width, height, robots, bodies, railways, zones, lines, doors, match }: World): string {
  const extras = Object.entries({ railway: railways, zone: zones, line: lines, door: doors });
  return [
    `${width} x ${height} cm`,
    count(robots, 'robot'),
    count(bodies, 'body', 'bodies'),
    ...extras.flatMap(([name, list]) => (list?.length ? count(list, name) : [])),
    ...(match ? [`a ${match.rule} match`] : []),
  ].join(', ');
}
