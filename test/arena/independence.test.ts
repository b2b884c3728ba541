import assert from 'node:assert/strict';
import { Arena } from '../../src/arena/arena.js';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { drive, GREY, robot } from './scenes.js';

const named = (name, ...placing) => ({ ...robot(...placing), name });

/** Where the robot called A ends up and what it then senses. */
function runOfA(robots, options) {
  const world = { width: 1000, height: 1000, color: GREY, bodies: [], robots };
  const arena = new Arena(world, { seed: 1, noise: true, ...options });
  drive(
    arena,
    robots.map(() => [10, 10]),
    3,
  );
  const [sensors, a] = [new Sensors(arena), arena.robots.find(({ name }) => name === 'A')];
  return [a.pose, sensors.proximity(a), sensors.ground(a)];
}

describe('a robot’s noise', () => {
  const [a, distant] = [named('A', 'thymio2', 50, 50), named('B', 'epuck', 900, 900)];

  for (const model of ['enki', 'realistic']) {
    it(`does not depend on a distant robot, before or after it in the world (${model})`, () => {
      assert.deepEqual(runOfA([distant, a], { model }), runOfA([a], { model }));
      assert.deepEqual(runOfA([a, distant], { model }), runOfA([a], { model }));
    });
  }

  it('does not depend on a distant robot in a jam either, where the order of contacts counts', () => {
    const ring = [...'ACDEFGHI'].map((name, at) =>
      named(
        name,
        at % 2 ? 'epuck' : 'thymio2',
        80 + 20 * Math.cos(at * 0.785),
        80 + 20 * Math.sin(at * 0.785),
        45 * at + 178,
      ),
    );
    assert.deepEqual(runOfA([distant, ...ring]), runOfA(ring));
  });

  it('depends on the seed', () => {
    const [first, second] = [1, 2].map((seed) => runOfA([a], { seed }));
    first.forEach((part, index) => assert.notDeepEqual(part, second[index]));
  });
});
