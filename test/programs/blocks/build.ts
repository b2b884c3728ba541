// Writes blocks as Blockly saves them. A variable's id is its name.
import { blocksText } from '../../../src/programs/blocks/file.js';

let count = 0;

/** An input is a number, a block, or a list of blocks that make a stack. */
export function block(type, fields = {}, inputs = {}, more = {}) {
  const connected = Object.entries(inputs).map(([name, input]) => [
    name,
    typeof input === 'number'
      ? { shadow: block('math_number', { NUM: input }) }
      : { block: Array.isArray(input) ? stack(input) : input },
  ]);
  return { type, id: `${type}-${count++}`, fields, inputs: Object.fromEntries(connected), ...more };
}

const stack = (blocks) => blocks.reduceRight((next, first) => ({ ...first, next: { block: next } }));

export const get = (name) => block('variables_get', { VAR: { id: name } });
export const set = (name, VALUE) => block('variables_set', { VAR: { id: name } }, { VALUE });
export const sum = (A, OP, B) => block('math_arithmetic', { OP }, { A, B });
export const compare = (A, OP, B) => block('logic_compare', { OP }, { A, B });
export const join = (A, OP, B) => block('logic_operation', { OP }, { A, B });
export const print = (VALUE, WORD = '') => block('print', { WORD }, { VALUE });
export const drive = (LEFT, RIGHT) => block('drive', {}, { LEFT, RIGHT });
export const forever = (...DO) => block('forever', {}, { DO });

/** The blocks under "when started", and those that lie elsewhere. */
export function program(main, others = [], variables = []) {
  const start = stack([block('start', {}, {}, { x: 0, y: 0 }), ...main]);
  return blocksText({
    blocks: { languageVersion: 0, blocks: [start, ...others] },
    variables: variables.map((name) => ({ name, id: name })),
  });
}
