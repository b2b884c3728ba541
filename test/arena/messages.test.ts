import assert from 'node:assert/strict';
import { receptionsOf } from '../../src/arena/messages.js';
import { intensitiesOf } from '../../src/arena/sensors/signal.js';
import { toRadians } from '../../src/geometry/pose.js';
import { assertNear } from '../support/assertions.js';
import { arenaWith, box, robot } from './scenes.js';

function receivers(things, sender = 0) {
  const arena = arenaWith(things, { width: 200, height: 200 });
  return receptionsOf(arena, arena.robots[sender]).map(({ receiver }) => receiver.name);
}

describe('messages between robots', () => {
  it('give the range, and the bearing anticlockwise from the receiver’s heading', () => {
    const arena = arenaWith([
      robot('thymio2', 50, 50),
      robot('epuck', 80, 50, 90),
      robot('marxbot', 50, 25, 840),
    ]);
    const heard = receptionsOf(arena, arena.robots[0]).flatMap(({ range, bearing }) => [range, bearing]);
    assertNear(heard, [30, toRadians(90), 25, toRadians(-30)], 1e-9);
  });

  it('carry as far as the sender’s range', () => {
    const robots = [robot('thymio2', 50, 50), robot('epuck', 100, 50), robot('marxbot', 50, 100.1)];
    assert.deepEqual(receivers(robots), ['R1']);
    assert.deepEqual(receivers(robots, 2), ['R0', 'R1']);
  });

  it('are blocked by bodies and by robots, but pass over what the sensors cannot see', () => {
    const pair = [robot('thymio2', 50, 50), robot('thymio2', 90, 50)];
    assert.deepEqual(receivers([...pair, box(70, 50, 1, 10)]), []);
    assert.deepEqual(receivers([...pair, box(70, 50, 1, 10, { mass: 10 })]), []);
    assert.deepEqual(receivers([...pair, robot('epuck', 70, 50)]), ['R2']);
    assert.deepEqual(receivers([...pair, box(70, 55.1, 1, 10)]), ['R1']);
    assert.deepEqual(receivers([...pair, box(70, 50, 1, 10, { height: 3 })]), ['R1']);
    assert.deepEqual(receivers([...pair, box(99, 50, 1, 10)]), ['R1']);
  });

  function intensities(distance, degrees) {
    const arena = arenaWith([robot('thymio2', 20 + distance, 50), robot('thymio2', 20, 50, degrees)]);
    return intensitiesOf(receptionsOf(arena, arena.robots[0])[0], arena.robots[0]);
  }

  it('light the sensors that face the sender, more brightly the nearer it is', () => {
    const lit = (degrees) => intensities(30, degrees).flatMap((value, index) => (value > 0 ? index : []));
    assert.deepEqual([0, -50, 180].map(lit), [[1, 2, 3], [0], [5, 6]]);
    const [near, middle, far] = [15, 30, 50].map((distance) => intensities(distance, 0)[2]);
    assert.ok(near > middle && middle > far && far > 0, `${near} ${middle} ${far}`);
  });

  it('light some sensor whichever way the receiver faces', () => {
    for (let degrees = 0; degrees < 360; degrees += 7) assert.ok(Math.max(...intensities(50, degrees)) > 0);
  });
});
