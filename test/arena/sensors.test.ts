import assert from 'node:assert/strict';
import { THYMIO } from '../../src/models/built-in.js';
import { distanceFromProximity } from '../../src/arena/sensors/proximity.js';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { assertNear } from '../support/assertions.js';
import { arenaWith, box, cylinder, drive, GREY, RED, robot, statistics } from './scenes.js';

/** What the first robot reads. */
function read(kind, things, options) {
  const arena = arenaWith(things, options);
  return new Sensors(arena)[kind](arena.robots[0]);
}

describe('proximity sensors', () => {
  const noseToWall = (distance) => robot('thymio2', 100 - 7.95 - distance, 50);

  it('reads the response curve square on to a wall, and nothing past the range', () => {
    const values = [1, 2, 5, 10, 14.1].map((distance) => read('proximity', [noseToWall(distance)])[2]);
    assertNear(values, [4448, 4278, 3366, 1908, 0], 1);
    const epuck = [1, 2, 5, 10].map((distance) => read('proximity', [robot('epuck', 50, 3.3 + distance)])[2]);
    assertNear(epuck, [2069, 650, 100, 24], 1);
  });

  it('works a distance back from a value', () => {
    const distances = [0, 1000, 3366, 4505].map((value) => distanceFromProximity(THYMIO.proximity, value));
    assertNear(distances, [14, 14, 5, 0.015], 0.005);
  });

  it('counts from the left on a Thymio, and clockwise on an e-puck', () => {
    const seeing = (values) => values.flatMap((value, index) => (value > 0 ? [index] : []));
    assert.deepEqual(seeing(read('proximity', [robot('thymio2', 50, 50), cylinder(61, 60, 2)])), [0]);
    assert.deepEqual(seeing(read('proximity', [robot('epuck', 50, 50), cylinder(50, 58, 2)])), [5]);
  });

  it('sees a body as high as the sensor, and looks over a lower one', () => {
    const seen = (height) =>
      read('proximity', [robot('thymio2', 50, 50), box(63.95, 50, 2, 40, { height })])[2];
    assertNear([3.4, 3.39].map(seen), [3366, 0], 1);
  });

  it('sees past any number of low bodies', () => {
    const pebbles = Array.from({ length: 900 }, (_, index) =>
      cylinder(58.5 + 0.4 * (index % 30), 44 + 0.4 * Math.floor(index / 30), 0.1, { height: 1, mass: 1 }),
    );
    const things = [box(63.95, 50, 2, 40, { mass: 100 }), ...pebbles, robot('thymio2', 50, 50)];
    assertNear(read('proximity', things)[2], 3366, 1);
  });

  it('forgets an obstacle that has gone', () => {
    const arena = arenaWith([noseToWall(1)]);
    const sensors = new Sensors(arena);
    assert.ok(sensors.proximity(arena.robots[0])[2] > 4000);
    drive(arena, [[-10, -10]], 2);
    assert.deepEqual(sensors.proximity(arena.robots[0]), [0, 0, 0, 0, 0, 0, 0]);
  });

  it('reads its most when a twin has rolled into a wall', () => {
    assertNear(read('proximity', [noseToWall(-1)])[2], 4505, 1e-6);
  });
});

describe('ground sensors', () => {
  /** Black in the top left quarter. */
  const ground = { width: 2, height: 2, data: new Uint8Array(16).fill(255).fill(0, 0, 3) };

  it("reads the world's colour where there is no image, whatever lies on the floor", () => {
    assertNear(read('ground', [robot('thymio2', 50, 50), box(57, 50, 5, 5)]), [930, 930], 0.5);
  });

  it('reads an image upright and stretched, left sensor first', () => {
    const at = (x, y) => read('ground', [robot('thymio2', x, y)], { ground, width: 200 });
    assertNear(
      [at(80, 75), at(80, 50), at(120, 75)],
      [
        [76.5, 76.5],
        [76.5, 938.3],
        [938.3, 938.3],
      ],
      0.1,
    );
  });

  it('blurs an edge', () => {
    const [left] = read('ground', [robot('thymio2', 42.7, 75)], { ground });
    assertNear(left, 60 + 884 / (1 + Math.exp(-9 * (0.3748 - 0.44))), 1);
  });
});

describe('the e-puck camera', () => {
  const eye = robot('epuck', 20, 50);
  const redPixels = (things) =>
    read('camera', [eye, ...things]).flatMap((color, index) => (color === RED ? [index] : []));
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

  it("has 60 pixels of the world's colour, and other robots have none", () => {
    assert.deepEqual(read('camera', [eye]), new Array(60).fill(GREY));
    assert.deepEqual(read('camera', [robot('thymio2', 20, 50)]), []);
  });

  it('begins on the right, and looks over low bodies', () => {
    assert.deepEqual(redPixels([box(60, 25, 2, 50, { height: 2.2 })]), range(0, 29));
    assert.deepEqual(redPixels([box(60, 25, 2, 50, { height: 2.1 })]), []);
  });

  it('widens a disc to whole pixels, and lets the nearest thing win', () => {
    assert.deepEqual(redPixels([cylinder(73.7, 50, 5)]), range(23, 36));
    assert.deepEqual(redPixels([box(60, 25, 2, 50, { color: GREY }), cylinder(73.7, 50, 5)]), range(30, 36));
  });

  it("sees another e-puck's ring go on and off", () => {
    const arena = arenaWith([eye, robot('epuck', 50, 50)]);
    const colors = [0, 1, 0].map((intensity) => {
      arena.robots[1].setLeds([intensity]);
      return new Sensors(arena).camera(arena.robots[0])[30].join();
    });
    assert.deepEqual(colors, ['0,178,0,255', '255,0,0,255', '0,178,0,255']);
  });
});

describe('marXbot bumpers', () => {
  it('runs clockwise from ahead', () => {
    const places = [
      [89.5, 50],
      [50, 10.5],
      [10.5, 50],
      [50, 89.5],
    ];
    const readings = places.map(([x, y]) => read('bumpers', [robot('marxbot', x, y)]));
    assert.deepEqual(
      readings.map((values) => values.indexOf(Math.max(...values))),
      [0, 6, 12, 18],
    );
    assertNear([readings[0][0], readings[0][12]], [4526 * Math.exp(-0.9994 * 2), 10], 1e-6);
  });

  it('feels only what is at least 11 cm high', () => {
    const felt = (height) =>
      read('bumpers', [robot('marxbot', 50, 50), box(59.75, 50, 2, 20, { height })])[0];
    assertNear([11, 10.9].map(felt), [3000 - 440 * 0.25, 10], 1e-6);
  });
});

describe('sensor noise', () => {
  const arena = arenaWith([robot('thymio2', 87.05, 50), robot('epuck', 50, 50), robot('marxbot', 20, 89.5)], {
    noise: true,
  });
  const sensors = new Sensors(arena);
  const [thymio, epuck, marxbot] = arena.robots;

  function sample(readOne) {
    const values = [];
    drive(arena, [], 100, () => values.push(readOne()));
    const { mean, deviation } = statistics(values);
    return [mean, deviation];
  }

  it('has the spread of each sensor, and the bias that clamping at zero gives', () => {
    assertNear(
      sample(() => sensors.proximity(thymio)[2]),
      [3366.1, 2.87],
      0.5,
    );
    assertNear(
      sample(() => sensors.proximity(thymio)[5]),
      [1.145, 1.675],
      0.06,
    );
    assertNear(
      sample(() => sensors.proximity(epuck)[0]),
      [3.99, 5.84],
      0.2,
    );
    assertNear(
      sample(() => sensors.ground(thymio)[0]),
      [930, 10],
      0.5,
    );
    assertNear(
      sample(() => sensors.bumpers(marxbot)[6]),
      [10, 20 / Math.sqrt(12)],
      0.2,
    );
  });

  it('leaves a program on the robot exactly 0 out of range, and the same values within it', () => {
    drive(arena, [], 1, () => {
      assert.deepEqual(sensors.proximityOnBoard(thymio).slice(5), [0, 0]);
      assert.equal(sensors.proximityOnBoard(thymio)[2], sensors.proximity(thymio)[2]);
    });
  });

  it('is independent between sensors', () => {
    const difference = sample(() => sensors.ground(thymio).reduce((left, right) => left - right));
    assertNear(difference, [0, 10 * Math.SQRT2], 0.4);
  });
});
