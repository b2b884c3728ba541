import type { CommandModule } from 'yargs';
import { printable } from '../../support/text.js';
import { loadWorld } from '../../world/load.js';
import type { World } from '../../world/world.js';
import { endWhenOutputCloses, printWarnings } from '../console/streams.js';

export const checkCommand: CommandModule<object, { file: string; json: boolean }> = {
  command: 'check <file>',
  describe: 'Validate a world file',
  builder: (parser) =>
    parser
      .positional('file', {
        describe: 'A world file, or the name of a shipped one',
        type: 'string',
        demandOption: true,
      })
      .option('json', { describe: 'Print it normalised, as a world file', type: 'boolean', default: false })
      .example('$0 check old.world --json > clean.json', 'Tidy a world; keep the copy in the same folder'),
  handler({ file, json }) {
    endWhenOutputCloses();
    const { world, normalised, warnings } = loadWorld(file);
    printWarnings(warnings);
    const elements = normalised.map((element) => `  ${JSON.stringify(element)}`);
    const report = json
      ? `[\n${elements.join(',\n')}\n]`
      : printable(`${file} is valid: ${summarise(world)}.`);
    process.stdout.write(`${report}\n`);
  },
};

function summarise({ width, height, robots, bodies, railways = [] }: World): string {
  const count = ({ length }: readonly unknown[], one: string, many: string): string =>
    `${length} ${length === 1 ? one : many}`;
  const parts = [
    `${width} x ${height} cm`,
    count(robots, 'robot', 'robots'),
    count(bodies, 'body', 'bodies'),
  ];
  if (railways.length > 0) parts.push(count(railways, 'railway', 'railways'));
  return parts.join(', ');
}
