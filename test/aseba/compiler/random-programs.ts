import { Random } from '../../../src/support/random.js';

/** What the random programs assume. */
export const DEFINITIONS = {
  events: [
    { name: 'ping', size: 0 },
    { name: 'one', size: 1 },
    { name: 'three', size: 3 },
  ],
  constants: new Map([['GIVEN', 6]]),
};

const SCALARS = ['a', 'b', 'größe', 'x.y', 'motor.left.target'];
const ARRAYS = { u: 3, v: 3, w: 8, 'prox.horizontal': 7 };
const ARITHMETIC = ['+', '-', '*', '/', '%', '|', '^', '&', '<<', '>>'];
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>='];
const NUMBERS = [
  0,
  1,
  -1,
  2,
  4,
  64,
  3,
  -7,
  200,
  2047,
  2048,
  -2047,
  -2048,
  32767,
  '0xffff',
  '0b101',
  'GIVEN',
  'K',
];

/** A program that uses the whole language. About one in twenty has a fault that only folding shows. */
export function randomProgram(seed) {
  const random = new Random(seed);
  const below = (limit) => Math.floor(random.uniform(0, limit));
  const pick = (items) => items[below(items.length)];
  const choose = (...makers) => pick(makers)();
  const times = (count, make) => Array.from({ length: count }, make);
  const bracketed = (text) => (random.chance(0.6) ? `(${text})` : text);

  function place(size, depth) {
    const [name, length] = pick(Object.entries(ARRAYS).filter(([, length]) => length >= size));
    const first = below(length - size + 1);
    if (size > 1) return length === size ? name : `${name}[${first}:${first + size - 1}]`;
    return choose(
      () => pick(SCALARS),
      () => pick(SCALARS),
      () => `${name}[${first}]`,
      () => `${name}[${pick(SCALARS)}${depth > 0 ? ` + ${bracketed(`1 & ${numbers(1, depth - 1)}`)}` : ''}]`,
    );
  }

  function numbers(size = 1, depth = 2) {
    const cut = 1 + below(size - 1);
    const leaves = [
      () => place(size, depth),
      () => (size === 1 ? String(pick(NUMBERS)) : `[${numbers(1, depth - 1)}, ${place(size - 1, 0)}]`),
    ];
    if (size > 2) leaves.push(() => `[${place(cut, 0)}, [${times(size - cut, () => pick(NUMBERS))}]]`);
    if (depth <= 0) return choose(...leaves);
    const operation = () =>
      bracketed(`${numbers(size, depth - 1)} ${pick(ARITHMETIC)} ${numbers(size, depth - 1)}`);
    return choose(
      ...leaves,
      operation,
      operation,
      () => `${pick(['-', '~', 'abs'])} ${numbers(size, depth - 1)}`,
    );
  }

  function condition(depth = 2) {
    const comparison = () => `${numbers(1, 1)} ${pick(COMPARISONS)} ${numbers(1, 1)}`;
    if (depth === 0) return comparison();
    return choose(
      comparison,
      () => `not ${bracketed(condition(depth - 1))}`,
      () => bracketed(`${condition(depth - 1)} ${pick(['and', 'or'])} ${condition(depth - 1)}`),
    );
  }

  function statement(depth, callable) {
    const size = pick([1, 1, 2, 3]);
    const block = () => times(below(3), () => statement(depth - 1, callable)).join('\n');
    const simple = [
      () => `${place(size, 1)} = ${numbers(size)}`,
      () => `${place(size, 1)} ${pick(ARITHMETIC)}= ${numbers(size, 1)}`,
      () => `${place(size, 1)}${pick(['++', '--'])}`,
      () =>
        pick([
          'emit ping',
          `emit one ${numbers()}`,
          `emit three ${numbers(3)}`,
          `_emit three ${numbers(size)}`,
        ]),
      () => `call math.add(${place(size, 1)}, ${numbers(size, 1)}, ${numbers(size, 1)})`,
      () =>
        pick([
          `call leds.top(${times(3, () => numbers(1, 1))})`,
          `call deque.push_back(w, ${numbers(size)})`,
        ]),
      () => (callable.length > 0 ? `callsub ${pick(callable)}` : 'return'),
    ];
    if (depth === 0) return choose(...simple);
    const elseifs = () => times(below(3), () => `elseif ${condition(1)} then\n${block()}\n`).join('');
    return choose(
      ...simple,
      () => `if ${condition()} then\n${block()}\n${elseifs()}${pick(['', `else\n${block()}\n`])}end`,
      () => `when ${condition()} do\n${block()}\nend`,
      () => `while ${pick(SCALARS)} < 3 and ${condition(1)} do\n${block()}\nend`,
      () =>
        `for ${place(1, 0)} in ${pick(['0:3', '2:2', '-2:GIVEN step 3', '5:-1 step -2'])} do\n${block()}\nend`,
    );
  }

  const code = (callable) => times(below(4), () => statement(2, callable)).join('\n');
  return [
    `const K = ${pick(NUMBERS.slice(0, 9))} + GIVEN # a remark`,
    `var a = ${pick(NUMBERS)} var b #* a longer\nremark *# var größe = a var x.y`,
    `var u[3] = 1, -2, 3 var v[] = [a, u[0:1]] var w[GIVEN + 2]`,
    code(['first']),
    `sub first\n${code(['second'])}`,
    `onevent ${pick(['prox', 'three', 'timer1'])}\n${code([])}`,
    // It must not end in a conditional return, where Aseba's own compiler is wrong.
    `sub second\n${code([])}\n${pick(['a = 1', 'a = 1 return'])}`,
    `onevent ${pick(['button.center', 'ping'])}\n${code(['first', 'second'])}`,
  ].join('\n');
}
