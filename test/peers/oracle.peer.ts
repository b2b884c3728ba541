import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Arena } from '../../src/arena/arena.js';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { toDegrees } from '../../src/geometry/pose.js';
import { parseWorld } from '../../src/world/load.js';
import { assertNear, assertNearAngle } from '../support/assertions.js';
import { describeWithPeers, sharedPath } from '../support/shared.js';

const casesIn = (file) => JSON.parse(readFileSync(sharedPath(`oracle/${file}`), 'utf8'));

function arenaOf(elements) {
  const { world } = parseWorld(JSON.stringify(elements), sharedPath('oracle/case.json'));
  return new Arena(world, { seed: 1, noise: false });
}

function assertEndsAt(body, { pos, angle, tolerance_cm, tolerance_deg }, label) {
  assertNear(Math.hypot(body.x - pos[0], body.y - pos[1]), 0, tolerance_cm, `${label}: miss`);
  if (angle !== undefined) assertNearAngle(toDegrees(body.angle), angle, tolerance_deg, `${label}: angle`);
}

describeWithPeers('the arena, against what Enki measures and does', () => {
  for (const { name, world, expect } of casesIn('sensors.json')) {
    it(`senses ${name}`, () => {
      const sensors = new Sensors(arenaOf(world));
      for (const robot of sensors.arena.robots) {
        const expected = expect[robot.name];
        assertNear(
          sensors.proximity(robot),
          expected.proximitySensorValues ?? [],
          15,
          `${robot.name} proximity`,
        );
        assertNear(sensors.ground(robot), expected.groundSensorValues ?? [], 3, `${robot.name} ground`);
        assertNear(sensors.bumpers(robot), expected.virtualBumpers ?? [], 5, `${robot.name} bumpers`);
        assert.deepEqual(sensors.camera(robot), expected.camera ?? []);
      }
    });
  }

  for (const { name, world, speeds, seconds, expect, objects } of casesIn('motion.json')) {
    it(`moves as in ${name}`, () => {
      const arena = arenaOf(world);
      for (const robot of arena.robots) [robot.leftSpeed, robot.rightSpeed] = speeds[robot.name];
      while (arena.time < seconds - 1e-9) arena.step();
      for (const robot of arena.robots) assertEndsAt(robot, expect[robot.name], robot.name);
      for (const [index, end] of Object.entries(objects)) {
        assertEndsAt(arena.passiveBodies.get(Number(index)), end, `body ${index}`);
      }
    });
  }
});
