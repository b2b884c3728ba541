import assert from 'node:assert/strict';
import { distanceBetween, toDegrees } from '../../src/geometry/pose.js';
import { assertNear, assertNearAngle } from '../support/assertions.js';
import { driftAtRest, driveSquare, startNoisyThymio, worstMissWithFixes } from '../support/drift.js';
import { startRig } from '../support/rig.js';
import { box, epuck, thymio } from '../support/worlds.js';

const miss = (rig) => distanceBetween(rig.twin('R'), rig.truePose('R'));

describe('a twin', () => {
  it('goes where the wheels went, not where they were sent', async () => {
    const rig = await startRig([thymio('R', 50, 100)], { real: { R: { motorLag: 2 } } });
    rig.drive('R', 10);
    await rig.clock.advance(2);
    assert.ok(rig.truePose('R').x < 58);
    assertNear(miss(rig), 0, 0.3);
  });

  it('does not creep at rest', async () => {
    const rig = await startRig([thymio('R', 50, 100)], { real: { R: {} } });
    rig.drive('R', 10, 5);
    await rig.clock.advance(1);
    await driftAtRest(rig);
    const { pose } = rig.twin('R');
    await rig.clock.advance(120);
    assert.deepEqual(rig.twin('R').pose, pose);
    assert.deepEqual(rig.state('R').speed, [0, 0]);
  });

  it('ends within 10 cm of the truth after a 1 m square with noise and lost replies', async () => {
    for (let seed = 1; seed <= 5; seed++) {
      const rig = await startNoisyThymio(seed);
      await driveSquare(rig);
      assertNear(await driftAtRest(rig), 0, 10, `the drift with seed ${seed}`);
    }
  });

  it('stays within 1 cm with fixes at 10 Hz that are 100 ms late', async () => {
    assertNear(await worstMissWithFixes(7), 0, 0.3);
  });

  it('is in doubt if its robot restarts in mid-drive while the link stays up', async () => {
    const rig = await startRig([thymio('R', 50, 100)], { real: { R: {} } });
    rig.drive('R', 10);
    await rig.clock.advance(1);
    rig.emulators.R.reboot();
    await rig.clock.advance(2);
    const { reconnects, poseUncertain } = rig.state('R').device;
    assert.deepEqual({ reconnects, poseUncertain }, { reconnects: 0, poseUncertain: true });
  });

  it('keeps a corner a corner when the replies around it are lost', async () => {
    const rig = await startRig([thymio('R', 50, 100)], { real: { R: { speedNoise: 0 } } });
    rig.drive('R', 16);
    await rig.clock.advance(1);
    rig.cables.R.tamper = (bytes, direction) => (direction === 'toHost' ? undefined : bytes);
    await rig.clock.advance(0.2);
    rig.drive('R', -16, 16);
    await rig.clock.advance(0.2);
    rig.cables.R.tamper = (bytes) => bytes;
    assertNear(await driftAtRest(rig), 0, 0.25);
    assertNearAngle(toDegrees(rig.twin('R').angle), toDegrees(rig.truePose('R').angle), 1);
  });

  for (const [kind, robot] of [
    ['Thymio', thymio],
    ['e-puck', epuck],
  ]) {
    it(`of a ${kind} takes no turn that a stalled link held back`, async () => {
      const rig = await startRig([robot('R', 50, 100)], { real: { R: { speedNoise: 0 } } });
      rig.drive('R', 12);
      await rig.clock.advance(1);
      rig.cables.R.stall(0.45);
      await rig.clock.advance(0.3);
      rig.drive('R', 12, -6);
      await rig.clock.advance(0.5);
      assertNear(await driftAtRest(rig), 0, 0.2);
    });

    describe(`of an unplugged ${kind}`, () => {
      async function unpluggedAt(speed) {
        const rig = await startRig([robot('R', 50, 100)], { real: { R: {} } });
        rig.drive('R', speed);
        await rig.clock.advance(1);
        rig.cables.R.unplug();
        const { pose } = rig.twin('R');
        await rig.clock.advance(2);
        assert.deepEqual(rig.twin('R').pose, pose);
        return rig;
      }

      async function plugIn(rig) {
        rig.cables.R.plugIn();
        await rig.untilOnline('R');
        await rig.clock.advance(0.5);
      }

      it('stands still, and then catches up with what it rolled unseen', async () => {
        const rig = await unpluggedAt(10);
        assert.ok(miss(rig) > 4);
        assert.equal(rig.state('R').device.poseUncertain, true);
        assert.equal(rig.state('R').device.mayBeMoving, kind === 'e-puck');
        await plugIn(rig);
        assertNear(miss(rig), 0, 1);
        assert.equal(rig.state('R').device.poseUncertain, false);
        assert.equal(rig.state('R').device.mayBeMoving, false);
      });

      it('keeps its pose and says that it is uncertain if the robot restarted, until a fix', async () => {
        const rig = await unpluggedAt(10);
        const { pose } = rig.twin('R');
        rig.emulators.R.reboot();
        await plugIn(rig);
        assertNear(distanceBetween(rig.twin('R'), pose), 0, 0.01);
        assert.equal(rig.state('R').device.poseUncertain, true);
        assert.ok(rig.log.lines.some((line) => line.includes('may have moved unseen')));
        rig.bridge.placeRobot('R', pose, 9);
        assert.equal(rig.state('R').device.poseUncertain, true, 'after a fix from before the outage');
        rig.bridge.placeRobot('R', rig.truePose('R'), 0);
        assert.equal(rig.state('R').device.poseUncertain, false);
      });

      it('is not in doubt if the robot was standing', async () => {
        const rig = await unpluggedAt(0);
        rig.emulators.R.reboot();
        assert.equal(rig.state('R').device.poseUncertain, false);
        await plugIn(rig);
        assert.equal(rig.state('R').device.poseUncertain, false);
      });

      it('catches up even if a fix came just after the last report', async () => {
        const rig = await startRig([robot('R', 50, 100)], { real: { R: {} } });
        rig.drive('R', 10);
        await rig.clock.advance(1);
        rig.bridge.placeRobot('R', rig.truePose('R'), 0);
        await rig.clock.advance(0.001);
        rig.cables.R.unplug();
        await rig.clock.advance(2);
        assert.equal(rig.state('R').device.poseUncertain, true);
        await plugIn(rig);
        assertNear(miss(rig), 0, 1);
      });

      it('is in doubt if it rolled on unheard after a fix that came in the silence', async () => {
        const rig = await startRig([robot('R', 50, 100)], { real: { R: {} } });
        rig.drive('R', 10);
        await rig.clock.advance(1);
        rig.cables.R.cut('toHost');
        await rig.clock.advance(0.2);
        rig.bridge.placeRobot('R', rig.truePose('R'), 0);
        await rig.clock.advance(4);
        rig.cables.R.mend();
        await plugIn(rig);
        assert.equal(rig.state('R').device.poseUncertain, true);
      });

      it('stays where someone put it meanwhile', async () => {
        const rig = await unpluggedAt(10);
        rig.bridge.placeRobot('R', { x: 20, y: 30, angle: 0 }, 0);
        await plugIn(rig);
        assertNear(rig.state('R').pos, [20, 30], 0.7);
      });
    });
  }

  describe('that is given a fix', () => {
    it('takes it exactly at rest, and counts distance and time from it', async () => {
      const rig = await startRig([thymio('R', 50, 100)], { real: { R: {} } });
      rig.bridge.placeRobot('R', { x: 20, y: 30, angle: Math.PI / 2 }, 0);
      await rig.clock.advance(1);
      assert.deepEqual([rig.state('R').pos, rig.state('R').angle], [[20, 30], 90]);
      rig.drive('R', 10);
      await rig.clock.advance(2);
      assertNear(rig.state('R').pos, [20, 49.3], 0.5);
      assertNear(Object.values(rig.state('R').device.sinceFix), [19.3, 3], 0.5);
    });

    it('ignores one that is older than the last, and refuses one that is too old to place', async () => {
      const rig = await startRig([thymio('R', 50, 100)], { real: { R: {} } });
      rig.bridge.placeRobot('R', { x: 20, y: 30, angle: 0 }, 0.1);
      rig.bridge.placeRobot('R', { x: 90, y: 90, angle: 0 }, 0.2);
      assert.throws(() => rig.bridge.placeRobot('R', { x: 90, y: 90, angle: 0 }, 60), /at most 10 seconds/);
      assert.deepEqual(rig.state('R').pos, [20, 30]);
    });

    it('launches no movable body that it lands in', async () => {
      const rig = await startRig([thymio('R', 20, 20), box(90, 90, 20, 20, 100), epuck('V', 50, 50)], {
        real: { R: {} },
      });
      for (const [x, y] of [
        [95, 100],
        [49, 50],
      ]) {
        rig.bridge.placeRobot('R', { x, y, angle: 0 }, 0);
        await rig.clock.advance(3);
        assert.deepEqual(rig.state('R').pos, [x, y]);
      }
      assertNear(rig.bridge.state().bodies[0].pos, [100, 100], 16);
      assertNear(rig.state('V').pos, [50, 50], 10);
    });

    it('leaves a straight way out when it lands deep in a post, a thin wall or another twin', async () => {
      const post = { type: 'cylinder', x: 100, y: 100, radius: 1, height: 5, mass: -1, color: 'white' };
      for (const [obstacle, pose, real] of [
        [post, { x: 99.168, y: 101.355, angle: 5.226 }],
        [box(99, 50, 2, 100), { x: 101.299, y: 99.181, angle: 3.172 }],
        [thymio('B', 100, 100), { x: 101.147, y: 100.125, angle: 5.218 }, { B: { unplugged: true } }],
      ]) {
        const rig = await startRig([thymio('R', 20, 20), obstacle], {
          real: { R: { speedNoise: 0 }, ...real },
        });
        let farthest = 0;
        for (const speed of [10, -10]) {
          rig.bridge.placeRobot('R', pose, 0);
          rig.drive('R', speed);
          await rig.clock.advance(2);
          await driftAtRest(rig);
          farthest = Math.max(farthest, distanceBetween(rig.twin('R'), pose));
        }
        assert.ok(farthest > 15, `it got ${farthest} cm out of the ${obstacle.type}`);
      }
    });

    for (const [where, x, elements] of [
      ['inside a fixed box', 95, [box(80, 80, 40, 40)]],
      ['across a thin wall', 99, [box(100, 0, 2, 200)]],
      ['the middle of a thin wall', 101, [box(100, 0, 2, 200)]],
      ['where two fixed boxes meet', 98, [box(60, 80, 40, 40), box(100, 80, 40, 40)]],
      ['beyond the arena’s edge', 205, []],
    ]) {
      it(`can drive out from ${where}`, async () => {
        const rig = await startRig([thymio('R', 20, 20), ...elements], { real: { R: {} } });
        rig.bridge.robot('R').physical.fix({ x, y: 100, angle: 0 }, 0);
        rig.drive('R', -15);
        await rig.clock.advance(4);
        assert.ok(rig.twin('R').x < x - 50, `it is at ${rig.twin('R').x}`);
      });
    }
  });
});

describe('a physical robot’s sensors', () => {
  /** A virtual box ahead, a real hand behind, and a real floor that is darker than the world's. */
  async function sensing(sensors, query = '') {
    const rig = await startRig([thymio('R', 50, 100), box(63, 80, 5, 40)], {
      real: { R: { query } },
      sensors,
    });
    rig.emulators.R.proximity[5] = 3000;
    rig.emulators.R.ground[0] = 400;
    await rig.clock.advance(0.3);
    const read = () => {
      const { proximity, ground, stale } = rig.bridge.robot('R').sense();
      return { box: proximity[2] > 3000, hand: proximity[5] === 3000, dark: ground[0] === 400, stale };
    };
    return { rig, read };
  }

  it('show the world, the real thing or both', async () => {
    assert.deepEqual((await sensing('world')).read(), { box: true, hand: false, dark: false, stale: false });
    assert.deepEqual((await sensing('real')).read(), { box: false, hand: true, dark: true, stale: false });
    assert.deepEqual((await sensing('merged')).read(), { box: true, hand: true, dark: true, stale: false });
  });

  it('follow the device’s own setting first', async () => {
    assert.equal((await sensing('world', '?sensors=merged')).read().hand, true);
  });

  for (const mode of ['merged', 'real']) {
    it(`leave stale real readings out of ${mode}, and say so`, async () => {
      const { rig, read } = await sensing(mode);
      rig.cables.R.tamper = (bytes, direction) => (direction === 'toHost' ? undefined : bytes);
      await rig.clock.advance(0.6);
      assert.deepEqual(read(), { box: mode === 'merged', hand: false, dark: false, stale: true });
      assert.equal(rig.bridge.readings('R').real, null);
    });
  }
});
