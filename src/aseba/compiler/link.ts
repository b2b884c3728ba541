import { quote } from '../../support/text.js';
import type { Description } from '../description.js';
import { instruction, Opcode } from '../opcodes.js';
import { CompileError } from './error.js';
import { Generator, LONGEST_PROGRAM, type StackUse } from './generate.js';
import type { Sections } from './statements.js';
import type { Token } from './tokens.js';

/** The event table in the order of its ids, the handlers in that order, and then the subroutines. */
export function link(
  sections: Sections,
  { bytecodeSize, stackSize }: Description,
  first: Token,
): { bytecode: number[]; lines: number[] } {
  const kept = [...sections.handlers].filter(([, { body }]) => body.length > 0).sort(([a], [b]) => a - b);
  const table = [1 + 2 * kept.length];
  const generator = new Generator(1 + 2 * kept.length, first);
  const handlers = kept.map(([event, section]) => {
    const use = generator.section(section, false);
    table.push(event, use.start);
    return use;
  });
  const subroutines = new Map<string, StackUse>();
  for (const [name, section] of sections.subroutines) subroutines.set(name, generator.section(section, true));

  const { words, origins } = generator;
  const room = Math.min(bytecodeSize, LONGEST_PROGRAM);
  if (words.length > room) {
    const found = `The program takes ${words.length} words, and the robot has room for ${room}.`;
    throw new CompileError(`${found} Put code that repeats into a subroutine.`, origins[room] ?? first);
  }
  const uses = [...handlers, ...subroutines.values()];
  checkStack(uses, subroutines, stackSize);
  for (const { address, name } of uses.flatMap(({ calls }) => calls))
    words[address] = instruction(Opcode.subroutineCall, subroutines.get(name.text)?.start);
  Object.assign(words, table);
  return { bytecode: words, lines: Array.from(origins, (origin?: Token) => origin?.line ?? 0) };
}

/** The VM does not check its stack, so the compiler must. Each subroutine call leaves one word on it. */
function checkStack(uses: StackUse[], subroutines: ReadonlyMap<string, StackUse>, stackSize: number): void {
  const depths = new Map<StackUse, number | 'open'>();
  const tooDeep = (at: Token, advice: string): CompileError =>
    new CompileError(`This needs more than the ${stackSize} words of the robot’s stack. ${advice}`, at);

  function depthOf(use: StackUse): number {
    let deepest = use.depth;
    if (deepest > stackSize) throw tooDeep(use.deepestAt, 'Work it out in several statements.');
    depths.set(use, 'open');
    for (const { name } of use.calls) {
      const callee = subroutines.get(name.text);
      const depth = callee ? (depths.get(callee) ?? depthOf(callee)) : 0;
      if (depth === 'open')
        throw new CompileError(`${quote(name.text)} ends up calling itself. Use a loop instead.`, name);
      if (depth + 1 > stackSize) throw tooDeep(name, 'Nest fewer subroutines.');
      deepest = Math.max(deepest, depth + 1);
    }
    depths.set(use, deepest);
    return deepest;
  }

  for (const use of uses) if (!depths.has(use)) depthOf(use);
}
