import { toAsciiJson } from '../../servers/robworld/replies.js';
import { Failure } from '../../support/errors.js';
import { didYouMean, quote } from '../../support/text.js';
import { linesOf } from '../../daemon/log.js';
import { ArenaCommands, type ArenaSettings } from './arena-commands.js';
import { type Command, type Commands, type Remark, splitFirst, UsageError } from './command.js';
import { RailwayCommands } from './railway-commands.js';

/** "There is no such command". The railway game's transcripts hold it, in Hungarian. */
const NO_SUCH_COMMAND = 'NINCS ILYEN PARANCS';
/** The railway game takes these and does nothing: only `step` moves its time. */
const IGNORED = ['start', 'stop'];

/** Programs read the arena's answers as JSON lines, and would wait for ever for one that went to standard error. */
function errorLine(error: string, code: Failure['code']): string {
  return toAsciiJson({ error, code });
}

/** The console's commands, without its streams. */
export class Interpreter {
  hasEnded = false;
  readonly #arena: ArenaCommands;
  readonly #commands: Map<string, Command>;

  constructor(
    settings: ArenaSettings,
    private readonly remark: Remark,
  ) {
    this.#arena = new ArenaCommands(settings, remark);
    const own: Commands = {
      help: { usage: '', describe: 'List the commands', run: () => this.#help() },
      exit: { usage: '', describe: 'Leave the console', run: () => this.#exit() },
    };
    const railway = new RailwayCommands(remark);
    this.#commands = new Map(Object.entries({ ...this.#arena.commands, ...railway.commands, ...own }));
  }

  async openWorld(file: string): Promise<void> {
    await this.#arena.load(file);
  }

  /** Gives the lines for standard output. A bad command gets a remark, and changes nothing. */
  async *run(line: string): AsyncGenerator<string> {
    const [name, rest] = splitFirst(line);
    const command = this.#commands.get(name);
    if (!command) {
      if (!IGNORED.includes(name)) yield* this.#unknown(name);
      return;
    }
    try {
      if (command.usage === '' && rest !== '') throw new UsageError('It takes no arguments.');
      yield* await command.run(rest);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const usage = error instanceof UsageError ? [`format: ${name} ${command.usage}`.trim()] : [];
      const lines = [...usage, ...(error.message === '' ? [] : linesOf(error))];
      lines.forEach((text) => this.remark(text));
      if (name in this.#arena.commands) yield errorLine(lines.join('\n'), error.code);
    }
  }

  #unknown(name: string): string[] {
    const hint = didYouMean(name, this.#commands.keys()) || ' "help" lists the commands.';
    const message = `There is no command ${quote(name)}.${hint}`;
    if (name !== '') this.remark(message);
    if (!this.#arena.hasWorld) return [NO_SUCH_COMMAND];
    return name === '' ? [] : [errorLine(message, 'invalid')];
  }

  #help(): string[] {
    const rows = [...this.#commands].map(([name, { usage, describe }]) => ({
      call: `${name} ${usage}`,
      describe,
    }));
    const width = Math.max(...rows.map(({ call }) => call.length));
    return rows.map(({ call, describe }) => `${call.padEnd(width)}  ${describe}`);
  }

  #exit(): string[] {
    this.hasEnded = true;
    return [];
  }
}
