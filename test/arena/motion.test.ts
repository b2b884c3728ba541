import assert from 'node:assert/strict';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { Gap, measureGap } from '../../src/geometry/gap.js';
import { roll } from '../../src/geometry/wheels.js';
import { assertNear } from '../support/assertions.js';
import { arenaWith, box, cylinder, drive, robot, statistics } from './scenes.js';

const parts = ({ x, y, angle }) => [x, y, angle];

describe('wheels in the arena', () => {
  for (const [type, axle, topSpeed] of [
    ['thymio2', 9.4, 16.6],
    ['epuck', 5.1, 12.8],
    ['marxbot', 15, 30],
  ]) {
    it(`takes the ${type} along the exact arc`, () => {
      const arena = arenaWith([robot(type, 50, 30)]);
      const end = roll(arena.robots[0].pose, { left: 20, right: 40 }, axle);
      drive(arena, [[5, 10]], 4);
      assertNear(parts(arena.robots[0]), parts(end), 1e-3);
    });

    it(`clamps each wheel of the ${type} by itself, after the noise`, () => {
      const arena = arenaWith([robot(type, 20, 50)], { noise: true });
      drive(arena, [[50, 1000]], 1);
      assertNear(parts(arena.robots[0]), [20 + topSpeed, 50, 0], 1e-9);
    });
  }

  it("draws each wheel's noise evenly, once every 30 ms", () => {
    const arena = arenaWith([robot('epuck', 500, 500)], { noise: true, width: 1000, height: 1000 });
    const spins = [];
    drive(arena, [[10, 10]], 45, () => spins.push(arena.robots[0].spin));
    assert.equal(new Set(spins).size, 1500);
    assertNear(statistics(spins).deviation, (10 * 0.05 * Math.sqrt(2 / 3)) / 5.1, 0.004);
  });
});

describe('contacts', () => {
  it('slides a robot along a wall with its heading kept', () => {
    const arena = arenaWith([robot('epuck', 90, 20, 45)]);
    drive(arena, [[10, 10]], 4);
    assertNear(parts(arena.robots[0]), [96.3, 20 + 40 * Math.SQRT1_2, Math.PI / 4], 1e-6);
  });

  it('slides a robot along a turned box, however low', () => {
    const arena = arenaWith([robot('epuck', 30, 50), box(50, 50, 80, 2, { degrees: 45, height: 0.1 })]);
    drive(arena, [[10, 10]], 4);
    const slide = (40 - (20 - 4.7 * Math.SQRT2)) / 2;
    assertNear(parts(arena.robots[0]), [70 - slide, 50 + slide, 0], 0.01);
  });

  it('lets the heavier of two robots push the other back', () => {
    const arena = arenaWith([robot('marxbot', 40, 50), robot('epuck', 52.2, 50, 180)]);
    drive(
      arena,
      [
        [10, 10],
        [10, 10],
      ],
      2,
    );
    assertNear(arena.robots[0].x, 40 + (20 * (1000 - 152)) / 1152, 0.01);
  });

  it('kicks a light body ahead, and is stalled by a heavy one', () => {
    const travel = (mass) => {
      const arena = arenaWith([robot('epuck', 20, 50), cylinder(28.7, 50, 5, { mass })]);
      drive(arena, [[5, 5]], 2);
      return arena.passiveBodies.get(0).x - 28.7;
    };
    assert.ok(travel(10) > 11);
    assertNear(travel(1000), 10, 1);
    assertNear(travel(100_000), 0, 0.1);
  });

  it('turns a box that is pushed off its centre', () => {
    const arena = arenaWith([robot('epuck', 30, 42), box(40, 50, 4, 20, { mass: 200 })]);
    drive(arena, [[10, 10]], 1.2);
    assert.ok(arena.passiveBodies.get(0).angle > 0.2);
    assert.equal(arena.robots[0].angle, 0);
  });

  it('lets a body slide 20 cm from 10 cm/s, and bounce off a wall at 0.9 of its speed', () => {
    const arena = arenaWith([cylinder(20, 20, 2, { mass: 50 }), cylinder(98, 80, 2, { mass: 50 })]);
    const [sliding, bouncing] = arena.passiveBodies.values();
    sliding.velocityX = bouncing.velocityX = 10;
    arena.step();
    assertNear(bouncing.velocityX, -9, 0.05);
    drive(arena, [], 5);
    assertNear([sliding.x, sliding.velocityX], [39.8, 0], 0.1);
  });

  it('never moves a guided body, which shoves free ones aside', () => {
    const arena = arenaWith([robot('marxbot', 20, 50), robot('epuck', 40, 50)]);
    const [free, guided] = arena.robots;
    guided.mobility = 'guided';
    drive(arena, [[30, 30]], 1);
    assertNear([free.x, guided.x], [40 - 12.2, 40], 1e-6);
    drive(arena, [[0, 0]], 1, () => arena.place(guided, { x: guided.x - 0.1, y: 50, angle: 0 }));
    assertNear([free.x, guided.x], [30 - 12.2, 30], 0.11);
  });

  it('neither feels nor sees a fixed wall that is removed, and keeps the others', () => {
    const arena = arenaWith([robot('thymio2', 20, 50), box(35, 50, 2, 40), box(71, 50, 2, 40)]);
    drive(arena, [[10, 10]], 1);
    arena.remove(arena.passiveBodies.get(0));
    assert.equal(new Sensors(arena).proximity(arena.robots[0])[2], 0);
    drive(arena, [[10, 10]], 5);
    assertNear(arena.robots[0].x, 62, 1e-6);
  });

  it('meets a fixed wall where it is placed', () => {
    const arena = arenaWith([robot('thymio2', 20, 50), box(35, 50, 2, 40)], { width: 300 });
    arena.place(arena.passiveBodies.get(0), { x: 171, y: 50, angle: 0 });
    drive(arena, [[16, 16]], 12);
    assertNear(arena.robots[0].x, 162, 1e-6);
  });

  it('forgets a body that is removed, and meets it again once added', () => {
    const arena = arenaWith([robot('epuck', 20, 50), robot('epuck', 30, 50)]);
    const [first, second] = arena.robots;
    arena.remove(first);
    drive(
      arena,
      [
        [0, 0],
        [-10, -10],
      ],
      2,
    );
    assertNear([first.x, second.x], [20, 10], 1e-9);
    arena.add(first);
    drive(
      arena,
      [
        [0, 0],
        [10, 10],
      ],
      1,
    );
    assertNear(first.x - second.x, 7.4, 1e-6);
  });

  it('meets a body that covers most of a vast arena', () => {
    const arena = arenaWith([robot('epuck', 20, 4000), box(2030, 3000, 4000, 4000)], {
      width: 9000,
      height: 9000,
    });
    drive(arena, [[10, 10]], 2);
    assertNear(arena.robots[0].x, 26.3, 1e-6);
  });
});

describe('the start', () => {
  it('shifts robots on or past the boundary inside, with their headings kept', () => {
    const arena = arenaWith([robot('thymio2', 0, 0), robot('thymio2', 100, 100), robot('epuck', 500, 50)]);
    arena.step();
    assertNear(
      arena.robots.map(parts),
      [
        [3, 5.5, 0],
        [92, 94.5, 0],
        [96.3, 50, 0],
      ],
      1e-9,
    );
  });

  it('shifts fixed bodies inside too, along each axis on which they fit', () => {
    const arena = arenaWith([cylinder(0, 99, 5), box(100, 30, 10, 120)]);
    assertNear(
      [...arena.bodies].map(parts),
      [
        [5, 95, 0],
        [95, 30, 0],
      ],
      1e-9,
    );
  });

  it('parts a heap on one spot and leaves it at rest, but not two fixed bodies', () => {
    const heap = ['thymio2', 'thymio2', 'epuck', 'epuck', 'marxbot'].map((type) => robot(type, 50, 50));
    const arena = arenaWith([
      ...heap,
      box(50, 50, 8, 8, { mass: 100 }),
      box(10, 10, 8, 8),
      box(12, 10, 8, 8),
    ]);
    arena.step();
    const { moving } = arena.neighbourhood;
    for (const [index, first] of moving.entries()) {
      for (const second of moving.slice(index + 1)) assert.ok(!measureGap(first, second, -0.05, new Gap()));
    }
    assert.deepEqual(
      [1, 2].map((index) => arena.passiveBodies.get(index).x),
      [10, 12],
    );
  });

  it('comes back on reset, with sliding bodies stopped', () => {
    const arena = arenaWith([robot('epuck', 20, 50), cylinder(30, 50, 3, { mass: 20 })]);
    drive(arena, [[10, 10]], 1);
    arena.reset();
    drive(arena, [[0, 0]], 1);
    assert.deepEqual([...arena.bodies].map(parts), [
      [20, 50, 0],
      [30, 50, 0],
    ]);
  });
});
