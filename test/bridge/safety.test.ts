import assert from 'node:assert/strict';
import { Session } from '../../src/session/session.js';
import { loadWorld } from '../../src/world/load.js';
import { assertNear } from '../support/assertions.js';
import { recordingLog, startRig } from '../support/rig.js';
import { box, epuck, thymio, worldOf } from '../support/worlds.js';

const CLIENT = { label: 'client', kind: 'driver' };

async function assertStopsAndStays(rig, within = 0.05) {
  await rig.clock.advance(within);
  for (let check = 0; check < 100; check++) {
    assert.deepEqual(rig.targets('R'), [0, 0], `after ${check} checks`);
    await rig.clock.advance(0.03);
  }
}

async function assertObeys(rig, lease = rig.drive('R', 0)) {
  lease.setSpeed({ left: 4, right: -4 });
  await rig.clock.advance(0.05);
  assertNear(rig.targets('R'), [4, -4], 0.05);
}

for (const [kind, robot] of [
  ['Thymio', thymio],
  ['e-puck', epuck],
]) {
  describe(`the wheels of a real ${kind}`, () => {
    async function rolling(settings = {}, controller = { ...CLIENT, kind: 'console' }) {
      const rig = await startRig([robot('R', 50, 100), thymio('V', 50, 50)], {
        real: { R: {} },
        ...settings,
      });
      const lease = rig.bridge.take('R', controller);
      lease.setSpeed({ left: 5, right: 5 });
      await rig.clock.advance(0.5);
      assertNear(rig.targets('R'), [5, 5], 0.05);
      return { rig, lease };
    }

    it('get a command without waiting for a tick', async () => {
      const { rig, lease } = await rolling();
      await rig.clock.advance(0.005);
      lease.setSpeed({ left: 10, right: -10 });
      await rig.clock.advance(0.0021);
      assertNear(rig.targets('R'), [10, -10], 0.15);
    });

    it('stop when their controller lets go, which then commands nothing', async () => {
      const { rig, lease } = await rolling();
      lease.release();
      lease.setSpeed({ left: 5, right: 5 });
      await assertStopsAndStays(rig);
    });

    it('stop when the robot is released, and the controller is told', async () => {
      const reasons = [];
      const { rig } = await rolling({}, { ...CLIENT, onLost: (reason) => reasons.push(reason) });
      rig.bridge.release('R');
      await assertStopsAndStays(rig);
      assert.deepEqual(reasons, ['it was released']);
      assert.equal(rig.state('R').controller, null);
    });

    it('stop when one controller takes over from another', async () => {
      const { rig } = await rolling({}, { ...CLIENT, kind: 'requests' });
      rig.bridge.take('R', CLIENT);
      await assertStopsAndStays(rig);
    });

    it('stop after the command timeout, which any request puts off', async () => {
      const { rig, lease } = await rolling({ commandTimeout: 1 }, CLIENT);
      lease.renew();
      await rig.clock.advance(0.95);
      assertNear(rig.targets('R'), [5, 5], 0.05);
      await rig.clock.advance(0.1);
      lease.renew();
      await assertStopsAndStays(rig, 0);
      assert.equal(rig.state('R').limit, 'command timeout');
      assert.match(rig.log.lines.at(-1), /R was stopped.*--command-timeout/);
      await assertObeys(rig, lease);
    });

    it('keep turning if the command timeout is 0', async () => {
      const { rig } = await rolling({ commandTimeout: 0 }, CLIENT);
      await rig.clock.advance(10);
      assertNear(rig.targets('R'), [5, 5], 0.05);
    });

    it('stop at the emergency stop, take no command until resume, and replay none then', async () => {
      const { rig, lease } = await rolling();
      rig.drive('V', 5);
      rig.bridge.stop();
      lease.setSpeed({ left: 9, right: 9 });
      rig.drive('V', 9);
      await assertStopsAndStays(rig);
      rig.bridge.resume();
      await assertStopsAndStays(rig, 0);
      assert.deepEqual(rig.state('V').pos, [50, 50]);
      await assertObeys(rig, lease);
    });

    it('stop at a reset, which leaves the twin and puts virtual robots back', async () => {
      const { rig } = await rolling();
      rig.drive('V', 5);
      await rig.clock.advance(2);
      rig.bridge.reset();
      await assertStopsAndStays(rig);
      assertNear(rig.twin('R').x, rig.truePose('R').x, 0.3);
      assert.ok(rig.twin('R').x > 60);
      assert.deepEqual(rig.state('V').pos, [50, 50]);
    });

    it('stop at a reload, which keeps the link, the pose and the controller', async () => {
      const { rig, lease } = await rolling();
      rig.bridge.load(worldOf([robot('R', 10, 10), box(150, 0, 2, 200)]));
      await assertStopsAndStays(rig);
      assertNear(rig.twin('R').x, rig.truePose('R').x, 0.3);
      assert.equal(rig.state('R').device.reconnects, 0);
      lease.setSpeed({ left: 12, right: 12 });
      await rig.clock.advance(12);
      assertNear(rig.twin('R').x + rig.twin('R').extent(1, 0), 150, 0.5);
    });

    it('go on as they were if a new world lacks their robot', async () => {
      const { rig } = await rolling();
      assert.throws(() => rig.bridge.load(worldOf([thymio('V', 10, 10)])), /lacks the physical .* "R"/);
      await rig.clock.advance(0.1);
      assertNear(rig.targets('R'), [5, 5], 0.05);
    });

    it('stop when the devices are closed', async () => {
      const { rig } = await rolling();
      await rig.clock.settle(rig.fleet.close());
      await assertStopsAndStays(rig, 0);
    });

    it('are at rest after a reconnect, whatever was commanded before or meanwhile', async () => {
      const { rig, lease } = await rolling();
      rig.cables.R.unplug();
      await rig.clock.advance(1);
      assert.equal(rig.state('R').device.state, 'offline');
      lease.setSpeed({ left: 9, right: 9 });
      await rig.clock.advance(5);
      rig.cables.R.plugIn();
      assert.ok((await rig.untilOnline('R')) < 3);
      await assertStopsAndStays(rig, 0);
      await assertObeys(rig, lease);
    });

    it('count as stopped once when the link goes, and never for commands that are dropped', async () => {
      const { rig, lease } = await rolling();
      const stops = () => Object.fromEntries(rig.bridge.statistics().safetyStops);
      lease.setSpeed({ left: 0, right: 0 });
      rig.cables.R.unplug();
      lease.setSpeed({ left: 9, right: 9 });
      assert.deepEqual([stops(), rig.state('R').limit], [{}, 'link lost']);
      rig.cables.R.plugIn();
      await rig.untilOnline('R');
      await assertObeys(rig, lease);
      rig.cables.R.unplug();
      lease.setSpeed({ left: 9, right: 9 });
      assert.deepEqual(stops(), { 'link lost': 1 });
    });

    it('stop when the control loop wakes over a second late, while virtual robots go on', async () => {
      const { rig, lease } = await rolling();
      rig.drive('V', 5);
      rig.freeze(1.5);
      await rig.clock.advance(1.51);
      await assertStopsAndStays(rig);
      assert.deepEqual([...rig.bridge.statistics().safetyStops], [['control loop stalled', 1]]);
      assertNear(rig.bridge.statistics().lostSeconds, 1.5, 0.02);
      assert.deepEqual(rig.state('V').command, [5, 5]);
      await assertObeys(rig, lease);
    });

    it('are said to wait for a command after a resume only if a controller holds them', async () => {
      const { rig } = await rolling();
      const limits = () => [rig.state('R').limit, rig.state('V').limit];
      rig.bridge.stop();
      assert.deepEqual(limits(), ['emergency stop', 'emergency stop']);
      rig.bridge.resume();
      assert.deepEqual(limits(), ['waiting for a new command', null]);
    });

    it('stop when the tracker keeps sending the same frame', async () => {
      const { rig } = await rolling({ fixTimeout: 2 });
      const [pose, seenAt] = [rig.truePose('R'), rig.clock.now()];
      rig.clock.every(0.1, () => rig.bridge.placeRobot('R', pose, rig.clock.now() - seenAt));
      await assertStopsAndStays(rig, 2.05);
      assert.equal(rig.state('R').limit, 'tracker silent');
    });

    it('stop when the tracker falls silent, until there is a fix and a new command', async () => {
      const { rig, lease } = await rolling({ fixTimeout: 2 });
      rig.bridge.placeRobot('R', rig.truePose('R'), 0);
      await rig.clock.advance(1.9);
      assertNear(rig.targets('R'), [5, 5], 0.05);
      await rig.clock.advance(0.2);
      lease.setSpeed({ left: 5, right: 5 });
      await assertStopsAndStays(rig, 0.01);
      assert.equal(rig.state('R').limit, 'tracker silent');
      rig.bridge.placeRobot('R', rig.truePose('R'), 0);
      await rig.clock.advance(0.5);
      assert.deepEqual(rig.targets('R'), [0, 0]);
      await assertObeys(rig, lease);
    });
  });
}

describe('a real Thymio at a table’s edge', () => {
  async function atEdge(settings, query = '') {
    const rig = await startRig([thymio('R', 50, 100)], { real: { R: { query } }, ...settings });
    rig.drive('R', 10);
    await rig.clock.advance(0.5);
    rig.emulators.R.ground[1] = 3;
    await rig.clock.advance(0.2);
    return rig;
  }

  for (const sensors of ['world', 'merged', 'real']) {
    it(`stops with --sensors ${sensors}`, async () => {
      const rig = await atEdge({ sensors });
      await assertStopsAndStays(rig, 0);
      assert.equal(rig.state('R').limit, 'table edge');
    });
  }

  it('refuses to go on, is reported once, and can back and turn away', async () => {
    const rig = await atEdge();
    for (let attempt = 0; attempt < 50; attempt++) {
      rig.drive('R', 10, 4);
      await rig.clock.advance(0.01);
      assert.deepEqual(rig.targets('R'), [0, 0]);
    }
    assert.equal(rig.bridge.statistics().safetyStops.get('table edge'), 1);
    await assertObeys(rig);
    rig.drive('R', -5);
    await rig.clock.advance(0.05);
    assertNear(rig.targets('R'), [-5, -5], 0.05);
  });

  it('is not counted as stopped if it never set out, but the log says once why it stands', async () => {
    const rig = await startRig([thymio('R', 50, 100)], { real: { R: {} } });
    rig.emulators.R.ground[0] = 3;
    await rig.clock.advance(0.2);
    rig.drive('R', 10);
    rig.drive('R', 10);
    assert.deepEqual([rig.bridge.statistics().safetyStops.size, rig.state('R').limit], [0, 'table edge']);
    assert.equal(rig.log.lines.filter((line) => /R may not move.*--no-edge-stop/.test(line)).length, 1);
  });

  for (const [from, to, ground, speed] of [
    ['the table', 'its edge', [900, 3], 0],
    ['its edge', 'the table', [3, 900], 10],
  ]) {
    it(`goes by the floor it has now, if it was moved from ${from} to ${to} while unplugged`, async () => {
      const rig = await startRig([thymio('R', 50, 100)], { real: { R: {} } });
      rig.emulators.R.ground[0] = ground[0];
      await rig.clock.advance(0.3);
      rig.cables.R.unplug();
      rig.emulators.R.ground[0] = ground[1];
      rig.fleet.devices[0].once('online', () => rig.drive('R', 10));
      rig.cables.R.plugIn();
      await rig.untilOnline('R');
      await rig.clock.advance(0.5);
      assertNear(rig.targets('R'), [speed, speed], 0.05);
      assert.equal(rig.truePose('R').x > 50, speed > 0);
    });
  }

  it('sees none in the zeros that the firmware shows after a reset', async () => {
    const rig = await startRig([thymio('R', 50, 100)], { real: { R: { unplugged: true } } });
    const readings = new Set();
    rig.fleet.devices[0].on('sample', ({ ground }) => readings.add(ground.join()));
    rig.cables.R.plugIn();
    await rig.clock.advance(3);
    assert.deepEqual([...readings], ['900,900']);
  });

  it('does not drive off when it is put back on the table', async () => {
    const rig = await atEdge();
    rig.emulators.R.ground[1] = 900;
    await assertStopsAndStays(rig, 0);
  });

  it('crosses black tape if that is turned off, for all robots or for this one', async () => {
    assertNear((await atEdge({ edgeStop: false })).targets('R'), [10, 10], 0.05);
    assertNear((await atEdge({}, '?edge=off')).targets('R'), [10, 10], 0.05);
  });
});

describe('a control loop that stands still', () => {
  for (const seconds of [0.7, 2]) {
    it(`for ${seconds} s leaves a Thymio stopped by its own switch, also afterwards`, async () => {
      const rig = await startRig([thymio('R', 50, 100)], { real: { R: {} } });
      rig.drive('R', 5);
      await rig.clock.advance(0.5);
      rig.freeze(seconds);
      await rig.clock.advance(seconds);
      assert.deepEqual(rig.targets('R'), [0, 0]);
      await assertStopsAndStays(rig, 0);
      await assertObeys(rig);
    });
  }
});

describe('an e-puck that does not answer', () => {
  it('is stopped once, however often its controller repeats the command', async () => {
    const rig = await startRig([epuck('R', 50, 100)], { real: { R: {} } });
    rig.clock.every(0.1, () => rig.drive('R', 5));
    await rig.clock.advance(0.5);
    rig.cables.R.stall(2.5);
    await rig.clock.advance(4);
    assert.deepEqual([...rig.bridge.statistics().safetyStops], [['robot halted', 1]]);
    assertNear(rig.targets('R'), [5, 5], 0.05);
  });
});

describe('the emergency stop', () => {
  it('halts the trains until it is lifted', () => {
    const session = new Session(loadWorld('crossing.json').world, { log: recordingLog(), lockstep: true });
    const after = (seconds) => (session.advance(seconds), session.bridge.state().railways);
    const running = after(3);
    session.bridge.stop();
    assert.deepEqual(after(2), running);
    session.bridge.resume();
    assert.notDeepEqual(after(2), running);
  });
});
