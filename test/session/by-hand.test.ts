import assert from 'node:assert/strict';
import { assertNear } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { epuck, thymio } from '../support/worlds.js';
import { load, wheels } from '../programs/aseba/rig.js';

describe('a twin that is put somewhere by hand', () => {
  const start = () => startRig([epuck('R', 50, 100)], { real: { R: {} } });
  const at = (x, y) => ({ x, y, angle: 0 });

  for (const [how, put] of [
    ['on its mark', ({ bridge }) => bridge.placeOnMark()],
    ['far off, by a lone fix', ({ bridge }) => bridge.placeRobot('R', at(120, 40), 0)],
    [
      'a little aside, by a drag',
      ({ bridge, twin }) => bridge.placeRobot('R', at(twin('R').x, 102), 0, true),
    ],
  ]) {
    it(`${how} stops its robot until the next command`, async () => {
      const rig = await start();
      rig.drive('R', 10);
      await rig.clock.advance(1);
      put(rig);
      await rig.clock.advance(1);
      assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'placed by hand']);
      rig.drive('R', 5);
      await rig.clock.advance(0.1);
      assertNear(rig.targets('R'), [5, 5], 0.1);
    });
  }

  it('is not what a tracker does', async () => {
    const rig = await start();
    rig.drive('R', 10);
    for (const y of [102, 110, 103]) {
      await rig.clock.advance(0.2);
      rig.bridge.placeRobot('R', at(rig.twin('R').x, y), 0);
    }
    await rig.clock.advance(0.1);
    assertNear(rig.targets('R'), [10, 10], 0.1);
  });

  for (const [where, put, phase] of [
    ['on its mark', (bridge) => bridge.placeOnMark(), 'home'],
    ['elsewhere', (bridge) => bridge.placeRobot('R', at(30, 30), 0, true), 'failed'],
  ]) {
    it(`${where} ends its journey home`, async () => {
      const rig = await start();
      rig.bridge.placeRobot('R', at(150, 100), 0);
      rig.session.homing.start();
      await rig.clock.advance(4);
      put(rig.bridge);
      await rig.clock.advance(0.3);
      const { distance } = rig.twin('R');
      await rig.clock.advance(5);
      assert.equal(rig.bridge.state().homing[0].phase, phase);
      assertNear(rig.twin('R').distance, distance, 0.1);
    });
  }
});

describe('a program that is stopped during a countdown', () => {
  for (const [how, stop] of [
    ['a release', ({ bridge }) => bridge.release('A')],
    ['program/stop', ({ session }) => session.programs.of('A').stop()],
  ]) {
    it(`by ${how} does not start with the match`, async () => {
      const ring = { type: 'zone', name: 'ring', x: 100, y: 100, radius: 60 };
      const match = { type: 'match', rule: 'sumo', zone: 'ring' };
      const rig = await startRig([ring, match, thymio('A', 80, 80), thymio('B', 80, 120)], {
        real: { A: {} },
      });
      for (const name of ['A', 'B']) load(rig.session.programs.of(name), wheels(200, 200));
      rig.session.referee.start();
      await rig.clock.advance(0.4);
      stop(rig);
      await rig.clock.advance(4);
      assert.deepEqual([rig.targets('A'), rig.state('A').pos, rig.state('A').free], [[0, 0], [80, 80], true]);
      assert.ok(rig.state('B').pos[0] > 85);
    });
  }
});
