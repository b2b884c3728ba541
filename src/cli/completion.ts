import type { Argv, FallbackCompletionFunction } from 'yargs';
import { OPTION_NAMES } from '../daemon/config/options.js';
import { flags } from './flags.js';

/** Adds the `completion` command, and answers the shell when it asks. `commands` are the other commands' names. */
export function addCompletion(parser: Argv, args: readonly string[], commands: readonly string[]): void {
  // yargs would not look into the default command for options.
  if (args[0] === '--get-yargs-completions' && !commands.some((name) => args.includes(name))) {
    parser.options(flags(OPTION_NAMES));
  }
  const complete: FallbackCompletionFunction = (current, _parsed, offerUsual, offer) => {
    const isValue = args.at(-2)?.startsWith('--') && !current.startsWith('-');
    // Offered nothing, the shell completes a path.
    if (isValue) offer([]);
    else offerUsual();
  };
  parser.completion('completion', 'Print a script that gives bash or zsh tab completion', complete);
}
