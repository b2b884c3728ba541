import assert from 'node:assert/strict';
import { assertNear } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { box, thymio } from '../support/worlds.js';

const start = (settings) =>
  startRig([thymio('R', 50, 100), thymio('V', 50, 50), box(150, 150, 5, 5, 20)], {
    real: { R: {} },
    ...settings,
  });
const as = (client) => ({
  label: 'client',
  kind: 'console',
  client: { label: 'client', ...client },
});

describe('a robot with a group’s name on it', () => {
  it('goes to that group, and to nameless tools on the computer that reserved it', async () => {
    const { bridge, events } = await start();
    bridge.reserve('V', { name: 'Red', address: '127.0.0.2' });
    for (const client of [{ group: ' red' }, { address: '127.0.0.2' }])
      bridge.take('V', as(client)).release();
    for (const client of [{}, { address: '127.0.0.3' }, { group: 'Blue', address: '127.0.0.2' }])
      assert.throws(() => bridge.take('V', as(client)), {
        code: 'busy',
        message: /reserved for the group "Red"/,
      });
    assert.equal(events.filter(({ kind }) => kind === 'refusal').length, 1);
    bridge.reserve('V', undefined);
    assert.ok(bridge.take('V', as({})).held);
  });
});

describe('a locked robot', () => {
  it('obeys only the lock’s client, and a release stops it and tells that client', async () => {
    const rig = await start();
    const [controller, lost] = [as({ label: 'Suite' }), []];
    rig.bridge.robot('R').lock({ client: controller.client, onLost: (reason) => lost.push(reason) });
    assert.throws(() => rig.drive('R', 5), /Suite has locked it/);
    rig.bridge.take('R', controller).setSpeed({ left: 5, right: 5 });
    assert.equal(rig.state('R').controller, 'Suite');
    rig.bridge.release('R');
    await rig.clock.advance(0.1);
    assert.deepEqual([lost, rig.targets('R'), rig.state('R').free], [['it was released'], [0, 0], true]);
  });
});

describe('a held robot', () => {
  it('takes commands, but moves only once it is freed', async () => {
    const rig = await start();
    for (const name of ['R', 'V']) {
      rig.bridge.robot(name).hold('held for the match');
      rig.drive(name, 5);
    }
    await rig.clock.advance(1);
    assert.deepEqual(
      [rig.targets('R'), rig.twin('V').x, rig.state('V').limit],
      [[0, 0], 50, 'held for the match'],
    );
    for (const robot of rig.bridge.robots) robot.hold(undefined);
    await rig.clock.advance(1);
    assertNear([rig.truePose('R').x, rig.twin('V').x], [55, 55], 0.6);
  });
});

describe('the reason why a real robot stands', () => {
  it('is no longer the link once that is back', async () => {
    const rig = await start();
    rig.drive('R', 5);
    rig.cables.R.unplug();
    assert.equal(rig.state('R').limit, 'link lost');
    rig.cables.R.plugIn();
    await rig.untilOnline('R');
    assert.equal(rig.state('R').limit, 'waiting for a new command');
  });

  it('is no longer the tracker once that speaks again', async () => {
    const rig = await start({ fixTimeout: 1 });
    rig.drive('R', 5);
    await rig.clock.advance(1.5);
    assert.equal(rig.state('R').limit, 'tracker silent');
    rig.bridge.placeRobot('R', rig.truePose('R'), 0);
    assert.equal(rig.state('R').limit, 'waiting for a new command');
  });

  it('is no longer the table’s edge once the robot is off it', async () => {
    const rig = await start();
    rig.drive('R', 5);
    rig.emulators.R.ground.fill(0);
    await rig.clock.advance(0.5);
    assert.equal(rig.state('R').limit, 'table edge');
    rig.emulators.R.ground.fill(900);
    await rig.clock.advance(0.5);
    assert.deepEqual([rig.state('R').limit, rig.targets('R')], ['waiting for a new command', [0, 0]]);
  });
});

describe('a request that would do nothing or nonsense', () => {
  it('is refused for a pose outside the arena', async () => {
    const { bridge, state } = await start();
    for (const pose of [
      { x: -1, y: 5 },
      { x: 5, y: 201 },
    ]) {
      for (const name of ['R', 'V'])
        assert.throws(
          () => bridge.placeRobot(name, { ...pose, angle: 0 }, 0),
          /outside the arena of 200 x 200/,
        );
      assert.throws(() => bridge.placeBody(4, { ...pose, angle: 0 }), /outside the arena/);
    }
    assert.deepEqual(state('R').pos, [50, 100]);
  });

  it('is refused for a mark that nothing records, and for placing real robots where there are none', async () => {
    const { bridge } = await start({ real: {} });
    assert.throws(() => bridge.mark('x'), /Nothing is being recorded/);
    assert.throws(() => bridge.placeOnMark(), /no real robot/);
  });
});

describe('the bridge’s time', () => {
  it('is the arena’s during a step', async () => {
    const { bridge, clock } = await start();
    const gaps = new Set();
    bridge.on('step', () => gaps.add(Math.round((bridge.time - bridge.arena.time) * 1000) + 0));
    await clock.advance(0.1);
    assert.deepEqual([...gaps], [0]);
  });
});
