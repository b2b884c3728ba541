import assert from 'node:assert/strict';
import { assertNear } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { epuck } from '../support/worlds.js';

const AHEAD = { left: 5, right: 5 };

/** A real robot under way. `lost` gathers what its controller is told. */
async function driving(traits = {}) {
  const rig = await startRig([epuck('R', 20, 100)], { real: { R: {} }, commandTimeout: 1 });
  const [robot, lost] = [rig.bridge.robot('R'), []];
  const onLost = (reason) => lost.push(reason);
  const lease = robot.take({ label: 'first', kind: 'background', onLost, ...traits });
  lease.setSpeed(AHEAD);
  await rig.clock.advance(0.2);
  assertNear(rig.targets('R'), [5, 5], 0.1);
  return { ...rig, robot, lease, lost };
}

const lockFor = (label) => ({ client: { label }, onLost: () => undefined });

describe('a real robot under way', () => {
  for (const [what, happen] of [
    ['a restart', ({ bridge }) => bridge.restart()],
    ['a halt that its driver reports', ({ robot }) => robot.physical.device.emit('halted', 'it restarted')],
    ['a lock', ({ robot }) => robot.lock(lockFor('Suite'))],
    ['being held', ({ robot }) => robot.hold('waiting for the start')],
    ['the removal of its device', ({ fleet }) => void fleet.remove(fleet.devices[0])],
    ['being unbound', ({ robot }) => robot.unbind()],
  ]) {
    it(`is sent its stop at once by ${what}, and stays stopped`, async () => {
      const rig = await driving();
      const { twin } = rig.robot.physical;
      happen(rig);
      assert.deepEqual(twin.sent.current, { left: 0, right: 0 });
      await rig.clock.advance(0.5);
      assert.deepEqual(rig.targets('R'), [0, 0]);
    });
  }

  for (const reason of ['command timeout', 'arena reset']) {
    it(`is taken from a program by the halt "${reason}", since that would set the wheels again`, async () => {
      const { robot, lease, lost } = await driving({ kind: 'program' });
      robot.halt(reason);
      assert.deepEqual([lease.held, lost], [false, [reason]]);
    });
  }

  it('is taken from a program by a restart', async () => {
    const { bridge, lease } = await driving({ kind: 'program' });
    bridge.restart();
    assert.equal(lease.held, false);
  });

  it('is neither stopped nor kept going by a controller that has lost it', async () => {
    const { robot, lease: old, clock, targets } = await driving();
    robot.take({ label: 'second', kind: 'driver' }).setSpeed(AHEAD);
    old.release();
    await clock.advance(0.5);
    assertNear(targets('R'), [5, 5], 0.1);
    clock.every(0.1, () => old.renew());
    await clock.advance(0.8);
    assert.deepEqual(targets('R'), [0, 0]);
  });

  it('cannot be locked away from a controller that does not yield', async () => {
    const { robot, lease } = await driving({ kind: 'console' });
    assert.throws(() => robot.lock(lockFor('Suite')), { code: 'busy' });
    assert.ok(lease.held);
  });
});

describe('a real robot that nobody holds', () => {
  it('keeps the loop from taking several steps at a time, since its device needs every tick', async () => {
    const { bridge, clock } = await startRig([epuck('R', 20, 100)], { real: { R: {} } });
    await clock.advance(2);
    let ticks = 0;
    bridge.on('tick', () => ticks++);
    await clock.advance(1);
    assertNear(ticks, 100, 1);
  });
});

describe('a lock', () => {
  it('is neither replaced by another client nor ended by one that it came after', async () => {
    const { robot } = await driving();
    const unlockFirst = robot.lock(lockFor('first'));
    robot.release('it was released');
    robot.lock(lockFor('second'));
    unlockFirst();
    assert.throws(() => robot.lock(lockFor('third'), true), /second has locked it/);
  });
});

describe('what would move a real robot later by itself', () => {
  it('may not start during the emergency stop, nor while the robot is offline', async () => {
    const { robot, bridge, cables, clock, state } = await driving();
    robot.checkMayStart();
    bridge.stop();
    assert.throws(() => robot.checkMayStart(), /emergency stop is on/);
    bridge.resume();
    cables.R.unplug();
    await clock.until(() => state('R').device.state === 'offline');
    assert.throws(() => robot.checkMayStart(), /is offline/);
  });
});
