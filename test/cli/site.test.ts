import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createHash } from 'node:crypto';
import { projectPath, runRobobridge, temporaryFolder } from '../support/processes.js';

const site = (folder, ...args) => runRobobridge(['site', '--output', folder, ...args]);
const tasksIn = (folder) => JSON.parse(readFileSync(join(folder, 'practice/tasks.json'), 'utf8')).tasks;

function contentsOf(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

describe('robobridge site', () => {
  it('writes the course, without its solutions or a path of this computer', async () => {
    const folder = join(temporaryFolder(), 'new', 'homework');
    assert.match((await site(folder)).stdout, /Wrote 8 tasks/);
    const all = Object.values(contentsOf(folder)).join();
    const inJson = (text) => JSON.stringify(text).slice(1, -1);
    const read = (kind, id) => readFileSync(projectPath(`worlds/course/${kind}/${id}.py`), 'utf8');
    for (const { id } of tasksIn(folder)) {
      assert.ok(all.includes(inJson(read('starters', id))), id);
      assert.ok(!all.includes(inJson(read('solutions', id))), id);
    }
    assert.ok(!all.includes(projectPath('worlds')));
  });

  it('replaces and removes only what it wrote itself', async () => {
    const folder = temporaryFolder();
    await site(folder);
    const record = JSON.parse(readFileSync(join(folder, 'practice/written.json'), 'utf8'));
    const files = { ...record.files };
    for (const name of ['practice/old.js', 'practice/edited.js'])
      files[name] = createHash('sha256').update('old').digest('hex');
    const added = {
      'practice/old.js': 'old',
      'practice/edited.js': 'mine',
      'practice/notes.txt': 'mine',
      CNAME: 'mine',
    };
    for (const [name, text] of Object.entries(added)) writeFileSync(join(folder, name), text);
    writeFileSync(join(folder, 'practice/written.json'), JSON.stringify({ version: 1, files }));

    const { stderr } = await site(folder, '--world', 'course/2-park', '--world', 'room.json');
    assert.match(stderr, /room.json has no task/);
    assert.deepEqual(
      tasksIn(folder).map(({ id }) => id),
      ['2-park', 'room'],
    );
    const contents = contentsOf(folder);
    assert.deepEqual(
      Object.keys(added).map((name) => contents[name]),
      [undefined, 'mine', 'mine', 'mine'],
    );
  });

  it('writes nothing over a page of the user’s, or for worlds that it cannot use', async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'index.html'), 'mine');
    for (const [args, message] of [
      [[], /index.html exists.*Nothing was written/],
      [['--world', 'room', '--world', 'room.json'], /Two worlds are called "room"/],
      [['--world', 'missing.json'], /no such file/],
    ]) {
      const { status, stderr } = await site(folder, ...args);
      assert.match(stderr, message);
      assert.equal(status, 2);
    }
    assert.deepEqual(contentsOf(folder), { 'index.html': 'mine' });
  });
});
