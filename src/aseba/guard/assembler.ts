import { BinaryOperator, instruction, Opcode, signedOperandOf, UnaryOperator } from '../opcodes.js';

/** Bytecode whose jumps are all relative, so that pieces can be joined and put anywhere. */
export type Code = readonly number[];

type Operator = keyof typeof BinaryOperator;
export type Condition = readonly [left: Code, operator: Operator, right: Code];

const END: Code = [instruction(Opcode.stop)];

export function constant(value: number): Code {
  const small = instruction(Opcode.smallImmediate, value);
  return signedOperandOf(small) === value ? [small] : [instruction(Opcode.largeImmediate), value & 0xffff];
}

export function load(address: number): Code {
  return [instruction(Opcode.load, address)];
}

export function assign(address: number, value: Code): Code {
  return [...value, instruction(Opcode.store, address)];
}

export function absolute(value: Code): Code {
  return [...value, instruction(Opcode.unary, UnaryOperator.absolute)];
}

/** Applies an operator from left to right. */
export function compute(operator: Operator, first: Code, ...others: Code[]): Code {
  const apply = instruction(Opcode.binary, BinaryOperator[operator]);
  return [...first, ...others.flatMap((operand) => [...operand, apply])];
}

export function increase(address: number, amount: Code): Code {
  return assign(address, compute('add', load(address), amount));
}

/** `distance` counts from the jump itself. */
export function jump(distance: number): Code {
  return [instruction(Opcode.jump, distance)];
}

export function branch([left, operator, right]: Condition, then: Code[], otherwise: Code[] = []): Code {
  const no = otherwise.flat();
  const yes = [...then.flat(), ...(no.length > 0 ? jump(no.length + 1) : [])];
  const test = [instruction(Opcode.branch, BinaryOperator[operator]), yes.length + 2];
  return [...left, ...right, ...test, ...yes, ...no];
}

/** A native pops the address of its first argument first, and the length of its arrays last. */
export function callNative(index: number, addresses: readonly Code[], length: Code = []): Code {
  return [...length, ...addresses.toReversed().flat(), instruction(Opcode.nativeCall, index)];
}

/** A whole program: the event table, and then these handlers, each with the id of its event. */
export function linkHandlers(handlers: readonly (readonly [event: number, code: Code])[]): Code {
  const tableLength = 1 + 2 * handlers.length;
  const table = [tableLength];
  const bodies: number[] = [];
  for (const [event, code] of handlers) {
    table.push(event, tableLength + bodies.length);
    bodies.push(...code, ...END);
  }
  return [...table, ...bodies];
}
