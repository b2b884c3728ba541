import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { readText, writeAtomically, writeInBackground } from '../../src/support/files.js';
import { ROBOBRIDGE, start, temporaryFolder } from './processes.js';

const contentsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));

describe('writing a file', () => {
  let folder, path;
  beforeEach(() => {
    folder = temporaryFolder();
    path = join(folder, 'a');
  });

  it('replaces what a link leads to, and keeps it private', () => {
    writeFileSync(path, 'old', { mode: 0o600 });
    symlinkSync(path, join(folder, 'link'));
    writeAtomically(join(folder, 'link'), 'new');
    assert.deepEqual(contentsOf(folder), { a: 'new', link: 'new' });
    assert.equal(statSync(path).mode & 0o777, 0o600);
  });

  it('keeps every earlier version, if asked to', () => {
    const kept = ['1', '2', '3'].map((text) => writeAtomically(path, text, 'keep'));
    assert.deepEqual(kept, [undefined, `${path}.old`, `${path}.old2`]);
    assert.deepEqual(contentsOf(folder), { a: '3', 'a.old': '1', 'a.old2': '2' });
  });

  it('refuses a name that is taken, if asked to, and a folder', () => {
    writeAtomically(path, 'first', 'refuse');
    assert.throws(() => writeAtomically(path, 'second', 'refuse'), /a: cannot be written: it exists already/);
    assert.throws(() => writeAtomically(folder, 'third'), /it is a folder/);
    assert.deepEqual(contentsOf(folder), { a: 'first' });
  });

  it('ends with the write that began last', async () => {
    await Promise.all([writeInBackground(path, 'x'.repeat(4e6)), writeInBackground(path, 'newest')]);
    assert.deepEqual(contentsOf(folder), { a: 'newest' });
    await assert.rejects(writeInBackground(join(folder, 'b/c'), ''), /its folder does not exist/);
  });

  it('leaves no stub, and the old file whole, when there is no room', async () => {
    const markers = (blocks, name) => {
      const command = [process.execPath, ROBOBRIDGE, 'markers', '--world', 'sumo.json', '--output', name];
      return start('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', ...command], { cwd: folder }).ended;
    };
    assert.equal(await markers('unlimited', 'old.pdf'), 0);
    const before = contentsOf(folder);
    assert.deepEqual([await markers(1, 'old.pdf'), await markers(1, 'new.pdf')], [1, 1]);
    assert.deepEqual(contentsOf(folder), before);
  });
});

describe('reading a text file', () => {
  it('says what a file is that holds no text', () => {
    const zip = zipSync({ 'project.json': Buffer.from('{}') });
    for (const [name, bytes, words] of [
      ['game.SB3', zip, /this is a Scratch project/],
      ['homework.docx', zip, /word processor/],
      ['programs.aesl', zip, /zip archive/],
      ['sheet.aesl', '%PDF-1.7', /a PDF/],
      ['old.aesl', Buffer.from('# grün', 'latin1'), /not UTF-8/],
    ]) {
      const path = join(temporaryFolder(), name);
      writeFileSync(path, bytes);
      assert.throws(() => readText(path, 1000), words);
    }
  });
});
