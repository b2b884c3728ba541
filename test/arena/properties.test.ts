import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { Gap, measureGap, measureGapToWall } from '../../src/geometry/gap.js';
import { BUILT_IN_TYPES } from '../../src/models/built-in.js';
import { assertNear } from '../support/assertions.js';
import { between, check } from '../geometry/arbitraries.js';
import { arenaWith, box, cylinder, drive, robot } from './scenes.js';

const RUNS = 40;
/** Centimetres that a wedged robot may sink. To come out beyond a 2 cm wall, the smallest must sink 4.7. */
const DEEPEST = 2;
const types = fc.constantFrom(...BUILT_IN_TYPES);
const degrees = fc.oneof(between(0, 360), fc.constantFrom(0, 90, 180, 270));
const speeds = fc.tuple(between(-10, 40), between(-10, 40));
const place = fc.oneof(between(0, 100), fc.constantFrom(0, 50, 100));
const masses = fc.constantFrom(0.001, 1, 100, 5000, 1e15, Infinity);
const sizes = fc.oneof(between(1, 30), fc.constantFrom(0.001, 150));
const bodies = fc.oneof(
  fc.tuple(place, place, sizes, sizes, fc.record({ degrees, mass: masses })).map((args) => box(...args)),
  fc.tuple(place, place, sizes, fc.record({ mass: masses })).map((args) => cylinder(...args)),
);
const drivers = fc.record({
  thing: fc.tuple(types, place, place, degrees).map((args) => robot(...args)),
  speeds,
});
const scenes = fc.record({
  drivers: fc.array(drivers, { minLength: 1, maxLength: 8 }),
  bodies: fc.array(bodies, { maxLength: 5 }),
  seed: fc.nat(),
});

function run({ drivers, bodies, seed }, afterStep) {
  const arena = arenaWith([...drivers.map(({ thing }) => thing), ...bodies], { seed, noise: true });
  const sensors = new Sensors(arena);
  drive(
    arena,
    drivers.map((driver) => driver.speeds),
    2,
    () => afterStep?.(sensors),
  );
  return sensors;
}

const readAll = (sensors) =>
  sensors.arena.robots.map((each) =>
    ['proximity', 'ground', 'bumpers', 'camera'].map((kind) => sensors[kind](each)),
  );
const outcome = (sensors) => [[...sensors.arena.bodies].map((body) => body.pose), readAll(sensors)];

function assertApart(arena) {
  const gap = new Gap();
  for (const body of arena.neighbourhood.moving) {
    for (const other of arena.bodies) {
      assert.ok(other === body || !measureGap(body, other, -DEEPEST, gap), `bodies overlap by ${-gap.size}`);
    }
    assert.ok(
      arena.walls.every((wall) => !measureGapToWall(body, wall, -DEEPEST, gap)),
      `${-gap.size} in a wall`,
    );
  }
}

describe('whatever happens in the arena', () => {
  it('a queue that rams a 2 cm wall passes through neither it nor itself', () => {
    const queues = fc.array(fc.tuple(types, between(-2, 2), between(-15, 15)), {
      minLength: 1,
      maxLength: 9,
    });
    check(
      [queues, between(-30, 30)],
      (queue, tilt) => {
        const robots = queue.map(([type, aside, heading], index) =>
          robot(type, 180 - 18 * index, 15 + aside, heading),
        );
        const arena = arenaWith([...robots, box(200, 15, 2, 80, { degrees: tilt })], {
          width: 230,
          height: 30,
          noise: true,
        });
        drive(
          arena,
          queue.map(() => [99, 99]),
          12,
          () => arena.steps % 5 === 0 && assertApart(arena),
        );
      },
      RUNS,
    );
  });

  it('a crowd that mills about a pen of 2 cm walls stays in it, and apart', () => {
    const crowds = fc.array(fc.tuple(types, degrees, speeds), { minLength: 9, maxLength: 9 });
    check(
      [crowds],
      (crowd) => {
        const pen = [box(50, 22, 58, 2), box(50, 78, 58, 2), box(22, 50, 2, 58), box(78, 50, 2, 58)];
        const robots = crowd.map(([type, heading], index) =>
          robot(type, 32 + 18 * (index % 3), 32 + 18 * Math.floor(index / 3), heading),
        );
        const arena = arenaWith([...robots, ...pen], { noise: true });
        drive(
          arena,
          crowd.map((member) => member[2]),
          6,
          () => arena.steps % 5 === 0 && assertApart(arena),
        );
        for (const { x, y } of arena.robots) assertNear([x, y], [50, 50], 25);
      },
      RUNS,
    );
  });

  it('a robot that a heavy box or a twin crushes against a 2 cm wall stays on its side', () => {
    check(
      [types, degrees, between(-6, 6), fc.boolean()],
      (type, heading, aside, byTwin) => {
        const things = [robot(type, 60, 50 + aside, heading), robot('marxbot', 10, 50), box(71, 50, 2, 100)];
        const arena = arenaWith([...things, box(35, 50, 10, 40, { mass: 20_000 })]);
        const [victim, pusher] = arena.robots;
        if (byTwin) pusher.mobility = 'guided';
        drive(
          arena,
          [
            [0, 0],
            [30, 30],
          ],
          5,
          () => {
            if (byTwin) arena.place(pusher, { x: Math.min(68, pusher.x + 0.3), y: 50, angle: 0 });
            assert.ok(victim.x < 70);
          },
        );
      },
      RUNS,
    );
  });

  it('every pose and reading is a finite number', () => {
    check(
      [scenes],
      (scene) => {
        const [poses, readings] = outcome(run(scene));
        assert.ok([poses.map(Object.values), readings].flat(Infinity).every(Number.isFinite));
      },
      RUNS,
    );
  });

  it('the same seed gives the same run, however often sensors are read', () => {
    check(
      [scenes],
      (scene) => {
        const watched = run(scene, (sensors) => sensors.arena.steps % 7 === 0 && readAll(sensors));
        assert.deepEqual(outcome(watched), outcome(run(scene)));
      },
      RUNS,
    );
  });

  it('another seed gives another run', () => {
    const scene = { drivers: [{ thing: robot('epuck', 20, 50), speeds: [5, 5] }], bodies: [] };
    assert.notDeepEqual(outcome(run({ ...scene, seed: 1 }))[0], outcome(run({ ...scene, seed: 2 }))[0]);
  });

  it('the neighbourhood misses nothing that a robot could touch or sense', () => {
    check(
      [scenes],
      (scene) => {
        run(scene, ({ arena: { robots, bodies, neighbourhood } }) => {
          for (const each of robots) {
            const inSight = neighbourhood.inSightOf(each).toArray();
            for (const other of bodies) {
              if (other === each || !measureGap(each, other, 0, new Gap())) continue;
              assert.ok(each.neighbours.toArray().includes(other));
            }
            for (const other of [...bodies].filter((body) => body !== each && body.mobility !== 'fixed')) {
              const distance = Math.hypot(other.x - each.x, other.y - each.y) - other.shape.radius;
              assert.ok(distance > each.sight || inSight.includes(other));
            }
          }
        });
      },
      RUNS,
    );
  });
});
