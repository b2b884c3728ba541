import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { WorldEditor } from '../../src/session/editor.js';
import { loadWorld, parseWorld } from '../../src/world/load.js';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { projectPath, temporaryFolder } from '../support/processes.js';
import { startRig } from '../support/rig.js';
import { box, thymio, worldText } from '../support/worlds.js';

const PILLAR = { type: 'cylinder', x: 50, y: 120, radius: 3, height: 10, mass: -1, color: 'red' };
const ELEMENTS = [
  thymio('R', 50, 100),
  thymio('V', 50, 50),
  box(80, 30, 5, 40),
  box(150, 150, 5, 5, 20),
  PILLAR,
];

async function start() {
  const rig = await startRig(ELEMENTS, { real: { R: {} } });
  const editor = new WorldEditor(rig.bridge, parseWorld(worldText(ELEMENTS), 'world.json'));
  return { ...rig, editor, edit: (change) => editor.edit(editor.revision, change(editor.loaded.elements)) };
}

describe('an edit of the running world', () => {
  it('takes a wall away without stopping anyone, and leaves the rest where it has got to', async () => {
    const rig = await start();
    const lease = rig.drive('V', 10);
    rig.drive('R', 5);
    rig.bridge.placeBody(5, { x: 20, y: 20, angle: 0 });
    await rig.clock.advance(3);
    const [, { id }] = rig.bridge.state().bodies;
    rig.edit((elements) => elements.toSpliced(4, 1));
    await rig.clock.advance(3);
    assert.ok(lease.held);
    assertNear([rig.twin('V').x, rig.twin('R').x], [102, 80], 1);
    assert.deepEqual(rig.bridge.state().bodies.slice(0, -1), [{ index: 4, id, pos: [20, 20], angle: 0 }]);
  });

  it('moves a virtual robot with its start mark, but no twin', async () => {
    const rig = await start();
    rig.edit((elements) =>
      elements.map((element) => (element.type === 'thymio2' ? { ...element, x: 20 } : element)),
    );
    assert.deepEqual(
      [rig.state('V').pos, rig.state('R').pos],
      [
        [20, 50],
        [50, 100],
      ],
    );
  });

  it('takes a robot that it removes from its controller', async () => {
    const rig = await start();
    const lease = rig.drive('V', 10);
    rig.edit((elements) => elements.toSpliced(3, 1));
    assert.equal(lease.held, false);
  });

  it('says that another port takes a restart', async () => {
    const { edit, editor } = await start();
    edit((all) => all.map((element) => (element.type === 'world' ? { ...element, port: 1234 } : element)));
    assert.match(editor.loaded.warnings.join(), /"port" take effect once/);
  });

  for (const [what, change, reason] of [
    ['a wall on a real robot', (all) => [...all, box(45, 95, 10, 10)], /on top of the real robot "R"/],
    ['a robot on a real robot', (all) => [...all, thymio('W', 52, 100)], /"W" would be on top/],
    [
      'a wall that grows over one',
      (all) => all.with(4, { ...all[4], x: 40, sizex: 85, sizey: 80 }),
      /on top of/,
    ],
    ['a cylinder that only widens over one', (all) => all.with(6, { ...all[6], radius: 20 }), /on top of/],
    ['an arena that leaves one outside', (all) => all.with(1, { ...all[1], height: 90 }), /outside/],
    ['removing a real robot', (all) => all.toSpliced(2, 1), /lacks the physical/],
  ]) {
    it(`refuses ${what}, and changes nothing`, async () => {
      const rig = await start();
      const before = rig.bridge.state();
      assert.throws(() => rig.edit(change), reason);
      assert.deepEqual([rig.bridge.state(), rig.editor.revision], [before, 0]);
    });
  }

  it('is saved with its match, scatter, door and railway', async () => {
    const zone = { type: 'zone', name: 'field', x: 70, y: 70, radius: 20 };
    const solid = { height: 5, color: 'red' };
    const others = [
      { type: 'match', rule: 'collect', zone: 'field', seconds: 45 },
      {
        type: 'scatter',
        count: 3,
        zone: 'field',
        element: { type: 'cylinder', radius: 2, mass: 9, ...solid },
      },
      {
        type: 'door',
        x: 5,
        y: 90,
        sizex: 9,
        sizey: 2,
        slide: [9, 0],
        zones: ['field'],
        seconds: 2,
        ...solid,
      },
      { type: 'railway', level: projectPath('worlds/levels/passing-loop.xml'), scale: 2, restart: true },
    ];
    const path = worldFile([thymio('a', 20, 40), zone, ...others]);
    const loaded = loadWorld(path);
    const editor = new WorldEditor({ edit() {} }, loaded);
    editor.edit(0, [...JSON.parse(JSON.stringify(loaded.elements)), box(40, 20, 5, 5)]);
    editor.save(path, true);
    const saved = loadWorld(path).elements;
    assert.deepEqual(saved.slice(0, -1), loaded.elements);
    for (const { element, ...fields } of others) {
      const found = saved.find(({ type }) => type === fields.type);
      assert.deepEqual(
        { ...found, ...fields, ...(element && { element: { ...found.element, ...element } }) },
        found,
      );
    }
  });

  it('saves a shipped world with copies of its ground and its level', () => {
    const folder = temporaryFolder();
    for (const name of ['sumo.json', 'crossing.json', 'sumo.json'])
      new WorldEditor({}, loadWorld(name)).save(join(folder, name), true);
    assert.deepEqual(readdirSync(folder), [
      'crossing-level.xml',
      'crossing.json',
      'sumo-ground.ppm',
      'sumo.json',
    ]);
    assert.deepEqual(loadWorld(join(folder, 'sumo.json')).world.ground, loadWorld('sumo.json').world.ground);
    assert.equal(loadWorld(join(folder, 'crossing.json')).world.railways.length, 1);
  });

  it('refuses to undo another editor’s change unawares', async () => {
    const { editor, edit } = await start();
    const { elements } = editor.loaded;
    edit((all) => all.slice(0, -1));
    assert.throws(() => editor.edit(0, elements), { code: 'conflict' });
  });
});

describe('the daemon’s routes for editing', () => {
  it('save a world that opens the same, overwrite only when asked, and never what is no world', async () => {
    const path = worldFile(ELEMENTS);
    const { api, state } = await startDaemon(['--world', path]);
    const { revision, elements } = await (await api('GET', '/api/world/elements')).json();
    assert.equal(
      (await api('PUT', '/api/world/elements', { revision, elements: elements.toSpliced(4, 1) })).status,
      200,
    );
    const save = async (body) => (await api('POST', '/api/world/save', body)).status;
    writeFileSync(join(dirname(path), 'config.json'), '{}');
    const refusals = [{ name: 'world' }, { name: '../up' }, { name: 'config.json', overwrite: true }];
    assert.deepEqual(await Promise.all(refusals.map(save)), [409, 400, 400]);
    assert.deepEqual(
      [loadWorld(path).world.bodies.length, readFileSync(join(dirname(path), 'config.json'), 'utf8')],
      [3, '{}'],
    );
    assert.equal(await save({ name: 'world.json', overwrite: true }), 200);
    assert.deepEqual(
      loadWorld(path).world.bodies.map(({ id }) => id),
      (await state()).bodies.map(({ id }) => id),
    );
  });

  it('keep a file that was written by hand, and say to every page whether the world is saved', async () => {
    const path = worldFile(ELEMENTS);
    const byHand = `// Year 9's maze\n${readFileSync(path, 'utf8')}`;
    writeFileSync(path, byHand);
    const { api } = await startDaemon(['--world', path]);
    const ask = async (...request) => (await api(...request)).json();
    const standing = async () => {
      const { file, saved } = await ask('GET', '/api/world/elements');
      return [file, saved];
    };
    assert.deepEqual(await standing(), ['world.json', true]);
    const { revision, elements } = await ask('GET', '/api/world/elements');
    await ask('PUT', '/api/world/elements', { revision, elements: elements.toSpliced(4, 1) });
    assert.deepEqual(await standing(), ['world.json', false]);
    await ask('POST', '/api/world/save', { name: 'other' });
    assert.deepEqual(await standing(), ['other.json', true]);

    writeFileSync(`${path}.old`, 'older');
    const replace = () => ask('POST', '/api/world/save', { name: 'world', overwrite: true });
    assert.deepEqual(
      [await replace(), await replace()],
      [{ file: path, kept: `${path}.old2` }, { file: path }],
    );
    assert.deepEqual(
      [readFileSync(`${path}.old`, 'utf8'), readFileSync(`${path}.old2`, 'utf8')],
      ['older', byHand],
    );
  });

  it('list what has happened, and refuse fields that would be ignored', async () => {
    const { api } = await startDaemon(['--world', 'sumo.json']);
    for (const verb of ['stop', 'resume', 'reset']) await api('POST', `/api/${verb}`);
    for (const verb of ['resume', 'reset', 'robots/Thymio-01/release'])
      assert.equal((await api('POST', `/api/${verb}`, { sead: 1 })).status, 400);
    const { last, events } = await (await api('GET', '/api/events?after=1')).json();
    assert.deepEqual([last, events.map(({ id, kind }) => `${id} ${kind}`)], [3, ['2 resume', '3 reset']]);
  });
});
