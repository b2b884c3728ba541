import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadWorld } from '../../src/world/load.js';
import { runRobobridge } from '../support/processes.js';
import { write } from './worlds.js';

const SCENE = '<aseba-playground><world w="90" h="60"/><robot x="9" y="9"/><feeder/></aseba-playground>';

describe('robobridge convert', () => {
  it('writes a world file beside the scene, and says what is lost', async () => {
    const scene = write({ 'my maze.playground': SCENE });
    const cwd = dirname(scene);
    const { status, stdout, stderr } = await runRobobridge(['convert', 'my maze.playground'], { cwd });
    assert.deepEqual([status, stdout], [0, 'Wrote my maze.json.\n']);
    assert.match(stderr, /^warning: my maze.playground: not carried over: the energy game/);
    assert.deepEqual(loadWorld(join(cwd, 'my maze.json')).world, loadWorld(scene).world);
  });

  it('takes no dash for a file’s name', async () => {
    const scene = write({ 's.playground': SCENE });
    const { status, stderr } = await runRobobridge(['convert', scene, '--output=-'], { cwd: dirname(scene) });
    assert.equal(status, 2);
    assert.match(stderr, /one file name/);
  });

  it('replaces a file only with --force', async () => {
    const output = write({ 'mine.json': 'mine', 's.playground': SCENE });
    const args = ['convert', join(dirname(output), 's.playground'), '--output', output];
    const { status, stderr } = await runRobobridge(args);
    assert.deepEqual([status, readFileSync(output, 'utf8')], [2, 'mine']);
    assert.match(stderr, /exists already.*--force/);
    assert.equal((await runRobobridge([...args, '--force'])).status, 0);
    assert.equal(loadWorld(output).world.width, 90);
  });
});
