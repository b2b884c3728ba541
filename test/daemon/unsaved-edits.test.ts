import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { keep, open, resume } from '../../src/world/document.js';
import { loadWorld } from '../../src/world/load.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { projectPath, temporaryFolder } from '../support/processes.js';
import { box, thymio } from '../support/worlds.js';

/** A daemon that finds what the last one of this test has left. */
async function start(args, options = {}) {
  const daemon = await startDaemon(args, { env: process.env, ...options });
  const ask = async (...request) => (await daemon.api(...request)).json();
  const standing = () => ask('GET', '/api/world/elements');
  async function edit(change) {
    const { revision, elements } = await standing();
    return ask('PUT', '/api/world/elements', { revision, elements: change(elements) });
  }
  async function summary() {
    const { saved, setAside, elements } = await standing();
    return { saved, setAside, boxes: elements.filter(({ name }) => name === 'new').length };
  }
  const addBox = () => edit((all) => [...all, { ...box(3, 3, 2, 2), name: 'new' }]);
  return Object.assign(daemon, { ask, edit, summary, addBox });
}

describe('unsaved edits', () => {
  it('of a shipped world that was saved under a new name outlive a crash, and can be discarded', async () => {
    const cwd = temporaryFolder();
    const first = await start(['--world', 'sumo.json'], { cwd });
    await first.addBox();
    const { file } = await first.ask('POST', '/api/world/save', { name: 'mine' });
    await first.addBox();
    await first.stop('SIGKILL');

    const second = await start(['--world', file]);
    assert.deepEqual(await second.summary(), { saved: false, setAside: false, boxes: 2 });
    assert.equal((await second.ask('GET', '/api/world')).hasGround, true);
    assert.match(second.stderr, /unsaved edits of mine.json are in use again/);
    assert.equal((await second.ask('POST', '/api/world/revert')).saved, true);
    await second.stop();
    for (const [world, boxes] of [
      [file, 1],
      ['sumo.json', 0],
    ]) {
      const third = await start(['--world', world]);
      assert.deepEqual(await third.summary(), { saved: true, setAside: false, boxes });
      await third.stop();
    }
  });

  it('are set aside by a reload, and can be brought back even after a restart', async () => {
    const config = join(dirname(worldFile([thymio('A', 50, 50)])), 'config.json');
    writeFileSync(config, '{"world": "world.json"}');
    const first = await start(['--config', config]);
    await first.addBox();
    first.child.kill('SIGHUP');
    await first.printed(/unsaved edits are set aside/);
    await first.stop();

    const second = await start(['--config', config]);
    assert.deepEqual(await second.summary(), { saved: true, setAside: true, boxes: 0 });
    await second.ask('POST', '/api/world/restore');
    assert.deepEqual(await second.summary(), { saved: false, setAside: false, boxes: 1 });
    assert.equal((await second.api('POST', '/api/world/restore')).status, 409);
  });

  for (const [title, meanwhile, flags, reason] of [
    ['a file that has changed', (path) => appendFileSync(path, '\n'), [], /set aside.* has changed/],
    ['a device for a robot that they lack', () => {}, ['--device', 'A=emulated'], /set aside.*"A"/],
  ]) {
    it(`give way to ${title}`, async () => {
      const path = worldFile([thymio('A', 50, 50)]);
      const first = await start(['--world', path]);
      await first.edit((all) => all.slice(0, -1));
      await first.stop();
      meanwhile(path);
      const second = await start(['--world', path, ...flags, '--state-dir', stateFolder()]);
      assert.deepEqual(await second.summary(), { saved: true, setAside: true, boxes: 0 });
      assert.match(second.stderr, reason);
    });
  }

  function stateFolder() {
    const home = join(process.env.XDG_STATE_HOME, 'robobridge');
    return join(home, readdirSync(home)[0]);
  }

  function resumeFrom(text) {
    const folder = temporaryFolder();
    const loaded = loadWorld(projectPath('test/release/fixtures/lab.json'));
    keep({ ...open(loaded, folder).document, elements: '[]' });
    writeFileSync(join(folder, readdirSync(folder)[0]), text);
    return { ...resume(loaded, folder, () => {}), folder };
  }

  it('open as version 1 wrote them', () => {
    const { world, document } = resumeFrom(
      readFileSync(projectPath('test/cli/fixtures/version-1/edits.json')),
    );
    assert.deepEqual([world.width, JSON.parse(document.setAside)[0].width], [70, 90]);
  });

  it('are put out of harm’s way if they cannot be read', () => {
    const { warnings, folder } = resumeFrom('{"version": 2}');
    assert.match(warnings.join(), /damaged or from a newer/);
    assert.match(readdirSync(folder).join(), /^\w+\.json\.old$/);
  });
});

describe('a ground image that is sent to the daemon', () => {
  it('is stored beside the world, never over another file, and can be chosen and removed', async () => {
    const path = worldFile([]);
    writeFileSync(join(dirname(path), 'floor.pgm'), 'mine');
    const daemon = await start(['--world', path]);
    const send = (name, body) => fetch(`${daemon.url}/api/world/grounds/${name}`, { method: 'PUT', body });
    const image = 'P2 2 1 255 0 255\n';
    for (const [name, body] of [
      ['x.js', image],
      ['..%2Fup.pgm', image],
      ['text.png', 'hello'],
    ])
      assert.equal((await send(name, body)).status, 400);
    assert.deepEqual(await (await send('floor.pgm', image)).json(), { ground: 'floor-2.pgm' });
    assert.deepEqual(readdirSync(dirname(path)), ['floor-2.pgm', 'floor.pgm', 'world.json']);
    for (const ground of ['floor-2.pgm', '', 'floor-2.pgm']) {
      await daemon.edit((all) => all.with(1, { ...all[1], ground }));
      assert.equal((await daemon.ask('GET', '/api/world')).hasGround, ground !== '');
    }
  });
});
