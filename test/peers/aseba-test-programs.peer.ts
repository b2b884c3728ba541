import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { compile, CompileError } from '../../src/aseba/compiler/compile.js';
import { localEventId } from '../../src/aseba/opcodes.js';
import { DEQUE_NATIVES } from '../../src/aseba/vm/deque.js';
import { MATH_NATIVES } from '../../src/aseba/vm/math.js';
import { Vm } from '../../src/aseba/vm/vm.js';
import { compileWithDebian } from '../support/reference-compiler.js';
import { describeWithPeers } from '../support/shared.js';

const FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'robobridge/compiler-tests');
const STEPS = 100_000;

/** The node and the definitions that Aseba's `asebatest` gives its programs. */
const MACHINE = {
  name: 'testvm',
  protocol: 5,
  bytecodeSize: 512,
  stackSize: 64,
  variablesSize: 256,
  variables: [],
  events: [{ name: 'test', doc: '' }],
  natives: [...MATH_NATIVES, ...DEQUE_NATIVES],
};
const DEFINITIONS = {
  events: [
    { name: 'event1', size: 0 },
    { name: 'event2', size: 3 },
  ],
  constants: new Map([['FOO', 2]]),
};

/** Each call of `asebatest` in the build file: its options, its program, and the memory that it expects. */
function readCases() {
  const read = (name) => readFileSync(join(FOLDER, name), 'utf8');
  if (!existsSync(FOLDER)) return [];
  return Array.from(read('CMakeLists.txt').matchAll(/^add_test\(NAME (\S+) COMMAND asebatest (.*)\)/gm)).map(
    ([, name, options]) => {
      const files = options.match(/data\/\S+/g).map(read);
      const memory = options.includes('--memcmp') ? files[0].match(/-?\d+/g).map(Number) : [];
      return { name, options, source: files.at(-1), memory };
    },
  );
}

function run(words, raisesEvent) {
  const faults = [];
  const note = ({ type }) => type === 'executionState' || type === 'userEvent' || faults.push(type);
  const vm = new Vm(MACHINE, { isWaiting: false }, note);
  vm.obey({ type: 'setBytecode', target: 1, start: 0, words });
  vm.obey({ type: 'run', target: 1 });
  vm.run(STEPS);
  if (raisesEvent && vm.startEvent(localEventId(0))) vm.run(STEPS);
  return { vm, faults };
}

describeWithPeers('the test programs of Aseba’s compiler', () => {
  const cases = readCases();
  const sound = cases.filter(({ options }) => !options.includes('--comp_fail'));
  const bytecodeOf = ({ source }) => compile(source, MACHINE, DEFINITIONS).bytecode;

  it('are all there', () => assert.ok(cases.length >= 100, 'Run scripts/fetch-playground-scenes.sh.'));

  it('are refused where Aseba expects that', () => {
    for (const each of cases)
      if (!sound.includes(each)) assert.throws(() => bytecodeOf(each), CompileError, each.name);
  });

  it('leave the memory that Aseba expects, and fail as they run only where it expects that', () => {
    for (const each of sound) {
      const { name, options, memory } = each;
      const { vm, faults } = run(bytecodeOf(each), options.includes('--event'));
      assert.deepEqual([vm.active, faults.length > 0], [false, options.includes('--exec_fail')], name);
      assert.deepEqual(Array.from(vm.variables.subarray(0, memory.length)), memory, name);
    }
  });

  it('get the same words as from Debian’s compiler', async () => {
    const sources = sound.map(({ source }) => source);
    const { programs, error } = await compileWithDebian(sources, MACHINE, DEFINITIONS);
    assert.equal(error, undefined, sound[programs.length]?.name);
    sound.forEach((each, index) => assert.deepEqual(bytecodeOf(each), programs[index], each.name));
  });
});
