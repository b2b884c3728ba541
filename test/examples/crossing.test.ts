import assert from 'node:assert/strict';
import { createController } from '../../examples/crossing.js';
import { loadWorld } from '../../src/world/load.js';
import { Simulation, SLUGGISH, VIRTUAL } from './simulation.js';

const TRACK_Y = 40;

describe('the crossing world', () => {
  it('loads without warnings', () => assert.deepEqual(loadWorld('crossing').warnings, []));

  for (const [kind, motors] of Object.entries({ virtual: VIRTUAL, sluggish: SLUGGISH })) {
    it(`has a controller that waits for the train and then crosses untouched, with ${kind} motors`, () => {
      // It may be started before the train comes, while that passes, or after.
      for (const [seed, lateSteps] of [0, 600, 1200].entries()) {
        const simulation = new Simulation('crossing', createController, { seed, motors });
        const { arena } = simulation;
        const [robot] = arena.robots;
        const startY = robot.y;
        for (let step = 0; step < lateSteps; step++) arena.step();
        assert.ok(simulation.run(30, () => robot.y > startY + 0.1));
        const { pos } = arena.railwayStates()[0].trains[0].parts.at(-1);
        assert.ok(
          pos[1] === TRACK_Y && pos[0] > robot.x + 10 && pos[0] < robot.x + 40,
          `the last cart is at ${pos}`,
        );
        simulation.run(25, () => arena.railwayStates()[0].waiting && assert.fail('the train had to wait'));
        assert.ok(robot.y > TRACK_Y + 15 && simulation.allAtRest);
        assert.equal(robot.touchedAt, -1);
      }
    });
  }
});
