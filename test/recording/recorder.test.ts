import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { mock } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { RecordingFolder } from '../../src/recording/folder.js';
import { InputError } from '../../src/support/errors.js';
import { ManualClock } from '../support/manual-clock.js';
import { afterTest, eventually, temporaryFolder } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { begin, messagesOf, namesOf, record, replayOf, Stage, worldOf } from './stage.js';

const timesOf = async (path, topic) => (await messagesOf(path, topic)).map(({ time }) => time);

/** From now on, every write to a file does this instead. */
async function replaceWrites(write) {
  const handle = await open(import.meta.filename);
  const { mock: replaced } = mock.method(Object.getPrototypeOf(handle), 'appendFile', write);
  afterTest(() => replaced.restore());
  await handle.close();
}

function assertLeft(stage) {
  assert.deepEqual(stage.eventNames(), []);
}

describe('the target of a recording', () => {
  it('is never overwritten', async () => {
    const target = join(temporaryFolder(), 'precious.mcap');
    writeFileSync(target, 'an earlier run');
    const stage = new Stage();
    await assert.rejects(
      begin(stage, { target }),
      (error) => error instanceof InputError && /exists already/.test(error.message),
    );
    assert.equal(readFileSync(target, 'utf8'), 'an earlier run');
    assertLeft(stage);
  });

  it('may be a folder, in which runs are named by their UTC start, even within one second', async () => {
    const folder = temporaryFolder();
    for (let run = 0; run < 2; run++) {
      const { file, spool } = await new RecordingFolder(folder).createFile(
        new Date('2027-03-04T05:06:07.890Z'),
      );
      await Promise.all([file.close(), spool.close()]);
    }
    assert.deepEqual(readdirSync(folder).sort(), [
      '2027-03-04T05-06-07Z.mcap',
      '2027-03-04T05-06-07Z_2.mcap',
    ]);
  });

  it('is made as a folder when it ends in a slash', async () => {
    const target = join(temporaryFolder(), 'new', 'runs/');
    const { path } = await begin(new Stage(), { target });
    assert.deepEqual(readdirSync(target), [basename(path)]);
  });

  it('is refused when its folder is missing', async () => {
    const target = join(temporaryFolder(), 'typo', 'run.mcap');
    await assert.rejects(begin(new Stage(), { target }), /its folder does not exist/);
  });
});

describe('the recorder', () => {
  it('samples the first and the last moment, and none twice', async () => {
    const path = await record((stage) => stage.run(0.12));
    assert.deepEqual(await timesOf(path, '/arena'), [0, 0.05, 0.1, 0.12]);
    assert.deepEqual(await timesOf(await record((stage) => stage.run(0.1)), '/arena'), [0, 0.05, 0.1]);
  });

  it('samples larger arenas less often', async () => {
    for (const [robots, samples] of [
      [36, 11],
      [1000, 3],
    ]) {
      const path = await record((stage) => stage.run(1), new Stage(worldOf(namesOf(robots))));
      assert.equal((await messagesOf(path, '/swarm')).length, samples);
    }
  });

  it('keeps the newest command of each step from a flood, and counts the others', async () => {
    const path = await record((stage) =>
      stage.run(1, () => {
        for (let left = 1; left <= 10; left++)
          stage.tell({ kind: 'command', robot: 'Real', speed: [left, 0] });
        stage.tell({ kind: 'command', robot: 'Virtual', speed: [5, 5] });
      }),
    );
    const commands = await messagesOf(path, '/commands');
    assert.equal(commands.length, 200);
    assert.deepEqual(commands.slice(2, 4), [
      { time: 0.01, robot: 'Real', speed: [10, 0], replaced: 9 },
      { time: 0.01, robot: 'Virtual', speed: [5, 5] },
    ]);
  });

  it('keeps every link event, safety stop and mark', async () => {
    const link = { kind: 'link', robot: 'Real', state: 'offline', detail: 'unplugged' };
    const path = await record((stage) => {
      stage.tell(link);
      stage.tell({ kind: 'safety', robot: null, reason: 'emergency stop' });
      stage.run(0.02);
      stage.tell({ kind: 'resume' });
      stage.tell({ kind: 'mark', label: 'trial 1' });
    });
    assert.deepEqual(await messagesOf(path, '/events'), [
      { time: 0, ...link },
      { time: 0, kind: 'safety', reason: 'emergency stop' },
      { time: 0.02, kind: 'resume' },
    ]);
    assert.deepEqual(await messagesOf(path, '/marks'), [{ time: 0.02, label: 'trial 1' }]);
  });

  it('keeps an event of a kind that it has never heard of', async () => {
    const event = { kind: 'goal', robot: 'Real', points: 3 };
    assert.deepEqual(await messagesOf(await record((stage) => stage.tell(event)), '/events'), [
      { time: 0, ...event },
    ]);
  });

  it('keeps only the physical robots’ commands in the compact layout', async () => {
    const act = (stage) =>
      ['Real', 'Virtual'].forEach((robot) => stage.tell({ kind: 'command', robot, speed: [1, 2] }));
    const path = await record(act, new Stage(), { layout: 'compact' });
    assert.deepEqual(await messagesOf(path, '/commands'), [{ time: 0, robot: 'Real', speed: [1, 2] }]);
  });

  it('records each profile once, when its device has come online', async () => {
    const profiles = { Early: { axle: 9.4 } };
    const act = (stage) => {
      stage.run(0.7);
      profiles.Late = { axle: 5.1 };
      stage.run(2);
    };
    const path = await record(act, new Stage(), { profiles: () => profiles });
    assert.deepEqual(await messagesOf(path, '/profiles'), [
      { time: 0, robot: 'Early', profile: { axle: 9.4 } },
      { time: 1, robot: 'Late', profile: { axle: 5.1 } },
    ]);
  });

  it('writes each sample of a swarm at once, also after a late tick', async () => {
    const stage = new Stage(worldOf(namesOf(201)));
    const { path } = await begin(stage);
    for (const time of [0.9, 1]) Object.assign(stage, { time }).emit('tick');
    await eventually(async () => (await replayOf(path)).end === 1);
  });

  it('leaves the source when it is closed', async () => {
    const stage = new Stage();
    await record(() => stage.run(0.1), stage);
    assertLeft(stage);
  });
});

describe('a recording in trouble', () => {
  it('ends with one error when the disk is full, and what it had can be replayed', async () => {
    const [stage, log] = [new Stage(), recordingLog()];
    const recording = await begin(stage, { log });
    stage.run(1);
    await eventually(async () => (await replayOf(recording.path)).end === 1);
    await replaceWrites(() => Promise.reject(Object.assign(new Error('no space'), { code: 'ENOSPC' })));
    stage.run(2);
    await eventually(() => log.lines.length > 0);
    assertLeft(stage);
    await recording.close();
    assert.equal(log.lines.length, 1);
    assert.match(log.lines[0], /^error: The recording .*run\.mcap has ended: the disk is full/);
    assert.equal((await replayOf(recording.path)).end, 1);
    assert.deepEqual([recording.status.state, recording.status.fault], ['failed', 'the disk is full']);
  });

  it('lets a service start on a disk that has no room for a file', async () => {
    const full = Object.assign(new Error('no space'), { code: 'ENOSPC' });
    const { mock: replaced } = mock.method(RecordingFolder.prototype, 'createFile', () =>
      Promise.reject(full),
    );
    afterTest(() => replaced.restore());
    const [stage, target] = [new Stage(), temporaryFolder()];
    await assert.rejects(begin(stage, { target }), /the disk is full. Make room/);
    assert.equal((await begin(stage, { target, unattended: true })).status.fault, 'the disk is full');
    assertLeft(stage);
  });

  for (const [robots, seconds] of [
    [2, 62],
    [1000, 52],
  ]) {
    it(`gives up a stalled disk within ${seconds} s with ${robots} robots`, async () => {
      const [stage, log] = [new Stage(worldOf(namesOf(robots))), recordingLog()];
      const recording = await begin(stage, { log });
      await replaceWrites(() => new Promise(() => undefined));
      stage.run(10);
      assert.deepEqual(log.lines, []);
      stage.run(seconds - 10);
      assert.match(log.lines.join(), /the disk is too slow/);
      assertLeft(stage);
      await recording.close();
    });
  }

  it('keeps up in a process so busy that a turn of its loop takes 0.5 s', async () => {
    const stage = new Stage();
    const recording = await begin(stage, { layout: 'compact' });
    await replaceWrites(() => nextTurn());
    for (; stage.time < 120; await nextTurn()) stage.run(0.5);
    assert.equal(recording.status.fault, null);
  });

  it('does not keep the daemon from ending when the disk hangs', async () => {
    const [stage, log, clock] = [new Stage(), recordingLog(), new ManualClock()];
    const recording = await begin(stage, { log, clock });
    const hang = new Promise((resolve) => afterTest(resolve));
    await replaceWrites(() => hang);
    await clock.settle(recording.close(), 31);
    assert.match(log.lines.join(), /the disk does not answer/);
  });

  it('throws nothing into the control loop', async () => {
    const [stage, log] = [new Stage(), recordingLog()];
    await begin(stage, { log });
    stage.readings = () => assert.fail('no readings today');
    stage.run(1);
    assert.match(log.lines.join(), /has ended: no readings today/);
  });
});
