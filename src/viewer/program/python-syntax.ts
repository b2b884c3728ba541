import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  snippetCompletion,
} from '@codemirror/autocomplete';
import { localCompletionSource, pythonLanguage } from '@codemirror/lang-python';
import { indentUnit } from '@codemirror/language';
import { type Extension, Prec } from '@codemirror/state';
import { hoverTooltip, keymap } from '@codemirror/view';
import { has, type Parts } from '../../programs/blocks/parts.js';
import { ROBOT_FUNCTIONS } from '../../programs/python/functions.js';
import { t } from '../texts/program.js';

const HELP = hoverTooltip(({ state }, position) => {
  const word = state.wordAt(position);
  const found =
    word &&
    ROBOT_FUNCTIONS.find(
      ({ name }) => state.sliceDoc(Math.max(0, word.from - 6), word.to) === `robot.${name}`,
    );
  if (!found) return null;
  const textContent = `${found.name}(${found.parameters.join(', ')}): ${t(`robot.${found.name}`)}`;
  const dom = Object.assign(document.createElement('div'), { className: 'help', textContent });
  return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
});

/** It completes the program's own names, and those functions of `robot` that this kind of robot has a use for. */
export function pythonSyntax(parts: Parts | undefined): Extension {
  const options = ROBOT_FUNCTIONS.filter(({ needs }) => !needs || !parts || has(parts, needs)).map(
    ({ name, parameters }): Completion => {
      const slots = parameters.filter((each) => !each.includes('=')).map((each) => `\${${each}}`);
      const detail = `(${parameters.join(', ')})`;
      return snippetCompletion(`${name}(${slots.join(', ')})\${}`, {
        label: name,
        detail,
        info: t(`robot.${name}`),
      });
    },
  );
  const complete = (context: CompletionContext): CompletionResult | null => {
    if (context.tokenBefore(['Comment', 'String'])) return null;
    const typed = context.matchBefore(/\brobot\.\w*/);
    if (typed) return { from: typed.from + 'robot.'.length, options, validFor: /^\w*$/ };
    const own = localCompletionSource(context);
    // Enter takes a completion, and must not lengthen a name that is whole.
    return own && { ...own, validFor: undefined, options: isWhole(own, context) ? [] : own.options };
  };
  return [
    pythonLanguage,
    indentUnit.of('    '),
    autocompletion({ override: [complete], icons: false }),
    Prec.highest(keymap.of([{ key: 'Tab', run: acceptCompletion }])),
    HELP,
  ];
}

const isWhole = ({ from, options }: CompletionResult, { state, pos }: CompletionContext): boolean =>
  options.some(({ label }) => label === state.sliceDoc(from, pos));
