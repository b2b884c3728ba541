import type { CommandModule } from 'yargs';
import {
  compileFile,
  describeNode,
  type FileProgram,
  LONGEST_PROGRAM_FILE,
  parseProgramFile,
  thymioNodes,
} from '../../aseba/compiler/program-file.js';
import { firstFreeAddress } from '../../aseba/description.js';
import { EMPTY_PROGRAM } from '../../aseba/opcodes.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../../aseba/thymio/firmware.js';
import { readText } from '../../support/files.js';
import { printable } from '../../support/text.js';
import { endWhenOutputCloses, printWarnings } from '../console/streams.js';

export const PROGRAM_FILE = {
  describe: 'An .aesl file from Studio, VPL or Blockly, or plain Aseba source',
  type: 'string',
  demandOption: true,
} as const;

export const NODE_OPTION = {
  describe: 'The name or id of the node to take, in a file that has several',
  type: 'string',
  requiresArg: true,
} as const;

const THYMIO = thymioMachine(NEWEST_FIRMWARE);

export const compileCommand: CommandModule<
  object,
  { file: string; json: boolean; node: string | undefined }
> = {
  command: 'compile <file>',
  describe: 'Check an Aseba program for a Thymio',
  builder: (parser) =>
    parser
      .positional('file', PROGRAM_FILE)
      .option('json', { describe: 'Print its bytecode and variables', type: 'boolean', default: false })
      .option('node', NODE_OPTION),
  handler({ file, json, node }) {
    endWhenOutputCloses();
    const text = readText(file, LONGEST_PROGRAM_FILE);
    const nodes = node === undefined ? thymioNodes(parseProgramFile(text, file)) : [];
    const results =
      nodes.length > 1
        ? nodes.map((each) => ({
            title: `${file}, node ${describeNode(each)},`,
            program: compileFile(text, THYMIO, { file, node: each.id || each.name }),
          }))
        : [{ title: file, program: compileFile(text, THYMIO, { file, node }) }];

    for (const { title, program } of json ? results.slice(0, 1) : results) {
      if (json && results.length > 1) printWarnings([`${title} is the first of several. See --node.`]);
      const { bytecode, variables } = program;
      warnIfEmpty(title, bytecode.length);
      const report = json
        ? JSON.stringify({ bytecode, variables: Object.fromEntries(variables) })
        : printable(`${title} compiles: ${summarise(program)}.`);
      process.stdout.write(`${report}\n`);
    }
  },
};

export function warnIfEmpty(file: string, words: number): void {
  if (words === EMPTY_PROGRAM.length) printWarnings([printable(`${file} has no code, so it does nothing.`)]);
}

function summarise({ bytecode, variableWords }: FileProgram): string {
  const taken = firstFreeAddress(THYMIO);
  const code = `${bytecode.length} of ${THYMIO.bytecodeSize} words of code`;
  return `${code}, ${variableWords - taken} of ${THYMIO.variablesSize - taken} words of variables`;
}
