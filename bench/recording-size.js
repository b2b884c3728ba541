// Records swarm.json's 36 robots in lockstep while they drive in three ways, and prints the megabytes (of a million
// bytes) an hour. MCAP's own indexed reader then checks each file:   node bench/recording-size.js [SECONDS]
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decompress } from '@foxglove/wasm-zstd';
import { McapIndexedReader, TempBuffer } from '@mcap/core';
import { record } from '../dist/recording/record.js';
import { Session } from '../dist/session/session.js';
import { round } from '../dist/support/numbers.js';
import { loadWorld } from '../dist/world/load.js';

const DRIVER = { label: 'benchmark', kind: 'console' };
const log = { error: assert.fail, warn: assert.fail, info() {}, debug() {} };

const avoid = ([a, b, c, d, e]) => ({ left: 12 - (c + d + e) / 307, right: 12 - (a + b) / 307 });

/** Steering by noisy sensors is the worst case: each command has six decimals that never repeat. */
const WORKLOADS = [
  { driving: 'in circles', commandsPerSecond: 10, steer: () => ({ left: 12, right: 8 }) },
  { driving: 'by the sensors', commandsPerSecond: 10, steer: avoid },
  { driving: 'by the sensors', commandsPerSecond: 50, steer: avoid },
  { driving: 'by the sensors', commandsPerSecond: 10, steer: avoid, layout: 'topics' },
];

async function run({ commandsPerSecond, steer, layout }, seconds, path) {
  const session = new Session(loadWorld('swarm.json').world, { log, lockstep: true });
  const { bridge } = session;
  const recording = await record(session, path, { layout });
  const leases = bridge.robots.map(({ name }) => [name, bridge.take(name, DRIVER)]);
  for (let turn = 0; turn < seconds * commandsPerSecond; turn++) {
    for (const [name, lease] of leases) lease.setSpeed(steer(bridge.readings(name).world.proximity));
    session.advance(1 / commandsPerSecond);
    await recording.drain();
  }
  await session.close();
}

async function countSamples(path) {
  const decompressHandlers = { zstd: (bytes, size) => decompress(bytes, Number(size)) };
  const reader = await McapIndexedReader.Initialize({
    readable: new TempBuffer(readFileSync(path)),
    decompressHandlers,
  });
  let samples = 0;
  for await (const { channelId } of reader.readMessages({ validateCrcs: true })) {
    if (reader.channelsById.get(channelId).topic === '/arena') samples++;
  }
  return samples;
}

const [given = '300'] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(given)) {
  console.error('usage: node bench/recording-size.js [SECONDS]');
  process.exit(2);
}
const seconds = Number(given);
const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
try {
  for (const [at, workload] of WORKLOADS.entries()) {
    const path = join(folder, `${at}.mcap`);
    await run(workload, seconds, path);
    assert.equal(await countSamples(path), seconds * 10 + 1);
    const { driving, commandsPerSecond, layout = 'compact' } = workload;
    const perHour = round((statSync(path).size / 1e6 / seconds) * 3600, 1);
    console.log(
      JSON.stringify({ driving, commands_a_second: commandsPerSecond, layout, mb_an_hour: perHour }),
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
