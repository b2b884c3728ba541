import assert from 'node:assert/strict';
import {
  cpSync,
  lstatSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { exportCsv } from '../../src/recording/csv.js';
import { findRecordings } from '../../src/recording/find-recordings.js';
import { projectPath, temporaryFolder } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import {
  begin,
  csvOf,
  messagesOf,
  record,
  referenceReader,
  replayOf,
  rowsOf,
  Stage,
  worldOf,
} from './stage.js';

const KILLED = projectPath('test/recording/fixtures/version-1-killed.mcap');
const GROUND = { width: 1, height: 1, data: Uint8Array.of(1, 2, 3, 255) };
const sizeOf = (paths) => paths.reduce((sum, path) => sum + lstatSync(path).size, 0);
const withoutUtc = (csv) => csv.replace(/,\d{4}-[^,]*Z,/g, ',');

describe('a service that starts again', () => {
  it('takes a name without an extension for a folder', async () => {
    const target = join(temporaryFolder(), 'term', 'runs');
    for (let run = 0; run < 2; run++) await record((stage) => stage.run(0.1), new Stage(), { target });
    assert.equal((await findRecordings(target)).length, 2);
  });

  it('leaves the file of that name that the first release made, and records beside it', async () => {
    const [target, log] = [join(temporaryFolder(), 'runs'), recordingLog()];
    cpSync(KILLED, target);
    const path = await record((stage) => stage.run(1), new Stage(), { target, log, limit: 1000 });
    assert.equal(dirname(path), `${target}.d`);
    assert.deepEqual(readFileSync(target), readFileSync(KILLED));
    assert.match(log.lines[0], /^warn: .*runs is a file, and stays as it is.*runs\.d\.$/);
  });

  it('numbers a single file whose name is taken', async () => {
    const options = { target: join(temporaryFolder(), 'run.mcap'), unattended: true };
    const next = async () => basename(await record(() => undefined, new Stage(), options));
    assert.deepEqual([await next(), await next(), await next()], ['run.mcap', 'run_2.mcap', 'run_3.mcap']);
  });

  it('is refused a limit for a single file', async () => {
    await assert.rejects(begin(new Stage(), { limit: 1e6 }), /record-limit is for a folder/);
  });
});

describe('a rotated recording', () => {
  let seed;
  const options = { seed: () => seed, profiles: () => ({ Real: { axle: 9.4 } }) };
  const newStage = () => ((seed = 7), new Stage(worldOf(['Real', 'Virtual'], { ground: GROUND })));
  function act(stage) {
    stage.run(1);
    stage.tell({ kind: 'mark', label: 'trial 1' });
    seed = 8;
    stage.emit('restart');
    stage.run(4.2);
  }

  it('has files that each open by themselves', async () => {
    const target = temporaryFolder();
    await record(act, newStage(), { ...options, target, rotate: 2 });
    const paths = await findRecordings(target);
    const replays = await Promise.all(paths.map((path) => replayOf(path)));
    assert.deepEqual(
      replays.map(({ start, end }) => [start, end]),
      [
        [0, 2],
        [2.05, 4],
        [4.05, 5.2],
      ],
    );
    const last = paths.at(-1);
    assert.deepEqual([...replays.at(-1).world.ground.data], [1, 2, 3, 255]);
    assert.deepEqual(await messagesOf(last, '/profiles'), [
      { time: 4, robot: 'Real', profile: { axle: 9.4 } },
    ]);
    assert.equal(rowsOf(await csvOf(last))[0].mark, 'trial 1');
    const { metadata } = (await (await referenceReader(last)).readMetadata().next()).value;
    assert.deepEqual([metadata.get('seed'), metadata.get('part')], ['8', '3']);
  });

  it('exports as one file would, each mark once, and on one clock', async () => {
    const target = temporaryFolder();
    await record(act, newStage(), { ...options, target, rotate: 1 });
    const single = await record(act, newStage(), options);
    for (const table of ['robots', 'marks']) {
      const [parts, whole] = [await csvOf(target, undefined, table), await csvOf(single, undefined, table)];
      assert.equal(withoutUtc(parts), withoutUtc(whole));
    }
    const rows = rowsOf(await csvOf(target));
    assert.equal(Date.parse(rows.at(-1).utc) - Date.parse(rows[0].utc), 5200);
  });

  it('passes over the files that a kill left before their first moment', async () => {
    const target = temporaryFolder();
    const path = await record(act, newStage(), { ...options, target });
    const [{ chunkStartOffset }] = (await referenceReader(path)).chunkIndexes;
    writeFileSync(
      join(target, '2099-01-01T00-00-00Z.mcap'),
      readFileSync(path).subarray(0, Number(chunkStartOffset)),
    );
    writeFileSync(join(target, '2099-01-02T00-00-00Z.mcap'), '');
    assert.deepEqual(await findRecordings(target), [path]);
  });

  it('exports the other files when one is damaged, and then says so', async () => {
    const target = temporaryFolder();
    await record(act, newStage(), { ...options, target, rotate: 2 });
    writeFileSync((await findRecordings(target))[0], 'scratched');
    let csv = '';
    await assert.rejects(async () => {
      for await (const rows of exportCsv(target, recordingLog())) csv += rows;
    }, /not an MCAP file/);
    assert.deepEqual([rowsOf(csv)[0].time_s, rowsOf(csv).at(-1).time_s], ['2.05', '5.2']);
  });
});

describe('a folder with a limit', () => {
  function crowdedFolder() {
    const target = temporaryFolder();
    const path = (name) => join(target, name);
    const others = ['2020-01-01T00-00-00Z.mcap', '2099-01-01T00-00-00Z.mcap', 'notes.txt'].map(path);
    for (const other of others) writeFileSync(other, Buffer.alloc(200_000));
    const [old, renamed, link] = [
      '2020-01-02T00-00-00Z.mcap',
      'the final.mcap',
      '2020-01-03T00-00-00Z.mcap',
    ].map(path);
    for (const copy of [old, renamed]) cpSync(KILLED, copy);
    utimesSync(old, 0, 0);
    symlinkSync(renamed, link);
    const kept = [...others, renamed, link];
    const ours = async () => (await findRecordings(target)).filter((file) => !kept.includes(file));
    return { target, old, kept, ours };
  }

  it('never outgrows it, loses the oldest of our own first, and nothing else', async () => {
    const { target, kept, ours } = crowdedFolder();
    const [stage, limit] = [new Stage(), 110_000];
    const recording = await begin(stage, { target, limit, lockstep: true });
    for (let turn = 0; turn < 4; turn++) {
      stage.run(35);
      await recording.drain();
      assert.ok(sizeOf(await ours()) <= limit);
    }
    await recording.close();
    const left = await ours();
    assert.ok(sizeOf(left) <= limit && sizeOf(left) > 0.7 * limit, `${sizeOf(left)} bytes are left`);
    const replays = await Promise.all(left.map((path) => replayOf(path)));
    assert.equal(replays.at(-1).end, 140);
    for (const [at, { start }] of replays.slice(1).entries()) assert.ok(start - replays[at].end < 0.06);
    assert.equal(sizeOf(kept.slice(0, 4)), 600_000 + sizeOf([KILLED]));
    assert.equal(readdirSync(target).length, kept.length + left.length);
  });

  it('deletes nothing while there is room, or without a limit', async () => {
    for (const limit of [1_000_000, undefined]) {
      const { target, old, ours } = crowdedFolder();
      await record((stage) => stage.run(3), new Stage(), { target, limit, rotate: 1 });
      assert.equal((await ours())[0], old);
    }
  });

  it('spares a file that another daemon may be writing', async () => {
    const { target, old, ours } = crowdedFolder();
    utimesSync(old, new Date(), new Date(Date.now() + 5000));
    await record(() => undefined, new Stage(), { target, limit: 1000 });
    assert.equal((await ours())[0], old);
  });
});
