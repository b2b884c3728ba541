import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { McapWriter, TempBuffer } from '@mcap/core';
import fc from 'fast-check';
import { exportCsv } from '../../src/recording/csv.js';
import { InputError } from '../../src/support/errors.js';
import { temporaryFolder } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { csvOf, record, referenceReader, replayOf, rowsOf } from './stage.js';

function fileOf(bytes) {
  const path = join(temporaryFolder(), 'file.mcap');
  writeFileSync(path, bytes);
  return path;
}

async function assertRefused(path, pattern) {
  for (const open of [replayOf, csvOf]) {
    await assert.rejects(open(path), (error) => {
      assert.match(error.message, pattern);
      return error instanceof InputError && error.message.startsWith(path);
    });
  }
}

async function mcapWith(metadata) {
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable });
  await writer.start({ profile: 'ros2', library: 'another' });
  if (metadata) await writer.addMetadata({ name: 'robobridge', metadata: new Map(Object.entries(metadata)) });
  await writer.end();
  return fileOf(writable.get());
}

/** Three seconds, whose chunks end at 0, 0.5, 1 s and so on. */
async function threeSeconds() {
  const path = await record((stage) => stage.run(3));
  const starts = (await referenceReader(path)).chunkIndexes.map((chunk) => Number(chunk.chunkStartOffset));
  return { bytes: readFileSync(path), starts, csv: await csvOf(path) };
}

describe('a file that is no recording', () => {
  it('is refused with the reason', async () => {
    await assertRefused(join(temporaryFolder(), 'missing.mcap'), /no such file/);
    await assertRefused(temporaryFolder(), /it is a folder/);
    await assertRefused(fileOf(''), /not an MCAP file/);
    await assertRefused(fileOf('time_s,robot\n0,A\n'), /not an MCAP file/);
    await assertRefused(await mcapWith(), /does not begin as a robobridge recording/);
    await assertRefused(await mcapWith({ format: '1' }), /damaged at its start/);
  });

  it('is refused when a newer release wrote it in another format', async () => {
    const path = await mcapWith({ format: '3', version: '9.0.0' });
    await assertRefused(path, /robobridge "9.0.0" wrote this in format 3.*Install a newer/);
  });
});

describe('a recording that was cut off', () => {
  it('replays, seeks and exports up to its last whole chunk', async () => {
    const { bytes, starts } = await threeSeconds();
    const [path, log] = [fileOf(bytes.subarray(0, starts[5] + 100)), recordingLog()];
    const replay = await replayOf(path, log);
    assert.equal(replay.end, 2);
    await replay.seek(1.5);
    assert.deepEqual(replay.state().robots[0].pos, [1.5, 0]);
    assert.equal(rowsOf(await csvOf(path, log)).at(-1).time_s, '2');
    assert.equal(log.lines.filter((line) => /^warn: .* was cut off/.test(line)).length, 2);
  });

  it('is refused when it holds no moment', async () => {
    const { bytes, starts } = await threeSeconds();
    for (const length of [8, 20, 60, starts[0] + 100])
      await assertRefused(fileOf(bytes.subarray(0, length)), /before its first moment/);
  });
});

describe('a damaged recording', () => {
  const DAMAGE = {
    'a chunk fails its check': (bytes, start) => (bytes[start + 200] ^= 1),
    'a record runs past the end': (bytes, start) => (bytes[start + 6] = 1),
    'no record starts there': (bytes, start) => bytes.fill(0, start),
  };
  for (const [reason, damage] of Object.entries(DAMAGE)) {
    it(`is read up to where ${reason}`, async () => {
      const { bytes, starts } = await threeSeconds();
      damage(bytes, starts[3]);
      const [path, log] = [fileOf(bytes), recordingLog()];
      const message = new RegExp(`damaged at byte ${starts[3]}: ${reason}`);
      const replay = await replayOf(path, log);
      await replay.seek(3);
      assert.deepEqual(replay.state().robots[0].pos, [1, 0]);
      assert.match(log.lines.join(), message);

      let csv = '';
      await assert.rejects(async () => {
        for await (const part of exportCsv(path, log)) csv += part;
      }, message);
      assert.equal(rowsOf(csv).at(-1).time_s, '1');
    });
  }

  it('never gives a wrong row, wherever it is cut or changed', async () => {
    const { bytes, starts, csv } = await threeSeconds();
    const offset = fc.oneof(
      fc.integer({ min: starts[0], max: bytes.length - 1 }),
      fc.tuple(fc.constantFrom(...starts), fc.nat(50)).map(([start, into]) => start + into),
    );
    const property = fc.asyncProperty(offset, fc.nat(15), async (at, change) => {
      const changed = Buffer.from(change === 0 ? bytes.subarray(0, at) : bytes);
      changed[at] ^= change;
      const log = recordingLog();
      try {
        const found = await csvOf(fileOf(changed), log);
        assert.ok(log.lines.length > 0 ? csv.startsWith(found) : found === csv);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('is noticed when a chunk has come to look like another record', async () => {
    const { bytes, starts } = await threeSeconds();
    for (const opcode of [0x05, 0x07, 0x09, 0x0f]) {
      bytes[starts[3]] = opcode;
      await assert.rejects(csvOf(fileOf(bytes)), /damaged at byte/, `opcode ${opcode}`);
    }
  });
});
