import { Refusal } from '../../support/errors.js';
import { toInt16 } from '../../support/numbers.js';
import {
  BinaryOperator,
  instructionLength,
  Opcode,
  opcodeOf,
  operandOf,
  OPERATOR_MASK,
  signedOperandOf,
  UnaryOperator,
} from '../opcodes.js';
import { MAX_EVENT_WORDS } from '../vm/processor.js';
import type { Code, Handler } from './assembler.js';
import type { GuardMemory } from './memory.js';
import { belongsToGuard } from './shadows.js';

/** These write flash, or restart the robot into a stored program that no guard watches. */
const FORBIDDEN_NATIVES = ['_system.settings.flash', '_system.reboot', '_rf.nodeid', '_rf.setup'];

export interface CheckedProgram {
  readonly handlers: readonly Handler[];
  /** The address of each instruction. */
  readonly starts: ReadonlySet<number>;
}

/** A word on the stack, if it is a constant. */
type Value = number | undefined;

/** One way to reach an instruction. */
interface Visit {
  readonly pc: number;
  /** What the current handler or subroutine has on the stack. */
  readonly values: readonly Value[];
  /** The number of words under those: the callers' own, and their return addresses. */
  readonly beneath: number;
}

/**
 * A robot trusts its bytecode blindly. So this follows every path from every handler, and throws a `Refusal`
 * for anything that could leave the bounds of the program, the stack or the variables.
 */
export function checkProgram(program: Code, memory: GuardMemory): CheckedProgram {
  const tableEnd = program[0] ?? 0;
  if (tableEnd % 2 === 0 || tableEnd > program.length)
    throw new Refusal('The bytecode does not begin with an event table. Compile and load it again.');
  const starts = new Set<number>();
  for (let pc = tableEnd; pc < program.length; pc += instructionLength(program[pc] ?? 0)) starts.add(pc);

  const handlers: Handler[] = [];
  for (let entry = 1; entry < tableEnd; entry += 2) {
    const [event = 0, address = 0] = program.slice(entry, entry + 2);
    if (!starts.has(address)) refuse(entry + 1, 'names a handler outside the program');
    handlers.push({ event, address });
  }

  const visits = handlers.map(({ address }): Visit => ({ pc: address, values: [], beneath: 0 }));
  const depths = new Map<string, number>();
  for (let visit; (visit = visits.pop());) {
    const { pc, values, beneath } = visit;
    const key = `${pc} ${beneath}`;
    if (depths.get(key) === values.length) continue;
    if (depths.has(key)) refuse(pc, 'is reached with more on the stack one way than another');
    depths.set(key, values.length);
    for (const next of follow(visit, program, memory)) {
      if (next.beneath + next.values.length > memory.description.stackSize) refuse(pc, 'overflows the stack');
      // Weaving puts an end behind the last instruction.
      if (starts.has(next.pc)) visits.push(next);
      else if (next.pc !== program.length) refuse(pc, 'jumps outside the program');
    }
  }
  return { handlers, starts };
}

function refuse(pc: number, problem: string): never {
  throw new Refusal(`The program was not loaded: word ${pc} ${problem}.`);
}

/** Checks one instruction, and gives those that can come after it. */
function follow({ pc, values: before, beneath }: Visit, program: Code, memory: GuardMemory): Visit[] {
  const [word = 0, second = 0, third = 0] = program.slice(pc, pc + 3);
  const operand = operandOf(word);
  const { natives, variablesSize } = memory.description;
  const values = [...before];
  const onward: Visit = { pc: pc + instructionLength(word), values, beneath };
  if (onward.pc > program.length) refuse(pc, 'is cut short');

  const pop = (): Value => (values.length > 0 ? values.pop() : refuse(pc, 'takes from an empty stack'));
  const read = (address: number, size: number): void => {
    if (address + size > variablesSize) refuse(pc, 'reaches past the last variable');
  };
  const write = (address: number, size: number): void => {
    if (belongsToGuard(memory, address, size))
      refuse(pc, 'touches a variable that only robobridge may write');
    read(address, size);
  };
  const operate = (operators: Record<string, number>): void => {
    if (!Object.values(operators).includes(word & OPERATOR_MASK)) refuse(pc, 'is no instruction');
    pop();
    if (operators === BinaryOperator) pop();
  };
  const giving = (value?: number): Visit[] => [{ ...onward, values: [...values, value] }];

  switch (opcodeOf(word)) {
    case Opcode.stop:
      return [];
    case Opcode.smallImmediate:
      return giving(signedOperandOf(word) & 0xffff);
    case Opcode.largeImmediate:
      return giving(second);
    case Opcode.load:
      read(operand, 1);
      return giving();
    case Opcode.store:
      pop();
      write(operand, 1);
      return [onward];
    case Opcode.loadIndirect:
      pop();
      read(operand, second);
      return giving();
    case Opcode.storeIndirect:
      pop();
      pop();
      write(operand, second);
      return [onward];
    case Opcode.unary:
      operate(UnaryOperator);
      return giving();
    case Opcode.binary:
      operate(BinaryOperator);
      return giving();
    case Opcode.jump:
      return [{ ...onward, pc: pc + signedOperandOf(word) }];
    case Opcode.branch:
      operate(BinaryOperator);
      return [onward, { ...onward, pc: pc + toInt16(second) }];
    case Opcode.emit:
      if (third > MAX_EVENT_WORDS) refuse(pc, `emits more than ${MAX_EVENT_WORDS} words`);
      read(second, third);
      return [onward];
    case Opcode.nativeCall: {
      const { name, parameters } = natives[operand] ?? refuse(pc, 'calls a function that this robot lacks');
      if (FORBIDDEN_NATIVES.includes(name)) refuse(pc, `calls ${name}, which robobridge does not allow`);
      const addresses = parameters.map(pop);
      const lengths = Array.from({ length: Math.max(0, ...parameters.map(({ size }) => -size)) }, pop);
      // A description does not say which arguments are only read.
      parameters.forEach(({ size }, index) => {
        const address = addresses[index];
        if (address !== undefined) write(address, size > 0 ? size : (lengths[-size - 1] ?? 1));
      });
      return [onward];
    }
    case Opcode.subroutineCall:
      return [onward, { pc: operand, values: [], beneath: beneath + values.length + 1 }];
    case Opcode.subroutineReturn:
      return beneath > 0 && values.length === 0 ? [] : refuse(pc, 'returns to where no call came from');
    default:
      return refuse(pc, 'is no instruction');
  }
}
