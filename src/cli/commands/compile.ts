import type { CommandModule } from 'yargs';
import { describeNode, parseProgramFile, thymioNodes } from '../../aseba/compiler/program-file.js';
import { EMPTY_PROGRAM } from '../../aseba/opcodes.js';
import { readProgram } from '../../program-files/read.js';
import { ASEBA_COMPILER } from '../../programs/aseba/compiler.js';
import { ASEBA, languageOf, loadLanguage } from '../../programs/compile.js';
import type { Source } from '../../programs/language.js';
import { InputError } from '../../support/errors.js';
import { printable } from '../../support/text.js';
import { endWhenOutputCloses, printWarnings } from '../console/streams.js';

export const PROGRAM_FILE = {
  describe: 'A program. Unless its ending tells another language, it is Aseba: plain, or an .aesl file',
  type: 'string',
  demandOption: true,
} as const;

export const NODE_OPTION = {
  describe: 'The name or id of the node to take, in a file that has several',
  type: 'string',
  requiresArg: true,
} as const;

export const compileCommand: CommandModule<
  object,
  { file: string; json: boolean; node: string | undefined }
> = {
  command: 'compile <file>',
  describe: 'Check a program',
  builder: (parser) =>
    parser
      .positional('file', PROGRAM_FILE)
      .option('json', { describe: 'Print its bytecode and variables', type: 'boolean', default: false })
      .option('node', NODE_OPTION),
  async handler({ file, json, node }) {
    endWhenOutputCloses();
    const source = { ...readProgram(file), node };
    const language = languageOf(source);
    if (language === ASEBA) return compileAseba(source, json);
    if (json || node !== undefined)
      throw new InputError(
        `--json and --node are for Aseba, and ${file} is ${language.title}. Leave them out.`,
      );
    (await loadLanguage(language)).compiler.compile(source);
    console.log(printable(`${file} compiles.`));
  },
};

function compileAseba(source: Source & { file: string }, json: boolean): void {
  const { text, file, node } = source;
  const nodes = node === undefined ? thymioNodes(parseProgramFile(text, file)) : [];
  const results =
    nodes.length > 1
      ? nodes.map((each) => ({
          title: `${file}, node ${describeNode(each)},`,
          program: ASEBA_COMPILER.compile({ ...source, node: each.id || each.name }),
        }))
      : [{ title: file, program: ASEBA_COMPILER.compile(source) }];

  for (const { title, program } of json ? results.slice(0, 1) : results) {
    if (json && results.length > 1) printWarnings([`${title} is the first of several. See --node.`]);
    const { bytecode, variables, sizes } = program;
    warnIfEmpty(title, bytecode.length);
    const code = `${sizes.words} of ${sizes.wordsAvailable} words of code`;
    const data = `${sizes.variableWords} of ${sizes.variableWordsAvailable} words of variables`;
    const report = json
      ? JSON.stringify({ bytecode, variables: Object.fromEntries(variables) })
      : printable(`${title} compiles: ${code}, ${data}.`);
    process.stdout.write(`${report}\n`);
  }
}

export function warnIfEmpty(file: string, words: number): void {
  if (words === EMPTY_PROGRAM.length) printWarnings([printable(`${file} has no code, so it does nothing.`)]);
}
