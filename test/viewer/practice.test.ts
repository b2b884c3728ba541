import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { TASK_REASONS } from '../../src/bridge/task-state.js';
import { unpackWorld } from '../../src/servers/web/packed-task.js';
import { packTask } from '../../src/servers/web/practice.js';
import { playTask } from '../../src/session/task/play.js';
import { Simulation } from '../../src/viewer/practice/simulation.js';
import { checkText, reasonText } from '../../src/viewer/practice/words.js';
import { Workbook } from '../../src/viewer/practice/workbook.js';
import { loadTexts } from '../../src/viewer/texts/texts.js';
import { loadWorld } from '../../src/world/load.js';
import { CHECK_KINDS } from '../../src/world/world.js';
import { afterTest, projectPath } from '../support/processes.js';

describe('practice', () => {
  for (const name of ['maze', 'crossing', 'swarm'])
    it(`sends the world ${name} to a browser whole`, async () => {
      const { world } = loadWorld(name);
      const { ground, ...there } = await unpackWorld(await packTask(name, world));
      // Fields that are undefined are left out.
      const plain = (value) =>
        typeof value === 'object' && value
          ? Object.entries(value)
              .flatMap(([key, each]) => (each === undefined ? [] : [[key, plain(each)]]))
              .sort()
          : value;
      const omitted = { ground: undefined, task: undefined, host: undefined };
      assert.deepEqual(plain({ ...there, ...omitted }), plain({ ...world, ...omitted }));
      assert.ok(Buffer.from(ground?.data ?? []).equals(world.ground?.data ?? Buffer.of()));
    });

  it('ends a run that is watched in stretches as grade ends it', async () => {
    const { world } = loadWorld('course/8-sumo');
    const program = {
      file: 'a.py',
      text: readFileSync(projectPath('worlds/course/solutions/8-sumo.py'), 'utf8'),
    };
    const simulation = new Simulation();
    await simulation.open(await packTask('sumo', world));
    await simulation.start(program, 1);
    await simulation.advance(1, false);
    let snapshot = await simulation.start(program, 3);
    while (snapshot.isUnderWay) snapshot = await simulation.advance(0.77, true);
    assert.deepEqual(snapshot.attempt, await playTask(world, program, 3));
  });

  it('has words for every kind of check and every reason', async () => {
    await loadTexts('en');
    const values = { zone: 'Z', number: '1', count: '2', body: 'B', robot: 'R', reason: 'why', line: '3' };
    for (const code of Object.keys(TASK_REASONS)) assert.match(reasonText({ code, values }), /\w”?\.$/);
    const zones = [{ name: 'A' }, { name: 'B' }];
    const texts = CHECK_KINDS.map((kind) => checkText({ kind, zones, body: { name: 'ball' } }));
    assert.ok(texts.includes('Visit A and B in this order'));
  });

  it('lets the room’s program replace a draft only once the room has taken that draft', async () => {
    const timers = [];
    globalThis.window = { setTimeout: (work) => void timers.push(work) };
    afterTest(() => delete globalThis.window);
    const runTimers = async () => {
      for (const work of timers.splice(0)) work();
      await new Promise(setImmediate);
    };
    let [held, isReachable] = [{ file: 'program.py', text: '# in the room' }, false];
    const save = async (_, program) => void (held = isReachable ? program : assert.fail());
    const room = { pupil: 'A', load: async () => [held], save };
    const task = await packTask('park', loadWorld('course/2-park').world);
    const reopen = async () => {
      const workbook = new Workbook(task, room, () => undefined);
      await workbook.fetch();
      return workbook;
    };

    const first = await reopen();
    assert.equal(first.draft.source, '# in the room');
    first.change({ ...first.draft, source: '# newer' });
    await runTimers();
    assert.equal(first.isSent, false);
    assert.equal((await reopen()).draft.source, '# newer');
    isReachable = true;
    await runTimers();
    assert.equal(held.text, '# newer');
    held = { ...held, text: '# from another computer' };
    assert.equal((await reopen()).draft.source, '# from another computer');
  });
});
