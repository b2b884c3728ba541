import { BinaryOperator, UnaryOperator } from '../opcodes.js';
import { divisionByZero, nodeError } from './fault.js';

// Results may exceed 16 bits. They wrap when they are stored.

export function divide(dividend: number, divisor: number): number {
  if (divisor === 0) throw divisionByZero();
  return Math.trunc(dividend / divisor);
}

export function applyUnary(operator: number, value: number): number {
  switch (operator) {
    case UnaryOperator.negate:
      return -value;
    case UnaryOperator.absolute:
      return Math.abs(value);
    case UnaryOperator.bitNot:
      return ~value;
    default:
      throw nodeError(`There is no unary operator ${operator}`);
  }
}

export function applyBinary(operator: number, a: number, b: number): number {
  switch (operator) {
    case BinaryOperator.shiftLeft:
      return a << b;
    case BinaryOperator.shiftRight:
      return a >> b;
    case BinaryOperator.add:
      return a + b;
    case BinaryOperator.subtract:
      return a - b;
    case BinaryOperator.multiply:
      return a * b;
    case BinaryOperator.divide:
      return divide(a, b);
    case BinaryOperator.modulo:
      return a - divide(a, b) * b;
    case BinaryOperator.bitOr:
      return a | b;
    case BinaryOperator.bitXor:
      return a ^ b;
    case BinaryOperator.bitAnd:
      return a & b;
    case BinaryOperator.equal:
      return Number(a === b);
    case BinaryOperator.notEqual:
      return Number(a !== b);
    case BinaryOperator.greater:
      return Number(a > b);
    case BinaryOperator.greaterOrEqual:
      return Number(a >= b);
    case BinaryOperator.less:
      return Number(a < b);
    case BinaryOperator.lessOrEqual:
      return Number(a <= b);
    case BinaryOperator.or:
      return Number(a !== 0 || b !== 0);
    case BinaryOperator.and:
      return Number(a !== 0 && b !== 0);
    default:
      throw nodeError(`There is no binary operator ${operator}`);
  }
}
