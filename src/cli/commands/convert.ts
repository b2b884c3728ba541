import { format, parse } from 'node:path';
import type { CommandModule } from 'yargs';
import { InputError, Refusal } from '../../support/errors.js';
import { printable } from '../../support/text.js';
import { saveWorld } from '../../world/edit.js';
import { loadWorld } from '../../world/load.js';
import { endWhenOutputCloses, printWarnings } from '../console/streams.js';

interface ConvertArguments {
  scene: string;
  output: string | undefined;
  force: boolean;
}

export const convertCommand: CommandModule<object, ConvertArguments> = {
  command: 'convert <scene>',
  describe: 'Write an Aseba Playground scene as a world file',
  builder: (parser) =>
    parser
      .positional('scene', {
        describe: 'A .playground file, plain or zipped',
        type: 'string',
        demandOption: true,
      })
      .option('output', {
        alias: 'o',
        describe: 'The world file to write',
        defaultDescription: "the scene's name with .json",
        type: 'string',
        requiresArg: true,
      })
      .option('force', { describe: 'Replace that file if it exists', type: 'boolean', default: false })
      .example('$0 convert maze.playground', 'Write maze.json beside the scene'),
  handler({ scene, output = format({ ...parse(scene), base: undefined, ext: '.json' }), force }) {
    if (typeof output !== 'string' || ['', '-'].includes(output))
      throw new InputError('Give --output one file name. The floor’s image is written beside that file.');
    endWhenOutputCloses();
    const loaded = loadWorld(scene);
    printWarnings(loaded.warnings);
    try {
      const written = saveWorld(loaded, output, { overwrite: force });
      process.stdout.write(`${printable(`Wrote ${written.join(' and ')}.`)}\n`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const cure = error.code === 'conflict' ? ' Name another file with --output, or add --force.' : '';
      throw new InputError(`${error.message}${cure}`);
    }
  },
};
