import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { projectPath } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { csvOf, replayOf, rowsOf } from './stage.js';

// Release 0.1.0 wrote this file, with an emulated Thymio, a train, an emergency stop and a reload. Users
// have files like it, so it is never written again: a new format gets a new file beside it.
const PATH = projectPath('test/recording/fixtures/version-1.mcap');

describe('a recording in format 1', () => {
  it('replays from end to end', async () => {
    const log = recordingLog();
    const replay = await replayOf(PATH, log);
    assert.deepEqual([replay.start, replay.end, log.lines], [0, 1.95, []]);
    assert.deepEqual(replay.marks, [
      { time: 0.96, label: 'trial 1' },
      { time: 1.76, label: 'trial 2' },
    ]);
    const { width, ground, bodies, railways } = replay.world;
    assert.equal(width, 200);
    assert.deepEqual([...ground.data.subarray(8)], [255, 0, 0, 255, 0, 0, 255, 255]);
    assert.deepEqual(
      bodies.map(({ type, mass }) => `${type} ${mass}`),
      ['box Infinity', 'cylinder 50'],
    );
    assert.equal(railways[0].layout.index, 3);

    await replay.seek(1.26);
    const state = replay.state();
    const { pos, command, device } = state.robots[0];
    assert.deepEqual([pos, command, device.state], [[100.013118, 24.964308], [8, 6], 'online']);
    assert.deepEqual(state.railways[0].trains[0].parts[1].pos, [94.392857, 40]);
    assert.deepEqual(replay.readings('Thymio-01').world.ground, [312.73, 290.29]);
    assert.deepEqual(replay.readings('Thymio-01').real.ground, [900, 900]);
    assert.deepEqual(replay.camera('Zoé')[30], [255, 0, 0, 255]);

    await replay.seek(replay.end);
    assert.equal(replay.world.width, 220);
  });

  it('exports as that release did, byte for byte, after it was killed', async () => {
    const killed = (extension) => projectPath(`test/recording/fixtures/version-1-killed.${extension}`);
    assert.equal(await csvOf(killed('mcap')), readFileSync(killed('csv'), 'utf8'));
    assert.deepEqual(
      (await replayOf(killed('mcap'))).stops.map(({ reason }) => reason),
      ['emergency stop'],
    );
  });

  it('exports whole', async () => {
    const csv = await csvOf(PATH);
    assert.equal(rowsOf(csv).length, 74);
    const row =
      '1.26,2026-12-25T22:01:19.149Z,trial 1,Thymio-01,thymio2,true,online,100.013118,24.964308,88.461243,' +
      '8,6,4.818674,3.713124,RobWorld client 127.0.0.1:38074,,false,false,0.000406,,' +
      '2320.82,3253.73,4505,3161.19,552.64,0,2.23,,312.73,290.29,0,0,0,0,0,0,0,,900,900';
    assert.ok(csv.includes(`\n${row}`));
  });
});

describe('a recording in format 2, from before recordings held models and the law of contact', () => {
  const fixture = (extension) => projectPath(`test/recording/fixtures/version-2.${extension}`);

  it('replays with the built-in models, and exports as its release did', async () => {
    const { world } = await replayOf(fixture('mcap'));
    assert.deepEqual([world.robots[0].model.title, world.contacts], ['Thymio II', undefined]);
    assert.equal(await csvOf(fixture('mcap')), readFileSync(fixture('csv'), 'utf8'));
  });
});
