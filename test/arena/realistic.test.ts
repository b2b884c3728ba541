import assert from 'node:assert/strict';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { loadProfile } from '../../src/devices/profile.js';
import { assertNear } from '../support/assertions.js';
import { arenaWith, drive, robot } from './scenes.js';

const SEEDS = Array.from({ length: 40 }, (_, index) => index + 1);
const realistic = (things, options) => arenaWith(things, { model: 'realistic', ...options });

/** The proximity readings of a robot that is put this far from the right edge. */
function readingsAt(sensors, gap, angle = 0) {
  const [body] = sensors.arena.robots;
  body.turnTo(angle);
  sensors.arena.place(body, { x: 100 - gap - body.extent(1, 0), y: 50, angle });
  sensors.arena.settle();
  return sensors.proximity(body);
}

describe('realistic proximity sensors', () => {
  for (const type of ['thymio2', 'epuck']) {
    it(`rise steadily on every sensor of a ${type} that nears a wall at any slant`, () => {
      const sensors = new Sensors(realistic([robot(type, 50, 50)]));
      const risen = new Set();
      for (let angle = 0; angle < 6.28; angle += 0.25) {
        let before = readingsAt(sensors, 20, angle);
        assert.equal(Math.max(...before), 0);
        for (let gap = 16; gap > 0; gap -= 0.1) {
          const now = readingsAt(sensors, gap, angle);
          now.forEach((value, index) => {
            assert.ok(value === 0 ? before[index] === 0 : value >= before[index], `${index} at ${gap}`);
            if (value > 0) risen.add(index);
          });
          before = now;
        }
      }
      assert.equal(risen.size, sensors.arena.robots[0].model.proximity.sensors.length);
    });
  }

  it('lie within the series of real Thymios for every seed, and differ in range', () => {
    const gaps = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14];
    const lowest = [4250, 3975, 3283, 2809, 2495, 2212, 1941, 1597, 1195, 0, 0, 0];
    const highest = [4996, 4964, 4935, 4554, 4018, 3624, 3292, 2987, 2800, 2580, 2039, 1127];
    const seesAt12 = SEEDS.map((seed) => {
      const sensors = new Sensors(realistic([robot('thymio2', 50, 50)], { seed, noise: true }));
      const values = gaps.map((gap) => readingsAt(sensors, gap)[2]);
      values.forEach((value, at) => assert.ok(value >= lowest[at] && value <= highest[at], `${values}`));
      return values[10] > 0;
    });
    assert.equal(new Set(seesAt12).size, 2);
  });

  it('keep within a tenth of the series of a real e-puck', () => {
    for (const seed of SEEDS) {
      const sensors = new Sensors(realistic([robot('epuck', 50, 50)], { seed }));
      [1466, 384, 235, 158, 120, 104, 67].forEach((real, at) =>
        assertNear(readingsAt(sensors, at + 1)[0], real, real / 10),
      );
    }
  });

  it('read exactly 0 out of range, with noise too', () => {
    const arena = realistic([robot('thymio2', 30, 30), robot('epuck', 70, 70)], { noise: true });
    const sensors = new Sensors(arena);
    drive(arena, [], 1, () =>
      assert.equal(Math.max(...arena.robots.flatMap((r) => sensors.proximity(r))), 0),
    );
  });

  it('refresh every 102.4 ms on a Thymio, as its ground sensors do, and at every step on an e-puck', () => {
    const arena = realistic([robot('thymio2', 87, 30), robot('epuck', 94, 70)], { noise: true });
    const sensors = new Sensors(arena);
    const [thymio, epuck] = arena.robots;
    const seen = [new Set(), new Set(), new Set()];
    drive(arena, [], 10.3, () => {
      const readings = [sensors.proximity(thymio), sensors.ground(thymio), sensors.proximity(epuck)];
      readings.forEach((values, index) => seen[index].add(values.join()));
    });
    assertNear(
      seen.map(({ size }) => size),
      [101, 101, 1030],
      0,
    );
  });

  it('hold the same values whether or not they were read before', () => {
    const finalReading = (readsOften) => {
      const arena = realistic([robot('thymio2', 80, 50)], { noise: true });
      const sensors = new Sensors(arena);
      drive(arena, [[10, 10]], 0.57, () => readsOften && sensors.proximity(arena.robots[0]));
      return sensors.proximity(arena.robots[0]);
    };
    assert.ok(finalReading(false)[2] > 1000);
    assert.deepEqual(finalReading(true), finalReading(false));
  });
});

describe('realistic wheels', () => {
  const speedOf = (body) => Math.hypot(body.velocityX, body.velocityY);

  it('lag behind a command, and come to a full stop', () => {
    const arena = realistic([robot('thymio2', 20, 50)]);
    const [thymio] = arena.robots;
    drive(arena, [[10, 10]], 0.06);
    assertNear(thymio.wheelSpeeds(arena.steps).left, 10 * (1 - Math.exp(-1)), 1e-9);
    drive(arena, [[10, 10]], 1);
    const { distance } = thymio;
    drive(arena, [[0, 0]], 1);
    assertNear(thymio.distance - distance, 0.55, 0.1);
    assert.equal(speedOf(thymio), 0);
  });

  it('do not roll on after a reset', () => {
    const arena = realistic([robot('thymio2', 20, 50)]);
    drive(arena, [[10, 10]], 1);
    arena.reset();
    drive(arena, [[0, 0]], 1);
    assert.equal(arena.robots[0].x, 20);
  });

  it('differ by up to a third between Thymios, by the seed and the name', () => {
    const speedsFor = (seed) => {
      const arena = realistic([robot('thymio2', 20, 20), robot('thymio2', 20, 70)], { seed });
      drive(
        arena,
        [
          [10, 10],
          [10, 10],
        ],
        1,
      );
      return arena.robots.map(speedOf);
    };
    const speeds = SEEDS.flatMap(speedsFor);
    assert.equal(new Set(speeds).size, speeds.length);
    assertNear(Math.max(...speeds) / Math.min(...speeds), 1.3, 0.034);
    assert.deepEqual(speedsFor(1), speeds.slice(0, 2));
  });

  it('follow a calibrated profile, whatever the seed', () => {
    const profile = { ...loadProfile('thymio2'), wheelScale: 0.04, trim: 0.05, axle: 10, motorLag: 0 };
    for (const seed of [1, 2]) {
      const arena = realistic([robot('thymio2', 20, 50)], { seed, profiles: new Map([['R0', profile]]) });
      const [thymio] = arena.robots;
      drive(arena, [[10, 12]], 0.01);
      assertNear([speedOf(thymio), thymio.spin], [11, 0.2], 1e-5);
      drive(arena, [[99, 99]], 0.01);
      assertNear(Object.values(thymio.wheelSpeeds(arena.steps)), [19, 21], 1e-9);
    }
  });
});
