/** The top four bits of an instruction. The other twelve are its operand. */
export const Opcode = {
  stop: 0x0,
  smallImmediate: 0x1,
  largeImmediate: 0x2,
  load: 0x3,
  store: 0x4,
  loadIndirect: 0x5,
  storeIndirect: 0x6,
  unary: 0x7,
  binary: 0x8,
  jump: 0x9,
  branch: 0xa,
  emit: 0xb,
  nativeCall: 0xc,
  subroutineCall: 0xd,
  subroutineReturn: 0xe,
} as const;

export const UnaryOperator = { negate: 0, absolute: 1, bitNot: 2 } as const;

export const BinaryOperator = {
  shiftLeft: 0x00,
  shiftRight: 0x01,
  add: 0x02,
  subtract: 0x03,
  multiply: 0x04,
  divide: 0x05,
  modulo: 0x06,
  bitOr: 0x07,
  bitXor: 0x08,
  bitAnd: 0x09,
  equal: 0x0a,
  notEqual: 0x0b,
  greater: 0x0c,
  greaterOrEqual: 0x0d,
  less: 0x0e,
  lessOrEqual: 0x0f,
  or: 0x10,
  and: 0x11,
} as const;

/** Parts of the operand of `unary`, `binary` and `branch`. */
export const OPERATOR_MASK = 0xff;
export const WHEN_BIT = 1 << 8;

/** Ids in a program's event table. A user event's id is its message type. */
export const INIT_EVENT = 0xffff;

export function localEventId(index: number): number {
  return INIT_EVENT - 1 - index;
}

/** An event table that holds nothing but its own length. */
export const EMPTY_PROGRAM: readonly number[] = [1];

/** Where the handler of an event begins, or 0 if the program has none. */
export function handlerOf(bytecode: ArrayLike<number>, event: number): number {
  const tableEnd = Math.min(bytecode[0] ?? 0, bytecode.length);
  for (let entry = 1; entry < tableEnd; entry += 2)
    if (bytecode[entry] === event) return bytecode[entry + 1] ?? 0;
  return 0;
}

export function instruction(opcode: number, operand = 0): number {
  return (opcode << 12) | (operand & 0xfff);
}

export function opcodeOf(word: number): number {
  return word >> 12;
}

export function operandOf(word: number): number {
  return word & 0xfff;
}

export function signedOperandOf(word: number): number {
  return (word << 20) >> 20;
}
