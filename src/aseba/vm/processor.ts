import { toInt16 } from '../../support/numbers.js';
import type { Description } from '../description.js';
import type { MessageBody } from '../messages.js';
import { Opcode, opcodeOf, operandOf, OPERATOR_MASK, signedOperandOf, WHEN_BIT } from '../opcodes.js';
import { nodeError, outOfBounds, within } from './fault.js';
import type { Native } from './native.js';
import { applyBinary, applyUnary } from './operators.js';

/** The most that a Thymio emits or takes in one event. */
export const MAX_EVENT_WORDS = 32;

/** In steps. They make a loop round a native or an emit about as cheap for the host as any other loop. */
const EMIT_COST = 200;
const NATIVE_COST = 20;
const NATIVE_COST_PER_WORD = 2;

/** A description whose natives can be run. */
export interface Machine<Context> extends Description {
  readonly natives: readonly Native<Context>[];
}

/** The memories and the instruction set. Whatever a program does wrong throws a `Fault`. */
export class Processor<Context> {
  readonly bytecode: Uint16Array;
  readonly variables: Int16Array;
  pc = 0;
  /** Whether a handler has begun and not ended. */
  active = false;
  /** The last result of the `when` at each address. The firmware keeps it in the instruction itself. */
  readonly wasTrue: Uint8Array;
  readonly #stack: Int16Array;
  #depth = 0;

  constructor(
    readonly machine: Machine<Context>,
    readonly context: Context,
    readonly send: (message: MessageBody) => void,
  ) {
    this.bytecode = new Uint16Array(machine.bytecodeSize);
    this.variables = new Int16Array(machine.variablesSize);
    this.wasTrue = new Uint8Array(machine.bytecodeSize);
    this.#stack = new Int16Array(machine.stackSize);
  }

  begin(address: number): void {
    this.pc = address;
    this.#depth = 0;
    this.active = true;
  }

  /** Carries out one instruction, and returns its cost in steps. */
  execute(): number {
    const word = this.#fetch(0);
    const operand = operandOf(word);
    let next = this.pc + 1;
    let cost = 1;
    switch (opcodeOf(word)) {
      case Opcode.stop:
        this.active = false;
        return cost;
      case Opcode.smallImmediate:
        this.#push(signedOperandOf(word));
        break;
      case Opcode.largeImmediate:
        this.#push(this.#fetch(1));
        next++;
        break;
      case Opcode.load:
        this.#push(this.#load(operand));
        break;
      case Opcode.store:
        this.#store(operand);
        break;
      case Opcode.loadIndirect:
        this.#push(this.#load(operand + this.#popIndex()));
        next++;
        break;
      case Opcode.storeIndirect:
        this.#store(operand + this.#popIndex());
        next++;
        break;
      case Opcode.unary:
        this.#push(applyUnary(word & OPERATOR_MASK, this.#pop()));
        break;
      case Opcode.binary:
        this.#push(this.#combine(word));
        break;
      case Opcode.jump:
        next = this.pc + signedOperandOf(word);
        break;
      case Opcode.branch:
        next = this.pc + this.#branch(word);
        break;
      case Opcode.emit:
        this.#emit(operand, this.#fetch(1), this.#fetch(2));
        next += 2;
        cost = EMIT_COST;
        break;
      case Opcode.nativeCall:
        cost = this.#call(operand);
        break;
      case Opcode.subroutineCall:
        this.#push(next);
        next = operand;
        break;
      case Opcode.subroutineReturn:
        next = this.#pop();
        break;
      default:
        throw nodeError(`0x${word.toString(16)} is not an instruction`);
    }
    if (next < 0 || next >= this.bytecode.length) throw nodeError(`There is no bytecode at address ${next}`);
    this.pc = next;
    return cost;
  }

  #fetch(offset: number): number {
    const word = this.bytecode[this.pc + offset];
    if (word === undefined) throw nodeError(`There is no bytecode at address ${this.pc + offset}`);
    return word;
  }

  #push(value: number): void {
    if (this.#depth === this.#stack.length) throw nodeError('The stack is full');
    this.#stack[this.#depth++] = value;
  }

  #pop(): number {
    if (this.#depth === 0) throw nodeError('The stack is empty');
    return this.#stack[--this.#depth] ?? 0;
  }

  #popUnsigned(): number {
    return this.#pop() & 0xffff;
  }

  #popIndex(): number {
    const size = this.#fetch(1);
    const index = this.#popUnsigned();
    if (index >= size) throw outOfBounds(size, index);
    return index;
  }

  #checked(address: number): number {
    if (address >= this.variables.length) throw nodeError(`There is no variable at address ${address}`);
    return address;
  }

  #load(address: number): number {
    return this.variables[this.#checked(address)] ?? 0;
  }

  #store(address: number): void {
    this.variables[this.#checked(address)] = this.#pop();
  }

  #combine(word: number): number {
    const second = this.#pop();
    return toInt16(applyBinary(word & OPERATOR_MASK, this.#pop(), second));
  }

  /** Returns how far to go. */
  #branch(word: number): number {
    const holds = this.#combine(word) !== 0;
    const alreadyFired = (word & WHEN_BIT) !== 0 && this.wasTrue[this.pc] === 1;
    this.wasTrue[this.pc] = Number(holds);
    return holds && !alreadyFired ? 2 : toInt16(this.#fetch(1));
  }

  #emit(id: number, start: number, count: number): void {
    if (count > MAX_EVENT_WORDS)
      throw nodeError(`An event holds ${MAX_EVENT_WORDS} words at most, not ${count}`);
    this.send({ type: 'userEvent', id, args: Array.from(within(this.variables, start, count)) });
  }

  /** The stack holds each argument's address, then each template's length. */
  #call(index: number): number {
    const native = this.machine.natives[index];
    if (!native) throw nodeError(`There is no native function ${index}`);
    const addresses = native.parameters.map(() => this.#popUnsigned());
    const lengths: number[] = [];
    let cost = NATIVE_COST;
    const args = native.parameters.map(({ size }, position) => {
      const length = size > 0 ? size : (lengths[-size - 1] ??= this.#popUnsigned());
      cost += length * NATIVE_COST_PER_WORD;
      return within(this.variables, addresses[position] ?? 0, length);
    });
    native.run(this.context, ...args);
    return cost;
  }
}
