import assert from 'node:assert/strict';
import { Arena } from '../../src/arena/arena.js';
import { Gap, measureGap } from '../../src/geometry/gap.js';
import { Figure } from '../../src/geometry/shape.js';
import { assertNear } from '../support/assertions.js';
import { PUCK, WALL, worldOf } from '../world/worlds.js';
import { drive } from './scenes.js';

/** Closed, it spans y = 0 to 30 at x = 50. It slides up into a wall. */
const DOOR = { type: 'door', x: 49, y: 0, sizex: 2, sizey: 30, height: 9, color: 'blue', slide: [0, 30] };
const [CLOSED, OPEN] = [15, 45];
const ON_MAT = { x: 20, y: 80, angle: 0 };
const AWAY = { x: 80, y: 80, angle: 0 };
const DOORWAY = { x: 50, y: 10, angle: 0 };

function scene(door = {}, ...more) {
  const world = worldOf(
    { ...DOOR, zones: ['mat'], ...door },
    { ...WALL, x: 49, y: 30, sizex: 2, sizey: 70 },
    { type: 'zone', name: 'mat', x: 20, y: 80, radius: 5 },
    { type: 'epuck', name: 'Porter', ...ON_MAT },
    { type: 'epuck', name: 'Guest', x: 30, y: 10 },
    ...more,
  );
  const arena = new Arena(world, { seed: 1, noise: false });
  const [porter, guest] = arena.robots;
  return {
    arena,
    porter,
    guest,
    door: arena.passiveBodies.get(1),
    wait: (seconds) => drive(arena, [], seconds),
  };
}

describe('a door', () => {
  it('opens in its time while a robot is in its zone, and then closes', () => {
    const { arena, porter, door, wait } = scene({ seconds: 2 });
    wait(1);
    assertNear(door.y, (CLOSED + OPEN) / 2, 1e-6);
    wait(2);
    assert.equal(door.y, OPEN);
    arena.place(porter, AWAY);
    wait(2.1);
    assert.deepEqual([door.x, door.y], [50, CLOSED]);
  });

  it('stops a robot while it is closed, and opens along its nose', () => {
    const { arena, porter, guest } = scene({ seconds: 0 });
    arena.place(porter, AWAY);
    drive(
      arena,
      [
        [0, 0],
        [10, 10],
      ],
      3,
    );
    assertNear(guest.x, 49 - guest.shape.radius, 0.01);
    arena.place(porter, ON_MAT);
    drive(arena, [], 3);
    assert.ok(guest.x > 60, String(guest.x));
  });

  for (const mobility of ['guided', 'free']) {
    it(`waits 2 cm from a ${mobility === 'free' ? 'virtual' : 'real'} robot in its doorway`, () => {
      const { arena, porter, guest, door, wait } = scene();
      wait(1.1);
      guest.mobility = mobility;
      arena.place(guest, DOORWAY);
      arena.place(porter, AWAY);
      wait(3);
      const gap = new Gap();
      measureGap(door, guest, 10, gap);
      assertNear(gap.size, 2.15, 0.15);
      assert.deepEqual(guest.pose, DOORWAY);
      arena.place(guest, { ...DOORWAY, x: 70 });
      wait(1);
      assert.equal(door.y, CLOSED);
    });
  }

  it('keeps clear of where a real robot would come to rest', () => {
    const { arena, porter, guest, door, wait } = scene();
    wait(1.1);
    guest.stoppingPlace = new Figure(guest.shape, DOORWAY);
    arena.place(porter, AWAY);
    wait(3);
    assert.ok(door.y - 15 >= DOORWAY.y + guest.shape.radius + 2, String(door.y));
  });

  it('shoves a body until that is pinned', () => {
    const { arena, porter, door, wait } = scene({}, { ...PUCK, x: 70, y: 10 });
    const puck = arena.passiveBodies.get(6);
    wait(1.1);
    arena.place(puck, DOORWAY);
    arena.place(porter, AWAY);
    wait(3);
    assertNear([puck.y, door.y - 15], [2, 4], 0.4);
  });

  it('is shut by a reset, unless a real robot is in its doorway', () => {
    const { arena, guest, door, wait } = scene();
    wait(1.1);
    arena.reset();
    assert.equal(door.y, CLOSED);
    wait(1.1);
    guest.mobility = 'guided';
    arena.place(guest, DOORWAY);
    arena.reset();
    assert.equal(door.y, OPEN);
  });
});
