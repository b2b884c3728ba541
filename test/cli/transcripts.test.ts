import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { projectPath, runRobobridge, temporaryFolder } from '../support/processes.js';

const list = (folder) =>
  readdirSync(projectPath(folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
    .map(({ name }) => name);
const read = (path) => readFileSync(projectPath(path), 'utf8');
/** Editors differ in how they end lines and files. */
const tidy = (text) => text.replaceAll('\r\n', '\n').trimEnd();

describe('transcripts', () => {
  const results = [];

  for (const input of list('test/input')) {
    it(input, async () => {
      const output = list('test/output').find((name) => parse(name).name === parse(input).name);
      assert.ok(output, `test/output has no file for ${input}`);
      const cwd = temporaryFolder();
      cpSync(projectPath('test/levels'), join(cwd, 'levels'), { recursive: true });
      const { status, stdout, stderr } = await runRobobridge(['console', '--no-noise'], {
        cwd,
        input: read(`test/input/${input}`),
      });
      assert.equal(status, 0, stderr);
      assert.equal(tidy(stdout), tidy(read(`test/output/${output}`)));
    });
  }

  afterEach(function () {
    const { title, state } = this.currentTest;
    results.push(`${state === 'passed' ? 'PASS' : 'FAIL'} ${title}`);
  });

  after(() => {
    if (!process.env.TRANSCRIPT_RESULTS) return;
    const passed = results.filter((line) => line.startsWith('PASS')).length;
    writeFileSync(
      process.env.TRANSCRIPT_RESULTS,
      [...results, `${passed} of ${results.length} passed`, ''].join('\n'),
    );
  });
});
