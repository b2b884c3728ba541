import { createInterface } from 'node:readline';
import type { CommandModule } from 'yargs';
import { InputError } from '../../support/errors.js';
import { explainIssue } from '../../support/schema.js';
import { printable } from '../../support/text.js';
import { Interpreter } from '../console/interpreter.js';
import { endWhenOutputCloses, printLines } from '../console/streams.js';
import { OPTIONS } from '../../daemon/config/options.js';
import { flags } from '../flags.js';

const SHARED_OPTIONS = OPTIONS.pick({
  world: true,
  seed: true,
  noise: true,
  model: true,
  contacts: true,
  'model-profile': true,
});

export const consoleCommand: CommandModule = {
  command: 'console',
  describe: 'Run a world or a railway level by commands on standard input, with no real time',
  builder: (parser) => {
    const options = flags(SHARED_OPTIONS.keyof().options);
    delete options.config;
    return parser.options(options).epilogue('Type help in the console for its commands.');
  },
  async handler(args) {
    const { data: options, error } = SHARED_OPTIONS.safeParse(args, { reportInput: true });
    if (!options) throw new InputError(error.issues.map(explainIssue).join('\n'));
    endWhenOutputCloses();
    const interpreter = new Interpreter(options, (line) => process.stderr.write(`${printable(line)}\n`));
    if (options.world !== undefined) await interpreter.openWorld(options.world);
    const isTyped = process.stdin.isTTY && process.stderr.isTTY;
    const lines = createInterface({
      input: process.stdin,
      crlfDelay: Infinity,
      ...(isTyped && { output: process.stderr }),
    });
    if (isTyped) lines.prompt();
    for await (const line of lines) {
      await printLines(interpreter.run(line));
      if (interpreter.hasEnded) break;
      if (isTyped) lines.prompt();
    }
    process.stdin.destroy();
  },
};
