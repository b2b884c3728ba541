import assert from 'node:assert/strict';
import fc from 'fast-check';
import { indexByName } from '../../../src/aseba/description.js';
import {
  assign,
  branch,
  callNative,
  constant,
  END,
  eventTable,
  jump,
} from '../../../src/aseba/guard/assembler.js';
import { GuardMemory, odometerGain } from '../../../src/aseba/guard/memory.js';
import { clientDescription } from '../../../src/aseba/guard/shadows.js';
import { roomForPrograms, weave } from '../../../src/aseba/guard/weave.js';
import { INIT_EVENT, instruction, Opcode } from '../../../src/aseba/opcodes.js';
import { EmulatedThymio } from '../../../src/robots/thymio/emulator/thymio.js';
import { Refusal } from '../../../src/support/errors.js';
import { ThymioBench } from '../../support/thymio-bench.js';

const SETTINGS = { timeout: 0.5, motorLag: 0.06, topSpeed: 500 };
const { description } = new EmulatedThymio().node;
const memory = new GuardMemory(description);
const atStart = (...code) => [...eventTable([{ event: INIT_EVENT, address: 3 }]), ...code.flat()];
const ONE = constant(1);
const fill = (address, length) => [
  ...constant(length),
  ...callNative(indexByName(description.natives, 'math.fill'), [address, 500]),
];

describe('weaving', () => {
  it('moves subroutine calls, but not data that looks like one', () => {
    const call = instruction(Opcode.subroutineCall, 5);
    const program = atStart(call, END, assign(600, constant(call)), instruction(Opcode.subroutineReturn));
    const robot = new EmulatedThymio();
    const values = [];
    robot.connect((frame) => values.push(Buffer.from(frame).readUInt16LE(8)));
    robot.node.boot(weave(program, memory, SETTINGS).words);
    robot.node.receive({ type: 'getVariables', source: 0, target: 1, start: 600, count: 1 });
    assert.deepEqual(values, [call]);
  });

  const REFUSED = [
    ['an even table', /event table/, [4, 0, 0, 0]],
    ['a handler beyond its end', /handler outside/, [3, INIT_EVENT, 9, 0]],
    ['a jump beyond its end', /jumps outside/, atStart(jump(3), END)],
    ['half an instruction', /cut short/, atStart(instruction(Opcode.largeImmediate))],
    ['a store beyond the variables', /past the last variable/, atStart(assign(640, ONE))],
    ['a native aimed beyond the variables', /past the last variable/, atStart(fill(600, 41))],
    ['a store into the guard', /only robobridge may write/, atStart(assign(memory.at.age, ONE))],
    ['a native aimed at the guard', /only robobridge may write/, atStart(fill(memory.start - 1, 2))],
    ['a native aimed at the real motors', /only robobridge may write/, atStart(fill(memory.real.targets, 2))],
    ['an unknown native', /this robot lacks/, atStart(instruction(Opcode.nativeCall, 200))],
    ['an unknown opcode', /no instruction/, atStart(0xf000)],
    ['an unknown operator', /no instruction/, atStart(ONE, ONE, instruction(Opcode.binary, 0xff))],
    ['a long event', /emits more/, atStart(instruction(Opcode.emit, 0), 300, 33)],
    ['a pop too many', /empty stack/, atStart(assign(600, []))],
    ['a native without arguments', /empty stack/, atStart(fill(600, 1).slice(1))],
    ['33 pushes', /overflows the stack/, atStart(...Array(33).fill(ONE))],
    ['a loop that pushes', /more on the stack/, atStart(ONE, jump(-1))],
    ['a branch that pushes', /more on the stack/, atStart(branch([ONE, 'equal', ONE], [ONE]), END)],
    ['recursion', /overflows the stack/, atStart(instruction(Opcode.subroutineCall, 3))],
    ['a return without a call', /no call came from/, atStart(ONE, instruction(Opcode.subroutineReturn))],
  ];
  for (const [what, reason, program] of REFUSED) {
    it(`refuses bytecode with ${what}`, () => {
      assert.throws(() => weave(program, memory, SETTINGS), reason);
    });
  }

  it('refuses any words, or adds to them just what the announced size leaves room for', () => {
    const added = description.bytecodeSize - roomForPrograms(memory, SETTINGS);
    const word = fc.tuple(fc.nat(15), fc.nat(5)).map(([opcode, operand]) => instruction(opcode, operand));
    let woven = 0;
    fc.assert(
      fc.property(fc.nat(18), fc.array(word, { maxLength: 6 }), (event, code) => {
        const program = [3, INIT_EVENT - event, 3, ...code];
        try {
          assert.equal(weave(program, memory, SETTINGS).words.length, program.length + added);
          woven++;
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
        }
      }),
      { seed: 1, numRuns: 300 },
    );
    assert.ok(woven > 20);
  });

  it('lets through no program that our VM finds malformed, but for a native’s computed addresses', () => {
    const word = fc.oneof(
      fc
        .tuple(
          fc.nat(14).filter((opcode) => opcode !== Opcode.nativeCall),
          fc.nat(8),
        )
        .map(([opcode, operand]) => instruction(opcode, operand)),
      fc.constant(ONE[0]),
    );
    let run = 0;
    fc.assert(
      fc.property(fc.array(word, { minLength: 2, maxLength: 7 }), (code) => {
        const bench = new ThymioBench();
        try {
          bench.node.boot(weave(atStart(code), memory, SETTINGS).words);
        } catch (error) {
          return error instanceof Refusal;
        }
        run++;
        return bench.sent.every(({ type }) => type !== 'nodeError');
      }),
      { seed: 1, numRuns: 500 },
    );
    assert.ok(run > 50);
  });

  it('gives clients each name once', () => {
    const names = clientDescription(memory, 1000).variables.map(({ name }) => name);
    assert.equal(new Set(names).size, names.length);
  });
});

describe('the guard’s report', () => {
  const words = memory.freshBlock(1234).slice(memory.reportStart - memory.start);

  it('is refused if any word that the guard wrote has changed, or all are zero', () => {
    assert.equal(memory.readReport(words).signature, 1234);
    for (let index = memory.at.signature - memory.reportStart; index < words.length; index++)
      assert.equal(memory.readReport(words.with(index, words[index] ^ 256)), undefined);
    assert.equal(memory.readReport(words.map(() => 0)), undefined);
  });

  it('gives the odometers’ gain across their wrap-around', () => {
    const [before, after] = [2 ** 25 - 100, -(2 ** 25) + 400];
    assert.deepEqual(
      odometerGain(
        { odometer: { left: before, right: after } },
        { odometer: { left: after, right: before } },
      ),
      { left: 500, right: -500 },
    );
  });
});
