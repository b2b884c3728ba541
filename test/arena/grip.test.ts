import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Gap, measureGap, measureGapToWall } from '../../src/geometry/gap.js';
import { relativeTo, toRadians } from '../../src/geometry/pose.js';
import { between, check } from '../geometry/arbitraries.js';
import { assertNear } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { thymio } from '../support/worlds.js';
import { arenaWith, box, cylinder, drive, robot } from './scenes.js';

const gripping = (things, options) => arenaWith(things, { contacts: 'grip', ...options });

function deepestOverlap({ bodies, neighbourhood, walls }) {
  const gap = new Gap();
  let deepest = 0;
  for (const body of neighbourhood.moving) {
    for (const other of bodies)
      if (other !== body && measureGap(body, other, -deepest, gap)) deepest = -gap.size;
    for (const wall of walls) if (measureGapToWall(body, wall, -deepest, gap)) deepest = -gap.size;
  }
  return deepest;
}

/** The sum of all changes of both wheels' speeds, which chatter makes large. */
function unsteadiness(arena, speeds, seconds) {
  let [sum, last] = [0, undefined];
  drive(arena, speeds, seconds, () => {
    const now = arena.robots[0].wheelSpeeds(arena.steps);
    sum += last ? Math.abs(now.left - last.left) + Math.abs(now.right - last.right) : 0;
    last = now;
  });
  return sum;
}

describe('the law of grip', () => {
  for (const type of ['thymio2', 'epuck', 'marxbot']) {
    it(`turns a ${type} along a wall, and stops one that meets it squarely`, () => {
      const arena = gripping([robot(type, 20, 85, 40), robot(type, 50, 20, 267)]);
      drive(
        arena,
        [
          [10, 10],
          [10, 10],
        ],
        5,
      );
      const [along, squarely] = arena.robots;
      assertNear([along.angle, squarely.angle], [0, toRadians(267)], 0.02);
      assert.ok(along.x > 58);
      assert.deepEqual(squarely.wheelSpeeds(arena.steps), { left: 0, right: 0 });
      assert.deepEqual([arena.touching(squarely), squarely.contactsBegun], [['edge'], 1]);
    });

    it(`lets a ${type} that curves into a wall of boxes follow it steadily, past their seams`, () => {
      const wall = [10, 30, 50, 70, 90].map((x) => box(x, 61, 20, 2));
      const arena = gripping([robot(type, 10, 50, 10), ...wall]);
      drive(arena, [[9, 11]], 4);
      const { x } = arena.robots[0];
      assert.ok(unsteadiness(arena, [[9, 11]], 3.5) < 1);
      assertNear(arena.robots[0].x - x, 35, 1);
    });

    it(`lets a ${type} back out of a corner and a wedge that it has driven into`, () => {
      for (const things of [[], [box(70, 84, 60, 2, { degrees: 65 })]]) {
        const arena = gripping([robot(type, things.length > 0 ? 60 : 70, 75, 50), ...things]);
        drive(arena, [[12, 12]], 6);
        const stuck = arena.robots[0].pose;
        drive(arena, [[-12, -12]], 2);
        assert.ok(relativeTo(stuck, arena.robots[0].pose).x < -15);
      }
    });
  }

  it('stalls a robot at the same load as under slide', () => {
    const speeds = ['grip', 'slide'].map((contacts) => {
      const arena = arenaWith([robot('thymio2', 10, 50), box(24, 50, 10, 40, { mass: 70_000 })], {
        contacts,
      });
      drive(arena, [[10, 10]], 7);
      const { x } = arena.robots[0];
      drive(arena, [[10, 10]], 2);
      return (arena.robots[0].x - x) / 2;
    });
    assertNear(speeds[0], speeds[1], 0.3);
  });

  it('pushes a row of the lightest bodies along, and stops once that is pinned', () => {
    const row = [30, 37, 44, 51, 58].map((x) => box(x, 50, 6, 20, { mass: 0.001 }));
    const arena = gripping([robot('thymio2', 15, 50), ...row]);
    drive(arena, [[16, 16]], 8, () => assert.ok(deepestOverlap(arena) < 0.3));
    assertNear(arena.robots[0].x, 100 - 30 - 8, 0.6);
    drive(arena, [[16, 16]], 20);
    const { pose } = arena.robots[0];
    drive(arena, [[16, 16]], 20);
    assert.deepEqual(arena.robots[0].pose, pose);
  });

  it('never moves a robot sideways or deep into anything, whatever a crowd does', () => {
    const speeds = fc.tuple(between(-17, 17), between(-5, 30));
    const driver = fc.tuple(fc.constantFrom('thymio2', 'epuck', 'marxbot'), between(0, 360), speeds, speeds);
    const drivers = fc.array(driver, { minLength: 2, maxLength: 8 });
    check(
      [drivers, fc.constantFrom('enki', 'realistic'), fc.nat()],
      (crowd, model, seed) => {
        const robots = crowd.map(([type, degrees], at) =>
          robot(type, 11 + 19 * (at % 3), 11 + 19 * Math.floor(at / 3), degrees),
        );
        const things = [
          ...robots,
          box(50, 50, 8, 6, { mass: 30 }),
          cylinder(20, 20, 1),
          box(61, 30, 0.5, 60),
        ];
        const arena = gripping(things, { width: 70, height: 60, model, seed, noise: true });
        arena.settle();
        let before = arena.robots.map(({ pose }) => pose);
        for (const phase of [2, 3])
          drive(
            arena,
            crowd.map((each) => each[phase]),
            3,
            () => {
              const poses = arena.robots.map(({ pose }) => pose);
              poses.forEach((pose, at) =>
                assertNear(relativeTo(before[at], pose).y, 0, 0.01, 'the way sideways'),
              );
              before = poses;
              assert.ok(deepestOverlap(arena) < 0.7, `${deepestOverlap(arena)} cm deep`);
            },
          );
      },
      40,
    );
  });

  it('is the law with a device or the realistic model, which the log says once if the world did not', async () => {
    const lawOf = async (options) => {
      const { bridge, log } = await startRig([thymio('R', 50, 50)], options);
      bridge.restart();
      return [bridge.world.contacts, log.lines.filter((line) => line.includes('"grip"')).length];
    };
    assert.deepEqual(await lawOf({}), ['slide', 0]);
    assert.deepEqual(await lawOf({ arena: { contacts: 'grip' }, contacts: 'slide' }), ['slide', 0]);
    assert.deepEqual(await lawOf({ model: 'realistic' }), ['grip', 0]);
    assert.deepEqual(await lawOf({ real: { R: {} }, contacts: 'slide' }), ['grip', 1]);
    assert.deepEqual(await lawOf({ real: { R: {} }, arena: { contacts: 'grip' } }), ['grip', 0]);
  });
});
