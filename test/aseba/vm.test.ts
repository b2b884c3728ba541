import assert from 'node:assert/strict';
import fc from 'fast-check';
import { encode } from '../../src/aseba/codec.js';
import { BinaryOperator, instruction, Opcode, WHEN_BIT } from '../../src/aseba/opcodes.js';
import { binary, call, emit, increment, load, push, store, ThymioBench } from '../support/thymio-bench.js';

const X = 200;
const state = (pc, flags) => ({ type: 'executionState', source: 1, pc, flags });

function forever(body) {
  const words = body.flat(Infinity);
  return [words, instruction(Opcode.jump, -words.length)];
}

describe('Aseba VM', () => {
  let bench;
  beforeEach(() => (bench = new ThymioBench()));

  it('computes in signed 16 bits', () => {
    for (const [a, operator, b, result] of [
      [32767, 'add', 1, -32768],
      [-32768, 'subtract', 1, 32767],
      [300, 'multiply', 300, 24464],
      [-7, 'divide', 2, -3],
      [-7, 'modulo', 2, -1],
      [-8, 'shiftRight', 1, -4],
      [1, 'shiftLeft', 15, -32768],
      [-1, 'less', 0, 1],
      [2, 'and', 4, 1],
      [2, 'bitAnd', 4, 0],
    ]) {
      bench.run({ init: [push(a), push(b), binary(BinaryOperator[operator]), store(X)] });
      assert.deepEqual(bench.read(X), [result], operator);
    }
  });

  it('fires a `when` as its condition turns true, and again after a reset', () => {
    const when = [push(0), push(0), instruction(Opcode.branch, BinaryOperator.equal | WHEN_BIT), 6];
    bench.run({ motor: [when, increment(X)] });
    bench.advance(1);
    assert.deepEqual(bench.read(X), [1]);
    bench.ask('reset');
    bench.ask('run');
    bench.advance(1);
    assert.deepEqual(bench.read(X), [1]);
  });

  for (const [what, init, error] of [
    ['a division by zero', [push(1), push(0), binary(BinaryOperator.modulo)], /divisionByZero","pc":7/],
    ['a bad index', [push(-1), instruction(Opcode.loadIndirect, X), 7], /"pc":6,"details":\[7,65535\]/],
    ['an empty stack', [store(X)], /stack is empty/],
    ['endless recursion', [instruction(Opcode.subroutineCall, 5)], /stack is full/],
    ['a variable past the memory', [load(4000)], /no variable at address 4000/],
    ['a jump out of the program', [instruction(Opcode.jump, -9)], /no bytecode at address -4/],
    ['an unknown instruction', [0xf000], /0xf000 is not an instruction/],
    ['an unknown operator', [push(1), push(1), binary(99)], /no binary operator 99/],
    ['an unknown native', [instruction(Opcode.nativeCall, 999)], /no native function 999/],
    ['an argument past the memory', [push(99), push(X), push(600), 0xc004], /99 words at address 600/],
    ['an event that is too long', [emit(0, X, 33)], /32 words at most/],
  ]) {
    it(`halts with an error at ${what}, and runs later events once told to`, () => {
      assert.match(JSON.stringify(bench.run({ init, motor: increment(X) })), error);
      assert.equal(bench.node.running, false);
      bench.advance(0.1);
      assert.deepEqual(bench.read(X), [0]);
      bench.ask('run');
      assert.ok(bench.read(X)[0] > 0);
    });
  }

  it('survives any bytecode', () => {
    const operand = fc.oneof(fc.nat(70), fc.nat(0xfff));
    const word = fc
      .tuple(fc.oneof(fc.constant(1), fc.nat(15)), operand)
      .map((parts) => instruction(...parts));
    const property = fc.property(
      fc.array(word, { maxLength: 60, size: 'max' }),
      fc.nat(12),
      (code, depth) => {
        bench.sent.length = 0;
        bench.run({ init: [Array(depth).fill(push(depth)), code], motor: code });
        bench.advance(0.02);
        bench.sent.forEach(encode);
        assert.equal(bench.ask('getExecutionState').length, 1);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('refuses addresses past its memories, and writes nothing', () => {
    for (const [type, fields] of [
      ['setVariables', { start: 639, values: [1, 2] }],
      ['getVariables', { start: 0, count: 641 }],
      ['setBytecode', { start: 1533, words: [1, 2] }],
    ])
      assert.match(bench.ask(type, fields)[0].text, /do not fit/);
    assert.deepEqual(bench.read(639), [0]);
  });

  it('gives an endless loop its budget in each step, however many messages come', () => {
    bench = new ThymioBench({ budget: 50 });
    bench.run({ init: forever([increment(X)]) });
    assert.deepEqual([bench.read(X), bench.read(X)], [[10], [10]]);
    bench.advance(0.03);
    assert.deepEqual(bench.read(X), [40]);
  });

  it('charges for the work of natives and emits', () => {
    bench.run({ init: forever([call(bench.description, 'math.sort', [[X + 1, 400]]), increment(X)]) });
    bench.advance(1);
    assert.ok(bench.read(X)[0] < 300);
    bench.run({ init: forever([emit(0)]) });
    bench.advance(1);
    assert.ok(bench.sent.length < 1100);
  });

  it('stops at a breakpoint, steps and goes on', () => {
    assert.deepEqual(bench.load({ init: [increment(X), increment(X)] }), [state(3, 3)]);
    assert.equal(bench.ask('setBreakpoint', { pc: 6 })[0].success, 1);
    assert.deepEqual(bench.ask('run'), [state(3, 1), state(6, 3)]);
    assert.deepEqual(bench.read(X), [0]);
    assert.deepEqual(bench.ask('step'), [state(7, 3)]);
    assert.deepEqual(bench.read(X), [1]);
    bench.ask('run');
    assert.deepEqual(bench.read(X), [2]);
    assert.deepEqual(bench.ask('step'), []);
  });

  it('holds 16 breakpoints', () => {
    const set = (pc) => bench.ask('setBreakpoint', { pc })[0].success;
    for (let pc = 0; pc < 16; pc++) assert.equal(set(pc), 1);
    assert.equal(set(16), 0);
    bench.ask('clearBreakpoint', { pc: 3 });
    assert.equal(set(16), 1);
    bench.ask('clearAllBreakpoints');
    assert.deepEqual([set(17), set(1534)], [1, 0]);
  });

  it('computes the math natives', () => {
    for (const [name, inputs, result] of [
      ['muldiv', [[30000], [30000], [-30001]], [-29999]],
      [
        'clamp',
        [
          [5, -5, 0],
          [-1, -1, -1],
          [1, 1, 1],
        ],
        [1, -1, 0],
      ],
      ['dot', [[1000, 1000], [1000, 24], [10]], [1000]],
      ['sin', [[0, 16384, -16384]], [0, 32767, -32767]],
      [
        'atan2',
        [
          [0, 0, 5],
          [0, -1, 5],
        ],
        [0, -32768, 8192],
      ],
      ['sqrt', [[15, 16]], [3, 4]],
      ['rand', [], [13849, -16794]],
    ])
      assert.deepEqual(
        bench.native(
          `math.${name}`,
          result.map(() => 9),
          ...inputs,
        ).arrays[0],
        result,
        name,
      );
    assert.equal(bench.native('math.div', [0], [1], [0]).error.type, 'divisionByZero');
    assert.match(bench.native('math.sqrt', [0], [-1]).error.text, /negative/);
  });

  it('inserts into and erases from a deque as a list would, wherever its ring starts', () => {
    const items = ([size, head, ...ring]) => [...ring, ...ring].slice(head, head + size);
    const property = fc.property(fc.nat(8), fc.nat(7), fc.nat(9), fc.nat(2), (size, head, index, extra) => {
      const deque = [size, head, 10, 11, 12, 13, 14, 15, 16, 17];
      const added = [1, 2, 3].slice(0, extra + 1);
      const check = ({ arrays, error }, fits, expected) => {
        assert.equal(error?.type, fits ? undefined : 'arrayOutOfBounds');
        assert.deepEqual(items(arrays[0]), fits ? expected : items(deque));
      };
      const inserted = items(deque).toSpliced(index, 0, ...added);
      check(
        bench.native('deque.insert', deque, added, [index]),
        index <= size && inserted.length <= 8,
        inserted,
      );
      const erased = items(deque).toSpliced(index, extra);
      check(bench.native('deque.erase', deque, [index], [extra]), index + extra <= size, erased);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
