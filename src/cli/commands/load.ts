import type { CommandModule } from 'yargs';
import { readProgram } from '../../program-files/read.js';
import { languageOf } from '../../programs/compile.js';
import { CompileError, type Position } from '../../programs/language.js';
import type { Ending } from '../../programs/program.js';
import { Failure, InputError, Refusal } from '../../support/errors.js';
import { printable, quote } from '../../support/text.js';
import { askDaemon, robotPath, withAddress } from '../daemon-client.js';
import { NODE_OPTION, PROGRAM_FILE, warnIfEmpty } from './compile.js';

const ROBOT = { describe: 'A robot’s name', type: 'string', demandOption: true } as const;
const GROUP = {
  describe: 'The group for which the robot is reserved',
  type: 'string',
  requiresArg: true,
} as const;

export const loadCommand: CommandModule<object, { robot: string; file: string; node: string | undefined }> = {
  command: 'load <robot> <file>',
  describe: 'Compile a program, and run it on a robot of the running daemon',
  builder: (parser) =>
    withAddress(parser)
      .positional('robot', ROBOT)
      .positional('file', PROGRAM_FILE)
      .option('node', NODE_OPTION)
      .option('group', GROUP),
  async handler(given) {
    const { robot, file, node, group } = given;
    const source = readProgram(file);
    const body = { language: languageOf(source).name, text: source.text, node, group };
    const reply = await askDaemon(given, 'POST', robotPath(robot, 'program'), body).catch(
      (error: unknown) => {
        throw faultIn(file, error) ?? error;
      },
    );
    checkStillRuns(robot, reply);
    if ('words' in reply) warnIfEmpty(file, Number(reply.words));
    console.log(printable(`${robot} runs ${file}. "robobridge release" stops it.`));
  },
};

export const goCommand: CommandModule<object, { robots: string[]; group: string | undefined }> = {
  command: 'go <robots..>',
  describe: 'Start the program that a robot has loaded',
  builder: (parser) =>
    withAddress(parser)
      .positional('robots', { ...ROBOT, array: true })
      .option('group', GROUP),
  async handler(given) {
    for (const robot of given.robots) {
      checkStillRuns(
        robot,
        await askDaemon(given, 'POST', robotPath(robot, 'program/run'), { group: given.group }),
      );
      console.log(printable(`${robot} runs its program.`));
    }
  },
};

function checkStillRuns(robot: string, { ending }: { ending?: Ending }): void {
  if (ending && ending.kind !== 'finished')
    throw new Failure(`The program of ${quote(robot)} ended at once: ${ending.reason}.`);
}

/** The daemon's refusal, if the file is to blame. */
function faultIn(file: string, error: unknown): InputError | undefined {
  if (!(error instanceof Refusal && 'reason' in error.details)) return undefined;
  const reason = String(error.details.reason);
  return 'line' in error.details
    ? new CompileError(reason, error.details as unknown as Position, file)
    : new InputError(`${file}: ${reason}`);
}
