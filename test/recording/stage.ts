import { THYMIO } from '../../src/models/built-in.js';
import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decompress } from '@foxglove/wasm-zstd';
import { McapIndexedReader, TempBuffer } from '@mcap/core';
import { exportCsv } from '../../src/recording/csv.js';
import { startRecording } from '../../src/recording/recorder.js';
import { openReplay } from '../../src/recording/replay.js';
import { round } from '../../src/support/numbers.js';
import { ManualClock } from '../support/manual-clock.js';
import { afterTest, temporaryFolder } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { deviceState, robotState } from '../support/states.js';

const DEVICE = deviceState({ batteryVolts: null, sent: [1, 2], sinceFix: { distance: 3, seconds: 4 } });

export function worldOf(names, changes = {}) {
  const robots = names.map((name, at) => ({
    name,
    type: 'thymio2',
    model: THYMIO,
    pose: { x: 0, y: at, angle: 0 },
  }));
  const plain = { width: 100, height: 80, color: [1, 2, 3, 255], ground: undefined, host: '', port: 0 };
  return { ...plain, bodies: [], robots, ...changes };
}

export const namesOf = (count) => Array.from({ length: count }, (_, at) => `R${at}`);

/** A source whose every value follows from the time: robots go along x at 1 cm/s. "Real" is physical. */
export class Stage extends EventEmitter {
  time = 0;
  extraState = {};

  constructor(public world = worldOf(['Real', 'Virtual'])) {
    super();
  }

  state() {
    const robots = this.world.robots.map(({ name, type, pose }) =>
      robotState(name, {
        type,
        pos: [pose.x + this.time, pose.y],
        command: [1, 2],
        speed: [3, -4],
        ...(name === 'Real' && { controller: 'a client', free: false, device: DEVICE }),
      }),
    );
    const bodies = this.world.bodies.map(({ index, pose }) => ({ index, pos: [pose.x, pose.y], angle: 0 }));
    return { time: this.time, stopped: false, robots, bodies, ...this.extraState };
  }

  readings(name) {
    const world = { proximity: [Math.round(this.time * 100), 0, 0, 0, 0, 0, 6], ground: [7, 8], bumpers: [] };
    return { world, real: name === 'Real' ? { proximity: [9], ground: [10, 11] } : null };
  }

  run(seconds, eachStep = () => undefined) {
    for (let step = 0; step < Math.round(seconds * 100); step++) {
      eachStep();
      this.time = round(this.time + 0.01, 2);
      this.emit('tick');
    }
  }

  tell(event) {
    this.emit('event', { time: this.time, ...event });
  }

  load(world) {
    this.world = world;
    this.emit('world');
  }
}

export async function begin(stage, { target = join(temporaryFolder(), 'run.mcap'), ...options } = {}) {
  const settings = {
    seed: () => 7,
    noise: true,
    version: '1.2.3',
    log: recordingLog(),
    profiles: () => ({}),
  };
  const recording = await startRecording(target, stage, { ...settings, ...options });
  afterTest(() => recording.close());
  return recording;
}

/** Records what `act` does, and gives the closed file's path. */
export async function record(act, stage = new Stage(), options = {}) {
  const recording = await begin(stage, options);
  await act(stage);
  await recording.close();
  return recording.path;
}

export async function replayOf(path, log = recordingLog(), clock = new ManualClock()) {
  const replay = await openReplay(path, clock, log);
  afterTest(() => replay.close());
  return replay;
}

export async function csvOf(path, log = recordingLog(), table = undefined) {
  let text = '';
  for await (const part of exportCsv(path, log, table)) text += part;
  return text;
}

/** For tables with no quoted cell. */
export function rowsOf(csv) {
  const [header, ...lines] = csv.trimEnd().split('\n');
  const names = header.split(',');
  return lines.map((line) => Object.fromEntries(line.split(',').map((cell, at) => [names[at], cell])));
}

export const decompressHandlers = { zstd: (bytes, size) => decompress(bytes, Number(size)) };

export const referenceReader = (path) =>
  McapIndexedReader.Initialize({ readable: new TempBuffer(readFileSync(path)), decompressHandlers });

/** The messages of one topic, as the reference reader finds them through the index. */
export async function messagesOf(path, topic) {
  const messages = [];
  for await (const { data } of (await referenceReader(path)).readMessages({ topics: [topic] })) {
    messages.push(JSON.parse(Buffer.from(data).toString()));
  }
  return messages;
}
