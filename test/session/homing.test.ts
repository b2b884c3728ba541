import assert from 'node:assert/strict';
import { Gap, measureGap } from '../../src/geometry/gap.js';
import { distanceBetween, toDegrees, toRadians } from '../../src/geometry/pose.js';
import { Random } from '../../src/support/random.js';
import { assertNear, assertNearAngle } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { box, epuck, thymio } from '../support/worlds.js';
import { load, wheels } from '../programs/aseba/rig.js';

/** `astray` makes robots real, and puts each at [x, y, degrees]. */
async function startAstray(elements, astray, link = {}) {
  const real = Object.fromEntries(Object.keys(astray).map((name) => [name, link]));
  const rig = await startRig(elements, { real, arena: { width: 120, height: 100 } });
  const { bridge, clock, emulators } = rig;
  const { homing } = rig.session;
  function carry(name, [x, y, degrees]) {
    emulators[name].chassis.pose = { x, y, angle: toRadians(degrees) };
    bridge.robot(name).physical.fix(emulators[name].chassis.pose, 0, 'placed');
  }
  for (const [name, pose] of Object.entries(astray)) carry(name, pose);
  return {
    ...rig,
    homing,
    carry,
    /** Gives each robot's reason, which is null once it is home. */
    async finish() {
      await clock.until(() => !homing.isUnderWay, 200);
      await clock.advance(0.3);
      return bridge.state().homing.map(({ reason }) => reason);
    },
    assertHome(name) {
      const [pose, mark] = [rig.twin(name), bridge.startMarkOf(name)];
      assertNear(distanceBetween(pose, mark), 0, 1, `${name}'s twin`);
      // Without a camera the robot has only its wheels to go by, and they err by a share of the way.
      assertNear(distanceBetween(rig.truePose(name), mark), 0, 1 + 0.02 * pose.distance, name);
      assertNearAngle(toDegrees(pose.angle), toDegrees(mark.angle), 5);
      assert.deepEqual([rig.targets(name), rig.state(name).controller], [[0, 0], null]);
    },
  };
}

describe('homing', () => {
  it('drives slowly round a wall, a loose body and a virtual robot, and touches none', async () => {
    const things = [box(58, 0, 4, 60), box(75, 72, 5, 5, 20), thymio('V', 38, 45)];
    const rig = await startAstray([thymio('R', 20, 20, 90), ...things], { R: [100, 20, 0] });
    let fastest = 0;
    rig.bridge.on('tick', () => (fastest = Math.max(fastest, ...rig.targets('R').map(Math.abs))));
    rig.homing.start();
    assert.deepEqual(await rig.finish(), [null]);
    rig.assertHome('R');
    assert.equal(rig.twin('R').contactsBegun, 0);
    assert.ok(fastest < 8.5, `${fastest} cm/s`);
  });

  it('gets home from anywhere, also over a radio and to a mark against the wall', async () => {
    const radio = { delay: 0.03, query: '?profile=thymio2-wireless' };
    const rig = await startAstray([thymio('R', 4, 50)], { R: [111.5, 50, 0] }, radio);
    const random = new Random(1);
    for (let round = 0; round < 4; round++) {
      rig.homing.start('R');
      assert.deepEqual(await rig.finish(), [null]);
      rig.assertHome('R');
      rig.carry('R', [random.uniform(9, 50), random.uniform(9, 91), random.uniform(0, 360)]);
    }
  });

  it('lets a Thymio and an e-puck that stand on each other’s marks change places', async () => {
    const rig = await startAstray([thymio('T', 40, 50), epuck('E', 80, 50, 180)], {
      T: [80, 50, 180],
      E: [40, 50, 0],
    });
    const gap = new Gap();
    rig.bridge.on('tick', () => assert.ok(!measureGap(rig.twin('T'), rig.twin('E'), 1, gap)));
    rig.homing.start();
    assert.deepEqual(await rig.finish(), [null, null]);
    ['T', 'E'].forEach(rig.assertHome);
  });

  it('says when there is no way, or something is on the mark, and does not move', async () => {
    const walled = await startAstray([thymio('R', 20, 50), box(58, 0, 4, 92)], { R: [100, 50, 0] });
    walled.homing.start();
    assert.match((await walled.finish())[0], /^R cannot get home: no way to its mark is wide enough/);
    assert.equal(walled.emulators.R.chassis.travel.left, 0);

    const taken = await startAstray([thymio('R', 20, 50), thymio('V', 60, 20)], { R: [100, 50, 0] });
    taken.bridge.placeRobot('V', { x: 22, y: 52, angle: 0 }, 0);
    taken.homing.start();
    assert.match((await taken.finish())[0], /V is on its mark/);
  });

  it('does not set out from a pose that is unknown', async () => {
    const rig = await startAstray([thymio('R', 20, 50)], { R: [100, 50, 0] });
    await rig.clock.advance(0.1);
    rig.bridge.robot('R').physical.twin.doubt(rig.clock.now());
    rig.homing.start();
    assert.match((await rig.finish())[0], /it is not known where it is/);
    assert.equal(rig.emulators.R.chassis.travel.left, 0);
  });

  for (const [cause, act, reason] of [
    ['an emergency stop', ({ bridge }) => (bridge.stop(), bridge.resume()), /emergency stop/],
    ['a release', ({ bridge }) => bridge.release('R'), /released/],
    ['a reset', ({ bridge }) => bridge.reset(), /reset/],
    ['an edit', ({ bridge }) => bridge.edit(bridge.world), /world was changed/],
    ['a stall', ({ freeze }) => freeze(1.5), /stalled|robot halted/],
    [
      'a lost link',
      ({ cables, clock }) => (cables.R.unplug(), clock.after(1, () => cables.R.plugIn())),
      /link lost/,
    ],
  ]) {
    it(`ends at ${cause}, and the robot stays stopped`, async () => {
      const rig = await startAstray([thymio('R', 20, 50)], { R: [100, 50, 180] });
      rig.homing.start();
      await rig.clock.advance(2);
      assert.ok(rig.targets('R')[0] > 5);
      act(rig);
      await rig.clock.advance(6);
      assert.match((await rig.finish())[0], reason);
      assert.deepEqual([rig.targets('R'), rig.state('R').controller], [[0, 0], null]);
      assert.ok(rig.truePose('R').x > 80);
    });
  }

  it('stops an Aseba program, but refuses a locked robot, a virtual one and an emergency stop', async () => {
    const rig = await startAstray([thymio('R', 20, 50), thymio('V', 60, 20)], { R: [30, 50, 0] });
    const { homing, bridge, session } = rig;
    assert.throws(() => homing.start('V'), /"V" is a virtual robot/);
    const unlock = bridge.robot('R').lock({ client: { label: 'an editor' }, onLost() {} });
    assert.throws(() => homing.start(), { code: 'busy' });
    unlock();
    bridge.stop();
    assert.throws(() => homing.start(), /emergency stop is on/);
    bridge.resume();
    load(session.programs.of('R'), wheels(100));
    session.programs.of('R').run();
    homing.start();
    assert.deepEqual(await rig.finish(), [null]);
    rig.assertHome('R');
  });

  describe('of a robot that a client holds', () => {
    const FAST = { left: 12, right: 12 };

    async function startBorrowed(elements = [], prepare = () => {}) {
      const rig = await startAstray([thymio('R', 20, 50), ...elements], { R: [45, 50, 180] });
      const losses = [];
      const client = { label: 'a client', kind: 'driver' };
      const lease = rig.bridge.take('R', { ...client, onLost: (reason) => losses.push(reason) });
      prepare(rig);
      lease.setSpeed(FAST);
      rig.homing.start();
      return { ...rig, lease, losses };
    }

    it('drops the client’s speeds, and gives the robot back at rest', async () => {
      const rig = await startBorrowed();
      let fastest = 0;
      await rig.clock.advance(0.1);
      rig.bridge.on('tick', () => {
        if (rig.homing.isUnderWay) rig.lease.setSpeed(FAST);
        fastest = Math.max(fastest, ...rig.targets('R'));
      });
      assert.equal(rig.state('R').limit, 'driving home');
      assert.throws(() => rig.drive('R', 5), { code: 'busy' });
      assert.deepEqual(await rig.finish(), [null]);
      await rig.clock.advance(3);
      assert.ok(fastest < 8.5, `${fastest} cm/s`);
      assertNear(rig.truePose('R').x, 20, 1.5);
      assert.deepEqual([rig.targets('R'), rig.state('R').controller, rig.losses], [[0, 0], 'a client', []]);
      rig.lease.setSpeed(FAST);
      await rig.clock.advance(0.2);
      assertNear(rig.targets('R')[0], 12, 0.5);
    });

    it('still stops the robot if the client falls silent afterwards', async () => {
      const rig = await startBorrowed();
      await rig.finish();
      rig.lease.setSpeed({ left: 2, right: 2 });
      await rig.clock.advance(rig.bridge.options.commandTimeout + 0.3);
      assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'command timeout']);
    });

    it('goes on if the client leaves', async () => {
      const rig = await startBorrowed();
      await rig.clock.advance(1);
      rig.lease.release();
      assert.deepEqual(await rig.finish(), [null]);
      rig.assertHome('R');
    });

    it('ends at a release, which takes the robot from the client too', async () => {
      const rig = await startBorrowed();
      await rig.clock.advance(1);
      rig.bridge.release('R');
      rig.lease.setSpeed(FAST);
      assert.match((await rig.finish())[0], /released/);
      assert.deepEqual([rig.targets('R'), rig.lease.held, rig.losses], [[0, 0], false, ['it was released']]);
    });

    it('ends at a halt, which the client’s speeds do not lift meanwhile', async () => {
      const rig = await startBorrowed();
      await rig.clock.advance(1);
      rig.bridge.stop();
      rig.bridge.resume();
      rig.lease.setSpeed(FAST);
      assert.match((await rig.finish())[0], /emergency stop/);
      assert.deepEqual([rig.targets('R'), rig.lease.held], [[0, 0], true]);
    });

    it('starts the next match with none of the speeds from before', async () => {
      const match = [
        { type: 'zone', name: 'goal', x: 100, y: 50, radius: 9 },
        { type: 'match', rule: 'reach', zone: 'goal' },
      ];
      const rig = await startBorrowed(match, ({ session }) => session.referee.ready());
      assert.deepEqual(await rig.finish(), [null]);
      rig.session.referee.start(0);
      await rig.clock.advance(0.3);
      assert.deepEqual([rig.targets('R'), rig.lease.held], [[0, 0], true]);
    });
  });

  it('takes turns with a match, whose hold comes back afterwards', async () => {
    const match = [
      { type: 'zone', name: 'goal', x: 100, y: 50, radius: 9 },
      { type: 'match', rule: 'reach', zone: 'goal' },
    ];
    const rig = await startAstray([thymio('R', 20, 50), ...match], { R: [35, 50, 0] });
    const { referee } = rig.session;
    referee.ready();
    rig.homing.start();
    assert.throws(() => referee.start(), /still driving home/);
    await rig.finish();
    rig.assertHome('R');
    rig.drive('R', 10);
    await rig.clock.advance(0.3);
    assert.deepEqual(rig.targets('R'), [0, 0]);
    referee.start();
    assert.throws(() => rig.homing.start(), /A match is under way/);
  });
});
