import assert from 'node:assert/strict';
import fc from 'fast-check';
import { assign, constant, END, eventTable, jump } from '../../../src/aseba/guard/assembler.js';
import { GuardMemory, odometerGain } from '../../../src/aseba/guard/memory.js';
import { clientDescription } from '../../../src/aseba/guard/shadows.js';
import { roomForPrograms, weave } from '../../../src/aseba/guard/weave.js';
import { INIT_EVENT, instruction, Opcode } from '../../../src/aseba/opcodes.js';
import { EmulatedThymio } from '../../../src/emulators/thymio.js';
import { Refusal } from '../../../src/support/errors.js';

const SETTINGS = { timeout: 0.5, motorLag: 0.06, topSpeed: 500 };
const { description } = new EmulatedThymio().node;
const memory = new GuardMemory(description);
const atStart = (...code) => [...eventTable([{ event: INIT_EVENT, address: 3 }]), ...code.flat()];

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

  const REFUSED = {
    'event table': [4, 0, 0, 0],
    'handler outside': [3, INIT_EVENT, 9, 0],
    'jumps outside': atStart(jump(2), END),
    'cut short': atStart(instruction(Opcode.largeImmediate)),
    'past the last variable': atStart(assign(640, constant(0))),
    'only robobridge may write': atStart(assign(memory.at.age, constant(0))),
    'this robot lacks': atStart(instruction(Opcode.nativeCall, 200)),
    'no instruction': atStart(0xf000),
  };
  for (const [words, program] of Object.entries(REFUSED)) {
    it(`refuses bytecode with "${words}"`, () => {
      assert.throws(() => weave(program, memory, SETTINGS), new RegExp(words));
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
