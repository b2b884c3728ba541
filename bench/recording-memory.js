// Records, replays and exports 1, 10 and 60 minutes of a swarm, each in a process of its own, and prints
// what memory and time that took:   node bench/recording-memory.js [ROBOTS [LONG_SECONDS]]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { THYMIO } from '../dist/models/built-in.js';
import { Bridge } from '../dist/bridge/bridge.js';
import { DEFAULT_SETTINGS } from '../dist/bridge/settings.js';
import { exportCsv } from '../dist/recording/csv.js';
import { startRecording } from '../dist/recording/recorder.js';
import { openReplay } from '../dist/recording/replay.js';
import { systemClock as clock } from '../dist/support/clock.js';
import { MEGABYTE } from '../dist/support/files.js';
import { round } from '../dist/support/numbers.js';

const PITCH = 40;
const STEPS_PER_COMMAND = 10;
const DRIVER = { label: 'benchmark', kind: 'console' };

const fail = (message) => {
  throw new Error(message);
};
const log = { error: fail, warn: fail, info() {}, debug() {} };

/** What cannot be collected. Each job takes it just before it lets go of the file. */
function heldMegabytes() {
  // Buffers are freed only by a second collection.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return round((heapUsed + arrayBuffers) / MEGABYTE, 1);
}

function swarmOf(count) {
  const columns = Math.ceil(Math.sqrt(count));
  const robots = Array.from({ length: count }, (_, i) => ({
    type: 'thymio2',
    model: THYMIO,
    name: `Thymio-${i}`,
    pose: { x: PITCH * (0.5 + (i % columns)), y: PITCH * (0.5 + Math.floor(i / columns)), angle: 2.4 * i },
  }));
  return { width: PITCH * columns, height: PITCH * columns, color: [128, 128, 128, 255], bodies: [], robots };
}

const JOBS = {
  /** Runs as fast as the disk takes the chunks. Every robot gets ten commands a second. */
  async record(path, robots, seconds) {
    const bridge = new Bridge(swarmOf(robots), { ...DEFAULT_SETTINGS, clock, log });
    const leases = bridge.robots.map(({ name }) => bridge.take(name, DRIVER));
    const options = {
      seed: () => 1,
      lockstep: true,
      noise: true,
      version: 'benchmark',
      log,
      profiles: () => ({}),
    };
    const recording = await startRecording(path, bridge, options);
    for (let step = 1; step <= seconds * 100; step++) {
      if (step % STEPS_PER_COMMAND === 0) for (const lease of leases) lease.setSpeed({ left: 12, right: 8 });
      bridge.step();
      bridge.tick();
      await recording.drain();
    }
    const held = heldMegabytes();
    await recording.close();
    return held;
  },

  /** Shows every tenth of a second in turn. */
  async replay(path) {
    const replay = await openReplay(path, clock, log);
    for (let tenths = 0; replay.time < replay.end; tenths++) await replay.seek(tenths / 10);
    const held = heldMegabytes();
    await replay.close();
    return held;
  },

  async export(path, _, seconds) {
    let held;
    for await (const rows of exportCsv(path, log)) if (rows.startsWith(`${seconds},`)) held = heldMegabytes();
    return held ?? fail('The last rows are missing.');
  },
};

const [first = '36', ...rest] = process.argv.slice(2);
if (Object.hasOwn(JOBS, first)) {
  const [path, robots, seconds] = rest;
  const held = await JOBS[first](path, Number(robots), Number(seconds));
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const result = {
    job: first,
    robots: Number(robots),
    arena_seconds: Number(seconds),
    held_mb: held,
    peak_resident_mb: Math.round(maxRSS / 1024),
    cpu_seconds: round((userCPUTime + systemCPUTime) / 1e6, 1),
    file_mb: round(statSync(path).size / MEGABYTE, 1),
  };
  console.log(JSON.stringify(result));
} else {
  const [longSeconds = '3600'] = rest;
  if (![first, longSeconds].every((text) => /^[1-9]\d*$/.test(text))) {
    console.error('usage: node bench/recording-memory.js [ROBOTS [LONG_SECONDS]]');
    process.exit(2);
  }
  const folder = mkdtempSync(join(tmpdir(), 'robobridge-'));
  try {
    for (const job of Object.keys(JOBS)) {
      for (const seconds of new Set(['60', '600', longSeconds])) {
        const args = [
          '--expose-gc',
          import.meta.filename,
          job,
          join(folder, `${seconds}.mcap`),
          first,
          seconds,
        ];
        execFileSync(process.execPath, args, { stdio: 'inherit' });
      }
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
