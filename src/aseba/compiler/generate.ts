import { BinaryOperator, instruction, Opcode, opcodeOf, WHEN_BIT } from '../opcodes.js';
import { tooLong } from './error.js';
import { ADDRESSABLE_WORDS } from './scope.js';
import type { Argument, Assignment, Section, Statement } from './statements.js';
import { type Operation, type Term, type Word, wordsOf } from './terms.js';
import type { Token } from './tokens.js';

/** Of a small immediate, and of a jump. */
const GREATEST_OPERAND = 2047;

/** What a section needs of the VM's stack. */
export interface StackUse {
  readonly start: number;
  depth: number;
  deepestAt: Token;
  readonly calls: { readonly address: number; readonly name: Token }[];
}

/** Writes sections one after another, and notes the statement that each word comes from. */
export class Generator {
  readonly words: number[] = [];
  readonly origins: Token[] = [];
  #use: StackUse;
  #origin: Token;
  #ending: number = Opcode.stop;
  #lastInstruction = 0;
  #jumps: { readonly from: number; readonly to: number }[] = [];

  constructor(tableLength: number, first: Token) {
    this.words.length = tableLength;
    this.#origin = first;
    this.#use = { start: 0, depth: 0, deepestAt: first, calls: [] };
  }

  section({ first, last, body }: Section, isSubroutine: boolean): StackUse {
    const { words } = this;
    this.#use = { start: words.length, depth: 0, deepestAt: first, calls: [] };
    this.#ending = isSubroutine ? Opcode.subroutineReturn : Opcode.stop;
    this.#jumps = [];
    this.#block(body);
    this.#origin = last;
    const returns =
      body.length > 0 && opcodeOf(words[this.#lastInstruction] ?? 0) === Opcode.subroutineReturn;
    if (!returns) this.#write(this.#ending);
    // Where a subroutine ends in a conditional return, Aseba's own compiler lets the other branch run on into
    // the next subroutine. Sending it to that same return mends this without one more word.
    for (const { from, to } of this.#jumps) this.#aim(from, Math.min(to, words.length - 1));
    return this.#use;
  }

  #block(statements: readonly Statement[]): void {
    for (const statement of statements) {
      this.#origin = statement.at;
      this.#statement(statement);
    }
  }

  #statement(statement: Statement): void {
    const { words } = this;
    switch (statement.kind) {
      case 'assign':
        return this.#assign(statement);
      case 'if':
      case 'when': {
        const branch = this.#branch(statement.condition, statement.kind === 'when' ? WHEN_BIT : 0);
        this.#block(statement.body);
        if (!statement.otherwise) return this.#land(branch);
        const jump = this.#write(Opcode.jump);
        this.#land(branch);
        this.#block(statement.otherwise);
        return this.#land(jump);
      }
      case 'while': {
        const test = words.length;
        const branch = this.#branch(statement.condition, 0);
        this.#block(statement.body);
        this.#origin = statement.at;
        this.#land(this.#write(Opcode.jump), test);
        return this.#land(branch);
      }
      case 'emit':
        this.#write(Opcode.emit, statement.event, statement.address, statement.size);
        return;
      case 'call': {
        let depth = 0;
        for (const length of statement.lengths.toReversed()) this.#immediate(length, depth++);
        for (const argument of statement.args.toReversed()) this.#address(argument, depth++);
        this.#write(Opcode.nativeCall, statement.native);
        return;
      }
      case 'callsub':
        this.#use.calls.push({ address: this.#write(Opcode.subroutineCall), name: statement.name });
        return;
      case 'return':
        this.#write(this.#ending);
    }
  }

  #assign({ target, values, temporary }: Assignment): void {
    if (temporary === undefined) return this.#store(target, values, 0);
    this.#store({ kind: 'word', address: temporary }, values, 0);
    this.#store(target, wordsOf({ address: temporary, size: values.length }), 0);
  }

  /** `depth` is how many words lie on the stack already. */
  #store(target: Word, values: readonly Term[], depth: number): void {
    values.forEach((value, index) => {
      this.#push(value, depth);
      if (target.kind === 'word') return void this.#write(Opcode.store, target.address + index);
      this.#push(target.index, depth + 1);
      this.#write(Opcode.storeIndirect, target.array.address, target.array.size);
    });
  }

  #address(argument: Argument, depth: number): void {
    if (argument.kind === 'memory') {
      this.#store({ kind: 'word', address: argument.address }, argument.values, depth);
      return this.#immediate(argument.address, depth);
    }
    // Reading the element, only to throw it away, is how the VM is made to check the index.
    const { array, index } = argument;
    const saved: Word = { kind: 'word', address: argument.temporary };
    this.#store(saved, [index], depth);
    this.#push(saved, depth);
    this.#store(saved, [{ kind: 'element', array, index: saved }], depth + 1);
    this.#immediate(array.address, depth + 1);
    this.#write(Opcode.binary, BinaryOperator.add);
  }

  #push(term: Term, depth: number): void {
    switch (term.kind) {
      case 'constant':
        return this.#immediate(term.value, depth);
      case 'word':
        this.#reach(depth + 1);
        this.#write(Opcode.load, term.address);
        return;
      case 'element':
        this.#push(term.index, depth);
        this.#write(Opcode.loadIndirect, term.array.address, term.array.size);
        return;
      case 'unary':
        this.#push(term.operand, depth);
        this.#write(Opcode.unary, term.operator);
        return;
      case 'binary':
        this.#push(term.left, depth);
        this.#push(term.right, depth + 1);
        this.#write(Opcode.binary, term.operator);
    }
  }

  #immediate(value: number, depth: number): void {
    this.#reach(depth + 1);
    if (Math.abs(value) <= GREATEST_OPERAND) this.#write(Opcode.smallImmediate, value);
    else this.#write(Opcode.largeImmediate, 0, value & 0xffff);
  }

  #branch({ left, right, operator }: Operation, flags: number): number {
    this.#push(left, 0);
    this.#push(right, 1);
    return this.#write(Opcode.branch, operator | flags, 0);
  }

  #land(from: number, to = this.words.length): void {
    this.#jumps.push({ from, to });
  }

  #aim(from: number, to: number): void {
    const distance = to - from;
    if (opcodeOf(this.words[from] ?? 0) === Opcode.branch) this.words[from + 1] = distance;
    else this.words[from] = instruction(Opcode.jump, distance);
  }

  #reach(depth: number): void {
    if (depth > this.#use.depth) Object.assign(this.#use, { depth, deepestAt: this.#origin });
  }

  /** Gives the address of the instruction. */
  #write(opcode: number, operand = 0, ...following: number[]): number {
    const { words, origins } = this;
    this.#lastInstruction = words.length;
    words.push(instruction(opcode, operand), ...following);
    for (let address = this.#lastInstruction; address < words.length; address++)
      origins[address] = this.#origin;
    if (words.length > ADDRESSABLE_WORDS) throw tooLong(this.#origin);
    return this.#lastInstruction;
  }
}

/** No jump can be out of reach in a program of this many words. */
export const LONGEST_PROGRAM = GREATEST_OPERAND + 1;
