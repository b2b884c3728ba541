import assert from 'node:assert/strict';
import { AT_REST } from '../../../src/geometry/wheels.js';
import { epuckRig } from '../../support/epuck-rig.js';

async function outage({ profile, speed = 8, seconds = 3, meanwhile }) {
  const rig = await epuckRig({ profile });
  await rig.drive(-6, -6, 1);
  await rig.drive(speed, speed / 2, 0.3);
  rig.cable.unplug();
  meanwhile?.(rig.robot);
  await rig.clock.advance(seconds);
  const rolledOn = rig.robot.chassis.speeds.left !== 0;
  rig.cable.plugIn();
  const missed = await rig.connect();
  await rig.clock.advance(0.5);
  assert.deepEqual([rig.events, rig.robot.board.speeds], [['lost'], AT_REST]);
  return { rig, missed, rolledOn };
}

describe('an e-puck that was out of reach', () => {
  for (const profile of ['epuck', 'epuck2-wifi']) {
    describe(profile, () => {
      it('has rolled on, and that travel is made up for', async () => {
        const { rig, missed, rolledOn } = await outage({ profile });
        assert.ok(rolledOn && missed.left > 24);
        await rig.assertTravelIsTrue();
      });

      it('has unknown travel after a restart, even where the counters would fit', async () => {
        assert.equal((await outage({ profile, meanwhile: (robot) => robot.reboot() })).missed, undefined);
      });

      it('has unknown travel if no e-puck is that fast', async () => {
        const meanwhile = (robot) => (robot.board.counters = { left: 15_000, right: 0 });
        assert.equal((await outage({ profile, meanwhile })).missed, undefined);
      });

      it('has unknown travel if its counters may have wrapped unseen, but not if it stood', async () => {
        assert.equal((await outage({ profile, speed: 12, seconds: 40 })).missed, undefined);
        assert.deepEqual((await outage({ profile, speed: 0, seconds: 40 })).missed, AT_REST);
      });
    });
  }

  it('has, without counters, known travel only if it stood', async () => {
    assert.equal((await outage({ profile: 'epuck2-ble' })).missed, undefined);
    assert.deepEqual((await outage({ profile: 'epuck2-ble', speed: 0 })).missed, AT_REST);
  });
});
