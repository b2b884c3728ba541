import assert from 'node:assert/strict';
import { Arena } from '../../src/arena/arena.js';
import { Gap, measureGap, measureGapToWall } from '../../src/geometry/gap.js';
import { distanceBetween } from '../../src/geometry/pose.js';
import { arrange } from '../../src/world/scatter.js';
import { statistics } from '../arena/scenes.js';
import { assertNear } from '../support/assertions.js';
import { load, PUCK, refuses, RING, thymio, WALL, worldOf } from './worlds.js';

const scatter = (count, element, more) => ({ type: 'scatter', count, element, ...more });

describe('a scatter', () => {
  const world = worldOf(
    RING,
    { ...WALL, x: 35, y: 60, angle: 30 },
    thymio('Mine'),
    scatter(25, { ...PUCK, name: 'puck' }, { zone: 'ring' }),
    scatter(10, { ...WALL, sizex: 12, sizey: 2, mass: 50 }),
    scatter(5, { type: 'Thymio2', name: 'T' }),
  );
  const withoutPoses = ({ bodies, robots }) => [...bodies, ...robots].map((each) => ({ ...each, pose: 0 }));

  it('gives the same things under every seed, each with its own index, id and name', () => {
    assert.deepEqual(withoutPoses(arrange(world, 1)), withoutPoses(arrange(world, 2)));
    for (const field of ['index', 'id'])
      assert.equal(new Set(world.bodies.map((body) => body[field])).size, 36);
    assert.deepEqual([world.bodies[1].index, world.bodies[1].name], [7, 'puck-01']);
    assert.equal(world.robots.map(({ name }) => name).join(), 'Mine,T-01,T-02,T-03,T-04,T-05');
  });

  it('places them by the seed alone, and moves nothing else', () => {
    const [first, second] = [arrange(world, 1), arrange(world, 2)];
    assert.deepEqual(arrange(second, 1), first);
    assert.notDeepEqual(first.bodies[1].pose, second.bodies[1].pose);
    assert.notDeepEqual(first.robots[1].pose.angle, second.robots[1].pose.angle);
    assert.deepEqual([first.bodies[0], first.robots[0]], [world.bodies[0], world.robots[0]]);
  });

  it('keeps them apart, off the walls and wholly inside their zone', () => {
    const gap = new Gap();
    for (let seed = 0; seed < 50; seed++) {
      const arranged = arrange(world, seed);
      const { bodies, walls } = new Arena(arranged, { seed, noise: false });
      [...bodies].forEach((body, at, all) => {
        assert.ok(!all.slice(0, at).some((other) => measureGap(body, other, 0, gap)), `seed ${seed}`);
        assert.ok(!walls.some((wall) => measureGapToWall(body, wall, 0, gap)), `seed ${seed}`);
      });
      for (const { pose } of arranged.bodies.slice(1, 26)) assert.ok(distanceBetween(pose, RING) <= 36);
    }
  });

  it('favours no side', () => {
    const single = worldOf(RING, scatter(1, PUCK, { zone: 'ring' }));
    const poses = Array.from({ length: 500 }, (_, seed) => arrange(single, seed).bodies[0].pose);
    for (const axis of ['x', 'y']) {
      const { mean, deviation } = statistics(poses.map((pose) => pose[axis]));
      assertNear([mean, deviation], [50, 36 / 2], 2);
    }
  });

  it('keeps an angle that is given', () => {
    const { robots } = arrange(worldOf(scatter(2, { type: 'epuck', angle: 180 })), 3);
    assert.deepEqual(
      robots.map(({ name, pose }) => [name, pose.angle]),
      [
        ['epuck-01', Math.PI],
        ['epuck-02', Math.PI],
      ],
    );
  });

  for (const [elements, message] of [
    [
      [RING, scatter(400, PUCK, { zone: 'ring' })],
      /:4:\d+: scatter: only \d+ of 400 found room in the zone "ring"/,
    ],
    [[{ ...RING, x: 500 }, scatter(1, PUCK, { zone: 'ring' })], /only 0 of 1 found room/],
    [[scatter(1, { ...PUCK, radius: 51 })], /only 0 of 1 found room in the arena/],
    [[scatter(1, PUCK, { zone: 'field' })], /scatter: there is no zone "field"/],
    [[scatter(1, { ...PUCK, radius: undefined })], /:3:\d+: cylinder: "radius" is missing/],
    [[scatter(1, { ...PUCK, color: 'rde' })], /the colour "rde" is not defined/],
    [[scatter(1, RING)], /the "type" of its element must be one of box, cylinder, thymio2/],
    [[scatter(1)], /"element" is missing/],
    [[scatter(3000, PUCK), scatter(3000, PUCK)], /more than the limit of 5000/],
    [[scatter(2, { type: 'epuck', name: 'E' }), thymio('E-02')], /the name "E-02" is repeated/],
  ]) {
    it(`is refused with ${message}`, () => refuses(() => load(...elements), message));
  }
});
