import { BinaryOperator, instruction, Opcode, signedOperandOf, UnaryOperator } from '../opcodes.js';

/** Bytecode whose jumps are all relative, so that pieces can be joined and put anywhere. */
export type Code = readonly number[];

type Operator = keyof typeof BinaryOperator;
export type Condition = readonly [left: Code, operator: Operator, right: Code];

export const END: Code = [instruction(Opcode.stop)];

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

/** A native pops the address of its first argument first. */
export function callNative(index: number, addresses: readonly number[]): Code {
  return [...addresses.toReversed().flatMap(constant), instruction(Opcode.nativeCall, index)];
}

export interface Handler {
  readonly event: number;
  readonly address: number;
}

export function eventTableLength(handlerCount: number): number {
  return 1 + 2 * handlerCount;
}

export function eventTable(handlers: readonly Handler[]): Code {
  return [eventTableLength(handlers.length), ...handlers.flatMap(({ event, address }) => [event, address])];
}
