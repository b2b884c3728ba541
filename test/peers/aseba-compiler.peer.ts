import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile, CompileError } from '../../src/aseba/compiler/compile.js';
import { compileFile } from '../../src/aseba/compiler/program-file.js';
import { thymioMachine } from '../../src/aseba/thymio/firmware.js';
import { DEFINITIONS, randomProgram } from '../aseba/compiler/random-programs.js';
import { projectPath } from '../support/processes.js';
import { compileFileWithDebian, compileWithDebian } from '../support/reference-compiler.js';
import { describeWithPeers } from '../support/shared.js';

const THYMIO = thymioMachine(14);
const SEEDS = Number(process.env.COMPILER_SEEDS ?? 500);
/** Each takes a process of its own. */
const FAULTY_PROGRAMS = 12;

function attempt(source) {
  try {
    return { source, bytecode: compile(source, THYMIO, DEFINITIONS).bytecode };
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return { source, error };
  }
}

describeWithPeers('the compiler beside Debian’s', () => {
  const attempts = () => Array.from({ length: SEEDS }, (_, seed) => attempt(randomProgram(seed)));

  it('gives the same words for the examples', async () => {
    const paths = readdirSync(projectPath('examples'), { recursive: true })
      .filter((name) => name.endsWith('.aesl'))
      .map((name) => join(projectPath('examples'), name));
    assert.ok(paths.length >= 2);
    await Promise.all(
      paths.map(async (path) => {
        const { programs, error } = await compileFileWithDebian(path, THYMIO);
        assert.deepEqual(
          compileFile(readFileSync(path, 'utf8'), THYMIO).bytecode,
          programs[0],
          error ?? path,
        );
      }),
    );
  });

  it('gives the same words for random programs', async () => {
    const sound = attempts().filter(({ bytecode }) => bytecode);
    assert.ok(sound.length > SEEDS / 2, `Only ${sound.length} programs compile.`);
    const sources = sound.map(({ source }) => source);
    const { programs, error } = await compileWithDebian(sources, THYMIO, DEFINITIONS);
    assert.equal(error, undefined, `${error} in:\n${sources[programs.length]}`);
    sound.forEach(({ source, bytecode }, index) => assert.deepEqual(bytecode, programs[index], source));
  });

  it('refuses only what Debian’s refuses', async () => {
    const faulty = attempts().filter(({ error }) => error);
    assert.ok(faulty.length >= FAULTY_PROGRAMS);
    await Promise.all(
      faulty.slice(0, FAULTY_PROGRAMS).map(async ({ source, error }) => {
        const reference = await compileWithDebian([source], THYMIO, DEFINITIONS);
        assert.ok(reference.error, `${error.message}\n${source}`);
      }),
    );
  });

  it('is no longer where it mends a subroutine that ends in a conditional return', async () => {
    const source = 'var a\nsub first\nif a == 1 then return end\nsub second\na = 2';
    const { programs } = await compileWithDebian([source], THYMIO);
    const { bytecode } = compile(source, THYMIO);
    assert.deepEqual(programs[0], [1, 0x3080, 0x1001, 0xa00a, 3, 0xe000, 0x1002, 0x4080, 0xe000]);
    assert.deepEqual(bytecode, programs[0].with(4, 2));
  });
});
