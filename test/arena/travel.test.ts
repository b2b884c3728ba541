import assert from 'node:assert/strict';
import { assertNear } from '../support/assertions.js';
import { arenaWith, box, cylinder, drive, robot } from './scenes.js';

describe('distance travelled', () => {
  it('follows the path, forwards and back, and stops growing against a wall', () => {
    const arena = arenaWith([robot('epuck', 50, 50), robot('epuck', 20, 20), robot('epuck', 86.3, 80)]);
    drive(
      arena,
      [
        [10, 5],
        [5, -5],
        [10, 10],
      ],
      2,
    );
    drive(arena, [[-10, -10]], 1);
    assertNear(
      arena.robots.map(({ distance }) => distance),
      [25, 0, 10],
      1e-3,
    );
  });

  it('leaves out a placement, and the shift that makes room for it', () => {
    const arena = arenaWith([robot('epuck', 1, 50), robot('epuck', 70, 20)]);
    drive(arena, [[10, 10]], 1);
    arena.place(arena.robots[0], { x: 68, y: 20, angle: 0 });
    arena.settle();
    drive(arena, [[0, 0]], 1);
    assertNear(
      arena.robots.map(({ distance }) => distance),
      [10, 0],
      1e-6,
    );
    assert.deepEqual(
      arena.robots.map(({ contactsBegun }) => contactsBegun),
      [0, 0],
    );
  });

  it('is for a twin what its wheels report', () => {
    const arena = arenaWith([robot('epuck', 50, 50)]);
    const [twin] = arena.robots;
    twin.mobility = 'guided';
    twin.distance += 3;
    arena.place(twin, { x: 80, y: 50, angle: 0 });
    drive(arena, [], 1);
    assert.equal(twin.distance, 3);
  });
});

describe('a robot’s contacts', () => {
  it('count once however long it leans on the edge, and again once it has drawn back', () => {
    const arena = arenaWith([robot('thymio2', 85, 50)]);
    const [thymio] = arena.robots;
    const after = (speed, seconds) => {
      drive(arena, [[speed, speed]], seconds);
      return [thymio.contactsBegun, arena.touching(thymio)];
    };
    assert.deepEqual(after(10, 0.5), [0, []]);
    assert.deepEqual(after(10, 2), [1, ['edge']]);
    assertNear(thymio.wheelSpeeds(arena.steps).left, 0, 1e-6);
    assert.deepEqual(after(0, 2), [1, ['edge']]);
    assert.deepEqual(after(10, 1), [1, ['edge']]);
    assert.deepEqual(after(-10, 0.3), [1, []]);
    assert.deepEqual(thymio.wheelSpeeds(arena.steps), { left: -10, right: -10 });
    assert.deepEqual(after(10, 1), [2, ['edge']]);
  });

  it('count for both robots, and once for a load that is pushed along', () => {
    const things = [robot('epuck', 20, 20), robot('epuck', 30, 20), robot('epuck', 20, 70)];
    const arena = arenaWith([...things, cylinder(30, 70, 3, { mass: 5000 })]);
    drive(
      arena,
      [
        [10, 10],
        [0, 0],
        [5, 5],
      ],
      3,
    );
    assert.deepEqual(
      arena.robots.map(({ contactsBegun }) => contactsBegun),
      [1, 1, 1],
    );
    assert.deepEqual(arena.touching(arena.robots[0]), [arena.robots[1]]);
  });

  it('count for a twin that is stopped just short of a wall', () => {
    const arena = arenaWith([robot('epuck', 50, 50), box(61, 50, 2, 20)]);
    const [twin] = arena.robots;
    twin.mobility = 'guided';
    arena.place(twin, { x: 56.2, y: 50, angle: 0 });
    drive(arena, [], 1);
    assert.deepEqual([twin.contactsBegun, arena.touching(twin)], [1, [arena.passiveBodies.get(0)]]);
  });
});
