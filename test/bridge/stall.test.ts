import assert from 'node:assert/strict';
import { assertNear } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { box, epuck, thymio } from '../support/worlds.js';

for (const robot of [thymio, epuck]) {
  describe(`a real ${robot.name} after the daemon was frozen for 1.6 s`, () => {
    async function frozen() {
      const rig = await startRig([robot('R', 50, 100), thymio('V', 50, 50)], { real: { R: {} } });
      rig.drive('R', 5);
      await rig.clock.advance(0.5);
      rig.freeze(1.6);
      return rig;
    }

    async function assertStaysStopped(rig) {
      await rig.clock.advance(0.1);
      for (let check = 0; check < 20; check++) {
        assert.deepEqual(rig.targets('R'), [0, 0]);
        await rig.clock.advance(0.1);
      }
      rig.drive('R', 4);
      await rig.clock.advance(0.1);
      assertNear(rig.targets('R'), [4, 4], 0.1);
    }

    for (const [when, seconds] of [
      ['before the loop wakes', 1.599],
      ['as the loop wakes', 1.6],
      ['a few turns later', 1.7],
    ]) {
      it(`ignores a command that is read ${when}, which a virtual robot obeys`, async () => {
        const rig = await frozen();
        await rig.clock.advance(seconds);
        rig.drive('R', 7);
        rig.drive('V', 7);
        assert.deepEqual([rig.state('R').limit, rig.state('V').command], ['control loop stalled', [7, 7]]);
        await assertStaysStopped(rig);
      });
    }

    it('ignores commands for as long as a server still has a backlog', async () => {
      const rig = await frozen();
      await rig.clock.advance(1.6);
      for (let turn = 0; turn < 100; turn++) {
        rig.drive('R', 7);
        rig.bridge.stalls.noteBacklog();
        await rig.clock.advance(0.01);
      }
      await assertStaysStopped(rig);
    });

    it('starts no program and takes no pose that waited', async () => {
      const rig = await frozen();
      await rig.clock.advance(1.61);
      assert.throws(() => rig.bridge.robot('R').checkMayStart(), /stalled/);
      assert.throws(() => rig.bridge.placeRobot('R', { x: 9, y: 9, angle: 0 }, 0), /stalled/);
      assert.throws(() => rig.bridge.placeOnMark(), /stalled/);
    });

    it('ignores a command that is read after a turn in the middle of which it was frozen', async () => {
      const rig = await frozen();
      await rig.clock.advance(1.599);
      rig.bridge.stalls.noteTurn(0.01);
      rig.drive('R', 7);
      assert.deepEqual(rig.state('R').command, [0, 0]);
    });
  });
}

describe('a real e-puck after a stall that outlasts the lookahead, but not a second', () => {
  async function stalledAt(x, seconds) {
    const rig = await startRig([epuck('R', 50, 100), box(80, 0, 0.2, 200)], { real: { R: {} } });
    rig.drive('R', 12);
    await rig.clock.until(() => rig.truePose('R').x > x);
    rig.freeze(seconds);
    await rig.clock.advance(seconds + 0.5);
    return rig;
  }

  it('stays stopped if it has run into a wall meanwhile', async () => {
    const rig = await stalledAt(72, 0.9);
    assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'control loop stalled']);
  });

  it('drives on if its way was free', async () => {
    assertNear((await stalledAt(55, 0.3)).targets('R'), [12, 12], 0.2);
  });
});

describe('a real robot in an arena that is too slow for the clock', () => {
  it('takes no command just after time was skipped', async () => {
    const rig = await startRig([epuck('R', 50, 100)], { real: { R: {} } });
    let spent = 0;
    const slowDown = () => (spent += 0.3);
    rig.session.clock.now = () => rig.clock.now() + spent;
    rig.bridge.on('step', () => rig.bridge.statistics().lostSeconds === 0 && slowDown());
    await rig.clock.until(() => rig.bridge.statistics().lostSeconds > 0);
    rig.drive('R', 7);
    assert.deepEqual([rig.state('R').command, rig.state('R').limit], [[0, 0], 'control loop stalled']);
  });
});
