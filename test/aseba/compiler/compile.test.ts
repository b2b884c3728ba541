import assert from 'node:assert/strict';
import fc from 'fast-check';
import { addressOfLine, compile, CompileError, LONGEST_SOURCE } from '../../../src/aseba/compiler/compile.js';
import { thymioMachine } from '../../../src/aseba/thymio/firmware.js';
import { Vm } from '../../../src/aseba/vm/vm.js';
import { DEFINITIONS, randomProgram } from './random-programs.js';

const THYMIO = thymioMachine(14);
const hex = (words) => words.map((word) => word.toString(16).padStart(4, '0')).join(' ');

/** Runs the code at the start, and gives the program's variables and what the VM sent. */
function run(source) {
  const { bytecode, variables } = compile(source, THYMIO, DEFINITIONS);
  const sent = [];
  const vm = new Vm(THYMIO, {}, (message) => message.type !== 'executionState' && sent.push(message));
  vm.obey({ type: 'setBytecode', target: 1, start: 0, words: bytecode });
  vm.obey({ type: 'run', target: 1 });
  vm.run(100_000);
  const words = ({ address, size }) => [...vm.variables.subarray(address, address + size)];
  return { ...Object.fromEntries([...variables].map(([name, span]) => [name, words(span)])), sent };
}

function faultOf(source) {
  try {
    compile(source, THYMIO, DEFINITIONS);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
  return assert.fail(`This compiles: ${source.slice(0, 200)}`);
}

describe('the Aseba compiler', () => {
  it('gives the words that Aseba’s own compiler gave', () => {
    const robot = { ...THYMIO, variables: [{ name: 'taken', size: 35 }] };
    assert.equal(
      hex(compile('var a when a > 1 do a = 2 end', robot).bytecode),
      '0003 ffff 0003 3023 1001 a10c 0004 1002 4023 0000',
    );
    assert.equal(
      hex(compile('var a for a in 1:3 do a = a end', robot).bytecode),
      '0003 ffff 0003 1001 4023 3023 1003 a00f 0009 3023 4023 3023 1001 8002 4023 9ff6 0000',
    );
    assert.equal(hex(compile('onevent prox # nothing', robot).bytecode), '0001');
  });

  for (const [source, expected] of [
    ['var r = 200 * 200 / 100', [400]],
    ['var a = 200 var r = a * 200 / 100', [-255]],
    ['var a = -7 var r[] = [a / 2, -7 / 2, a % 2]', [-4, -3, -1]],
    ['var r[] = [0xffff, 0b101, -32768, 010]', [-1, 5, -32768, 10]],
    ['var r[] = [1 | 2 ^ 3 & 4 << 1 + 1, -2 * 3 + abs -4, ~0, 10 - 3 - 2]', [3, -2, -1, 5]],
    ['const N = GIVEN / 2 var r[N] = 1, 2, N', [1, 2, 3]],
    ['var r[] = [1, 2, 3] r = [r[2], r[0:1]] r[0:1] *= [10, 2] r++', [31, 3, 3]],
    ['var i var r[4] for i in 3:0 step -2 do r[i] = i end', [0, 1, 0, 3]],
    ['var r while not (r >= 5 or r < 0) do r += 2 end', [6]],
    ['var r = 2 if r == 1 then r = 10 elseif r == 2 then r = 20 else r = 30 end', [20]],
    ['var i = 1 var r[3] call math.addscalar(r[i], i + 4, 2)', [0, 7, 0]],
    ['var r callsub one callsub one return r = 9 sub one r++ return r = 9', [2]],
    ['var r callsub one sub one if r == 1 then return end sub two r = 9', [0]],
    ['\ufeffvar\u00a0größe = 1\r\n#* * # *# var r = größe # remark\rr++', [2]],
  ]) {
    it(`works out ${JSON.stringify(source)}`, () => assert.deepEqual(run(source).r, expected));
  }

  it('emits events by their position, and checks an index that is given to a function', () => {
    const { sent } = run(
      'var i = 3 var a[3] emit ping emit three [i, 2, 1] _emit three i call math.copy(a[i], 1)',
    );
    assert.deepEqual(
      sent.map(({ type, id, args }) => (type === 'userEvent' ? [id, ...args] : type)),
      [[0], [2, 3, 2, 1], [2, 3], 'arrayOutOfBounds'],
    );
  });

  it('maps addresses to lines and back', () => {
    const program = compile('var a\n\nonevent prox\n  while a < 3 do\n    a++\n  end', THYMIO);
    assert.deepEqual(program.lines, [0, 0, 0, 4, 4, 4, 4, 5, 5, 5, 5, 4, 6]);
    assert.deepEqual(
      [0, 1, 4, 5].map((line) => addressOfLine(program, line)),
      [undefined, undefined, 3, 7],
    );
  });

  for (const [source, place, reason] of [
    ['var a = –100', '1:9', /Type "-" in its place/],
    ['var a = −1', '1:9', /Type "-" in its place/],
    ['var a = 2 × 3', '1:11', /Type "\*" in its place/],
    ['var a ＝ 2', '1:7', /Type "=" in its place/],
    ['var a = \u200b2', '1:9', /It is invisible/],
    ['var a\nonevent timer0\na = timer0', '3:5', /"timer0" is an event/],
    ['emit found', '1:6', /needs an \.aesl file.*<event name="found" size="0"\/> before/],
    ['var speed\n  sped = 1', '2:3', /no variable "sped". Did you mean "speed"\?/],
    ['onevnt prox', '1:1', /Did you mean "onevent"\?/],
    ['onevent porx', '1:9', /no event "porx". Did you mean "prox"\?/],
    ['call leds.tip(1, 2, 3)', '1:6', /Did you mean "leds.top"\?/],
    ['callsub stopp sub stop', '1:9', /Did you mean "stop"\?/],
    ['sound.system(1)', '1:1', /Write "call" before it/],
    ['var a if a = 1 then end', '1:12', /Write "==" to compare/],
    ['var a if a then end', '1:10', /Expected a condition/],
    ['var a = (1 < 2)', '1:10', /Expected a number/],
    ['var a\nif a == 1 then\nonevent prox', '3:1', /the "end" of the "if" on line 2/],
    ['var a when a == 1 do else end', '1:22', /"when" cannot have one/],
    ['onevent prox\nvar a', '2:1', /Move this line up/],
    ['onevent prox\nonevent prox', '2:9', /Line 1 has a handler/],
    ['var acc', '1:5', /The robot has a variable/],
    ['var step', '1:5', /a word of the language/],
    ['var a = 1;', '1:10', /needs nothing at its end/],
    ['var a = 1.5', '1:9', /no whole number/],
    ['var a = 32768', '1:9', /does not fit a word/],
    ['\n #* open', '2:2', /never ends/],
    ['var a[2] a[2] = 0', '1:10', /no index 2: they go from 0 to 1/],
    ['var a[2] a = 1', '1:12', /2 words and the right side has 1/],
    ['var a a = a / (GIVEN - 6)', '1:13', /divides by zero/],
    ['while 1 == 1 do end', '1:1', /never ends/],
    ['var i for i in 3:1 do end', '1:16', /write "step -1"/],
    ['var i for i in 0:GIVEN - 1 do end', '1:24', /only plain numbers and constants/],
    ['emit prox', '1:6', /Only the robot raises/],
    ['emit three [1, 2]', '1:6', /carries 3 words, not 2/],
    ['call leds.top(1, 2)', '1:6', /takes 3 arguments \(red, green, blue\)/],
    ['var a[2] call math.copy(a, 1)', '1:28', /has 1 word, but needs 2/],
    ['sub a callsub b\nsub b callsub a', '2:15', /calling itself/],
    ['var a[513]', '1:5', /512 left/],
    ['var a[512] a += a', '1:12', /No memory is left/],
    [`var a\na = ${'a + ('.repeat(32)}a${')'.repeat(32)}`, '2:1', /32 words of the robot’s stack/],
    [`var a\n${'a = 1\n'.repeat(766)}`, '767:1', /takes 1536 words, and the robot has room for 1534/],
  ]) {
    it(`refuses ${JSON.stringify(source.slice(0, 50))} at ${place}`, () => {
      const error = faultOf(source);
      assert.match(error.reason, reason);
      assert.equal(`${error.position.line}:${error.position.column}`, place);
    });
  }

  it('fills the robot to the last word', () => {
    const { bytecode, variableWords } = compile(`var a[512]\n${'a[0] = 1\n'.repeat(765)}`, THYMIO);
    assert.deepEqual([bytecode.length, variableWords], [THYMIO.bytecodeSize, THYMIO.variablesSize]);
  });

  it('is bounded in size, nesting and work', () => {
    const subroutines = Array.from({ length: 700 }, (_, k) => `sub s${k} callsub s${k + 1}`).join(' ');
    for (const [source, reason] of [
      [' '.repeat(LONGEST_SOURCE + 1), /the limit is 200000/],
      [`var ${'a'.repeat(100_000)}`, /255 characters/],
      ...['(', '[', '- ', 'a[', '(not '].map((opening) => [`var a a = ${opening.repeat(30_000)}`, /nested/]),
      [`var a ${'if a == 1 then '.repeat(10_000)}`, /nested/],
      [`var a a = a${'+a'.repeat(90_000)}`, /too long/],
      [`var a[500] a = [${'a,'.repeat(90_000)}a]`, /far too long/],
      [`var a[250] var b[250] ${'a=b '.repeat(40_000)}`, /far too long/],
      [`var a if a == 0 then a = 1 ${'elseif a==1 then '.repeat(3000)} a = 1 end`, /far too long/],
      [`var a a = 1${'+1'.repeat(90_000)}`, /far too long/],
      [`${subroutines} sub s700`, /stack/],
    ])
      assert.match(faultOf(source).reason, reason);
  });

  it('answers a damaged program with bytecode or with a place in the text', () => {
    const cut = fc.tuple(fc.nat(50), fc.nat(), fc.nat(12), fc.string({ maxLength: 3 }));
    const property = fc.property(cut, ([seed, at, length, insertion]) => {
      const whole = randomProgram(seed);
      const start = at % whole.length;
      const source = whole.slice(0, start) + insertion + whole.slice(start + length);
      try {
        const { bytecode, lines } = compile(source, THYMIO, DEFINITIONS);
        assert.ok(bytecode.every((word) => word === (word & 0xffff)));
        assert.equal(lines.length, bytecode.length);
      } catch (error) {
        if (!(error instanceof CompileError)) throw error;
        const { line, column, offset } = error.position;
        assert.equal(source.split('\n')[line - 1].slice(column - 1), source.slice(offset).split('\n')[0]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });
});
