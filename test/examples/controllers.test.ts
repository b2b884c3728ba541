import assert from 'node:assert/strict';
import * as classroom from '../../examples/classroom.js';
import * as line from '../../examples/line.js';
import * as maze from '../../examples/maze.js';
import * as pen from '../../examples/pen.js';
import * as sumo from '../../examples/sumo.js';
import * as swarm from '../../examples/swarm.js';
import { distanceBetween } from '../../src/geometry/pose.js';
import { loadWorld } from '../../src/world/load.js';
import { assertNear } from '../support/assertions.js';
import { Simulation, SLUGGISH, VIRTUAL } from './simulation.js';

const centreOf = ({ world }) => ({ x: world.width / 2, y: world.height / 2 });

/** One test for each kind of motor, over several seeds. */
function itSucceeds(title, worldName, { createController }, check, { seeds = [1, 2, 3], drives } = {}) {
  for (const [kind, motors] of Object.entries({ virtual: VIRTUAL, sluggish: SLUGGISH })) {
    it(`${title}, with ${kind} motors`, () => {
      for (const seed of seeds) {
        const simulation = new Simulation(worldName, createController, { seed, motors, drives });
        check(simulation, simulation.arena);
      }
    });
  }
}

describe('the shipped worlds', () => {
  for (const name of ['sumo', 'line', 'maze', 'swarm', 'classroom', 'pen', 'mixed']) {
    it(`${name} loads without warnings, listens on loopback, and starts with nothing overlapping`, () => {
      const { world, warnings } = loadWorld(name);
      assert.deepEqual(warnings, []);
      assert.equal(world.host, '127.0.0.1');
      const { arena } = new Simulation(name, undefined, { seed: 1, drives: () => false });
      const poses = () => [...arena.bodies].map((body) => body.pose);
      const before = poses();
      arena.settle();
      assert.deepEqual(poses(), before);
    });
  }
});

describe('the example controllers', () => {
  itSucceeds(
    'sumo pushes an idle opponent out, and stays inside the ring',
    'sumo',
    sumo,
    (simulation, arena) => {
      const [wrestler, opponent] = arena.robots;
      assert.ok(
        !simulation.run(60, () => distanceBetween(wrestler, centreOf(arena)) > 35),
        'it left the ring',
      );
      assert.ok(distanceBetween(opponent, centreOf(arena)) > 42);
    },
    { drives: ({ name }) => name === 'Thymio-01' },
  );

  itSucceeds(
    'line takes both robots round a lap and never leaves the line',
    'line',
    line,
    (simulation, arena) => {
      const lapped = arena.robots.map(({ angle }) => angle + 2 * Math.PI);
      const isOffLine = (robot) => Math.min(...simulation.sensors.ground(robot)) > 500;
      assert.ok(
        !simulation.run(50, () => arena.steps % 10 === 0 && arena.robots.some(isOffLine)),
        'it left the line',
      );
      arena.robots.forEach(({ angle }, index) => assert.ok(angle > lapped[index]));
    },
  );

  itSucceeds('maze reaches the far corner without touching a wall', 'maze', maze, (simulation, arena) => {
    const [robot] = arena.robots;
    assert.ok(simulation.run(120, () => simulation.allAtRest));
    assertNear([robot.x, robot.y], [166, 136], 20);
    assert.equal(robot.touchedAt, -1);
  });

  itSucceeds(
    'classroom stops all six on the squares of their own bays',
    'classroom',
    classroom,
    (simulation, arena) => {
      const bays = () => arena.robots.map(({ x, y }) => `${Math.floor(x / 80)} ${Math.floor(y / 70)}`);
      const before = bays();
      assert.ok(simulation.run(180, () => simulation.allAtRest));
      simulation.run(1);
      assert.equal(new Set(before).size, 6);
      assert.deepEqual(bays(), before);
      for (const robot of arena.robots) assert.ok(Math.min(...simulation.sensors.ground(robot)) < 500);
    },
  );

  itSucceeds('pen pushes every box onto the grass and comes home', 'pen', pen, (simulation, arena) => {
    assert.ok(simulation.run(100, () => simulation.allAtRest));
    assert.equal(arena.passiveBodies.size, 8);
    for (const box of arena.passiveBodies.values()) assert.ok(distanceBetween(box, centreOf(arena)) > 50);
    assert.ok(distanceBetween(arena.robots[0], centreOf(arena)) < 3);
  });

  itSucceeds(
    'swarm gathers 30 of its 36 robots on the meadow',
    'swarm',
    swarm,
    (simulation, arena) => {
      const gathered = () =>
        arena.robots.filter((robot) => distanceBetween(robot, centreOf(arena)) < 80).length;
      assert.equal(gathered(), 0);
      assert.ok(simulation.run(240, () => arena.steps % 100 === 0 && gathered() >= 30));
    },
    { seeds: [1, 2] },
  );
});
