import { Refusal } from '../../support/errors.js';
import { toInt16 } from '../../support/numbers.js';
import { instructionLength, Opcode, opcodeOf, operandOf, signedOperandOf } from '../opcodes.js';
import type { Code, Handler } from './assembler.js';
import type { GuardMemory } from './memory.js';
import { isReserved } from './shadows.js';

/** These write flash, or restart the robot into a stored program that no guard watches. */
const FORBIDDEN_NATIVES = ['_system.settings.flash', '_system.reboot', '_rf.nodeid', '_rf.setup'];

export interface CheckedProgram {
  readonly handlers: readonly Handler[];
  /** The address of each instruction. */
  readonly starts: ReadonlySet<number>;
}

/** A robot trusts its bytecode blindly, so anything that could leave the program's bounds is refused here. */
export function checkProgram(program: Code, memory: GuardMemory): CheckedProgram {
  const tableEnd = program[0] ?? 0;
  if (tableEnd % 2 === 0 || tableEnd > program.length)
    throw new Refusal('The bytecode does not begin with an event table. Compile and load it again.');
  const starts = new Set<number>();
  for (let pc = tableEnd; pc < program.length; pc += instructionLength(program[pc] ?? 0)) starts.add(pc);

  const handlers: Handler[] = [];
  for (let entry = 1; entry < tableEnd; entry += 2) {
    const [event = 0, address = 0] = program.slice(entry, entry + 2);
    if (!starts.has(address)) throw refusal(entry + 1, 'names a handler outside the program');
    handlers.push({ event, address });
  }
  for (const pc of starts) {
    const problem = problemAt(pc, program, starts, memory);
    if (problem) throw refusal(pc, problem);
  }
  return { handlers, starts };
}

function refusal(pc: number, problem: string): Refusal {
  return new Refusal(`The program was not loaded: word ${pc} ${problem}.`);
}

function problemAt(pc: number, program: Code, starts: Set<number>, memory: GuardMemory): string | undefined {
  const [word = 0, second = 0, third = 0] = program.slice(pc, pc + 3);
  if (pc + instructionLength(word) > program.length) return 'is cut short';
  const { natives, variablesSize } = memory.description;
  const operand = operandOf(word);
  const goesTo = (address: number): string | undefined =>
    starts.has(address) ? undefined : 'jumps outside the program';
  const reads = (address: number, size: number): string | undefined =>
    address + size > variablesSize ? 'reaches past the last variable' : undefined;
  const writes = (size: number): string | undefined =>
    isReserved(memory, operand, size)
      ? 'writes a variable that only robobridge may write, such as a sensor'
      : reads(operand, size);

  switch (opcodeOf(word)) {
    case Opcode.load:
      return reads(operand, 1);
    case Opcode.loadIndirect:
      return reads(operand, second);
    case Opcode.emit:
      return reads(second, third);
    case Opcode.store:
      return writes(1);
    case Opcode.storeIndirect:
      return writes(second);
    case Opcode.jump:
      return goesTo(pc + signedOperandOf(word));
    case Opcode.branch:
      return goesTo(pc + toInt16(second));
    case Opcode.subroutineCall:
      return goesTo(operand);
    case Opcode.nativeCall: {
      const name = natives[operand]?.name;
      if (name === undefined) return 'calls a function that this robot lacks';
      return FORBIDDEN_NATIVES.includes(name) ? `calls ${name}, which robobridge does not allow` : undefined;
    }
    default:
      return opcodeOf(word) > Opcode.subroutineReturn ? 'is no instruction' : undefined;
  }
}
