import assert from 'node:assert/strict';
import { EPUCK, THYMIO } from '../../src/models/built-in.js';
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { findRecordings } from '../../src/recording/find-recordings.js';
import { Refusal } from '../../src/support/errors.js';
import { eventually, projectPath, temporaryFolder } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { namesOf, record, replayOf, Stage, worldOf } from './stage.js';

const RED = [255, 0, 0, 255];
const BLUE = [0, 0, 255, 255];
const xOf = (replay) => replay.state().robots[0].pos[0];
const at = (x, y) => ({ x, y, angle: 0 });
const floor = (grey) => ({ width: 1, height: 1, data: Buffer.of(grey, grey, grey, 255) });

const BODIES = [
  { index: 3, type: 'box', sizeX: 4, sizeY: 6, pose: at(50, 40), height: 9, mass: Infinity, color: RED },
  { index: 5, type: 'cylinder', radius: 2, pose: at(70, 20), height: 5, mass: 30, color: BLUE },
];
const LAYOUT = {
  index: 6,
  nodes: [{ name: 'a', type: 'node', pos: [1, 2], color: null, paint: null }],
  segments: [[0, 0]],
  cart: { length: 8, width: 4, height: 6 },
};

function railwayWith(part) {
  const engine = { type: 'engine', color: null, paint: BLUE, pos: [30, 40], angle: 90, passengers: false };
  return {
    index: 6,
    outcome: 'playing',
    waiting: false,
    switches: [{ name: 's', active: 'a', locked: true }],
    mouths: [{ name: 'm', built: false, locked: false }],
    tunnel: null,
    waitingPassengers: ['p'],
    trains: [{ exploded: false, parts: [{ ...engine, underground: false, ...part }] }],
  };
}

/** Runs the one waiting timer after any length of time, so that no frame depends on the disk's speed. */
function jumpingClock() {
  let now = 0;
  let waiting;
  return {
    now: () => now,
    after(_, action) {
      waiting = action;
      return () => (waiting = undefined);
    },
    jump(seconds) {
      now += seconds;
      waiting?.();
    },
  };
}

describe('a replay', () => {
  it('gives back the world, the state and the readings, trains included', async () => {
    const world = worldOf(['Real', 'Zoé "2"'], {
      bodies: BODIES,
      ground: floor(9),
      railways: [{ layout: LAYOUT }],
    });
    const stage = Object.assign(new Stage(world), { extraState: { railways: [railwayWith({})] } });
    const replay = await replayOf(await record(() => stage.run(1), stage));
    await replay.seek(1);
    assert.deepEqual(replay.world, world);
    assert.deepEqual(replay.state(), stage.state());
    for (const { name } of world.robots) assert.deepEqual(replay.readings(name), stage.readings(name));
  });

  it('runs in arena time, which need not start at 0', async () => {
    const stage = Object.assign(new Stage(), { time: 100.03 });
    const act = () => {
      stage.run(1);
      stage.tell({ kind: 'mark', label: 'last' });
    };
    const replay = await replayOf(await record(act, stage));
    assert.deepEqual([replay.start, replay.end], [100.03, 101.03]);
    assert.deepEqual(replay.marks, [{ time: 101.03, label: 'last' }]);
    await replay.seek(0);
    assert.equal(replay.time, 100.03);
    await replay.seek(1e9);
    assert.equal(xOf(replay), 101.03);
  });

  it('seeks to the latest sample from anywhere in a long file', async () => {
    const path = await record((stage) => stage.run(30), new Stage(worldOf(namesOf(100))), {
      layout: 'topics',
    });
    assert.ok(statSync(path).size > 7e5, 'it must have several checkpoints');
    const replay = await replayOf(path);
    const property = fc.asyncProperty(fc.integer({ min: 0, max: 3000 }), async (step) => {
      await replay.seek(step / 100);
      assert.equal(xOf(replay), Math.floor(step / 10) / 10);
      assert.equal(replay.state().time, step / 100);
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
    await Promise.all([29, 3, 17].map((time) => replay.seek(time)));
    assert.equal(xOf(replay), 17);
  });

  it('follows a world that was loaded in mid-run, forwards and back', async () => {
    const worlds = [
      worldOf(['A'], { ground: floor(1) }),
      worldOf(['B', 'C']),
      worldOf([], { ground: floor(3) }),
    ];
    const act = (stage) => {
      for (const world of worlds.slice(1)) {
        stage.run(1.2);
        stage.load(world);
      }
      stage.run(1.2);
    };
    const replay = await replayOf(await record(act, new Stage(worlds[0])));
    const announced = [];
    replay.on('world', () => announced.push([replay.world, replay.state().robots.length]));
    for (const time of [1.2, 1.25, 2, 3, 0]) await replay.seek(time);
    assert.deepEqual(announced, [
      [worlds[1], 2],
      [worlds[2], 0],
      [worlds[0], 1],
    ]);
  });

  it('plays at its speed, pauses, stops at the end, and starts again from there', async () => {
    const clock = jumpingClock();
    const replay = await replayOf(await record((stage) => stage.run(10)), recordingLog(), clock);
    const play = async (seconds) => {
      const reached = Math.min(replay.end, replay.time + seconds * replay.speed);
      clock.jump(seconds);
      await eventually(() => Math.abs(replay.time - reached) < 1e-6);
    };
    replay.setPaused(false);
    await play(1);
    replay.setSpeed(4);
    await play(0.5);
    assert.equal(xOf(replay), 3);

    replay.setPaused(true);
    clock.jump(60);
    replay.setPaused(false);
    await play(1);
    await play(1);
    assert.deepEqual([xOf(replay), replay.paused], [10, true]);

    replay.setPaused(false);
    clock.jump(0.25);
    await eventually(() => xOf(replay) === 1);
  });

  it('refuses an unknown robot', async () => {
    const replay = await replayOf(await record(() => undefined));
    for (const ask of [() => replay.readings('Reel'), () => replay.camera('Reel')]) {
      assert.throws(ask, (error) => error instanceof Refusal && /Did you mean "Real"/.test(error.message));
    }
  });

  it("shows an e-puck's camera the bodies, and the trains above ground", async () => {
    const robots = [
      { name: 'Eye', type: 'epuck', model: EPUCK, pose: at(10, 40) },
      { name: 'Blind', type: 'thymio2', model: THYMIO, pose: at(10, 10) },
    ];
    const stage = new Stage(worldOf([], { robots, bodies: BODIES, railways: [{ layout: LAYOUT }] }));
    const act = () => {
      for (const underground of [false, true]) {
        stage.extraState = { railways: [railwayWith({ underground })] };
        stage.run(1);
      }
    };
    const replay = await replayOf(await record(act, stage));
    await replay.seek(1);
    assert.deepEqual(replay.camera('Eye')[30], BLUE);
    await replay.seek(2);
    assert.deepEqual(replay.camera('Eye')[30], RED);
    assert.deepEqual(replay.camera('Blind'), []);
  });

  it('lists a bounded number of marks, and says so', async () => {
    const log = recordingLog();
    const path = await record((stage) => stage.run(11, () => stage.tell({ kind: 'mark', label: 'x' })));
    assert.equal((await replayOf(path, log)).marks.length, 1000);
    assert.match(log.lines.join(), /the first 1000 of 1100 marks/);
  });
});

describe('what a replay says of its run', () => {
  it('leads a stop to the first sample that shows it, wherever that falls', async () => {
    for (const time of [0.23, 0.25, 0.49, 0.5]) {
      const path = await record((stage) => {
        stage.run(time);
        stage.extraState = { stopped: true };
        stage.tell({ kind: 'safety', robot: null, reason: 'emergency stop' });
        stage.run(1);
      });
      const replay = await replayOf(path);
      const [stop] = replay.stops;
      await replay.seek(stop.seenAt);
      assert.deepEqual([stop.time, replay.state().stopped, stop.seenAt < time + 0.051], [time, true, true]);
    }
  });

  it('lists every kind of event that it knows, with the marks, and keeps a railway’s verdict', async () => {
    const verdict = { outcome: 'lost', reason: 'It crashed.', seconds: 2 };
    const told = [
      { kind: 'link', robot: 'Real', state: 'offline', detail: 'unplugged' },
      { kind: 'safety', robot: 'Real', reason: 'link lost', mayBeMoving: true },
      { kind: 'refusal', robot: 'Real', reason: 'busy' },
      { kind: 'mark', label: 'here' },
      { kind: 'resume' },
      { kind: 'reset' },
      { kind: 'match', phase: 'ready', detail: 'Ready.' },
      { kind: 'homing', robot: 'Real', phase: 'home', detail: 'Home.' },
      { kind: 'camera', state: 'offline', detail: 'Lost.' },
      { kind: 'railway', index: 6, ...verdict },
    ];
    const path = await record((stage) => {
      for (const event of [...told, { kind: 'of a later release' }]) {
        stage.run(0.1);
        stage.tell(event);
      }
      stage.extraState = { railways: [{ ...railwayWith({}), verdict }] };
      stage.run(0.1);
    });
    const replay = await replayOf(path);
    const timed = told.map((event, at) => ({ ...event, time: (at + 1) / 10, seenAt: (2 * at + 3) / 20 }));
    assert.deepEqual([replay.events, replay.notes], [timed, []]);
    await replay.seek(replay.end);
    assert.deepEqual(replay.state().railways[0].verdict, verdict);
  });

  it('says that a file was cut off, or is one part of a run', async () => {
    const killed = await replayOf(projectPath('test/recording/fixtures/version-1-killed.mcap'));
    assert.match(killed.notes.join(), /^This recording was cut off/);
    const target = join(temporaryFolder(), 'runs');
    for (const seconds of [0.5, 2.5])
      await record((stage) => stage.run(seconds), new Stage(), { target, rotate: 1 });
    const files = await findRecordings(target);
    const notes = await Promise.all(files.map(async (file) => (await replayOf(file)).notes.join()));
    assert.deepEqual(notes, [
      '',
      `This is part 1 of a longer run, which goes on in ${basename(files[2])}.`,
      `This is part 2 of a longer run, which goes on in ${basename(files[3])}.`,
      'This is part 3 of a longer run. What came before is in earlier files.',
    ]);
  });
});
