import assert from 'node:assert/strict';
import { AT_REST } from '../../../src/geometry/wheels.js';
import { assertNear } from '../../support/assertions.js';
import { epuckRig } from '../../support/epuck-rig.js';

describe("the drivers for the e-puck2's radio firmwares", () => {
  for (const [profile, firstWrite, tolerance] of [
    ['epuck2-wifi', `8002${'00'.repeat(19)}`, 0.02],
    ['epuck2-ble', '00000000', 0.2],
  ]) {
    describe(profile, () => {
      it('writes zero first and last, and drives in between', async () => {
        const written = [];
        const prepare = (_, cable) =>
          (cable.tamper = (bytes, way) => (
            way === 'toRobot' && written.push(Buffer.from(bytes).toString('hex')),
            bytes
          ));
        const rig = await epuckRig({ profile, prepare });
        rig.robot.proximity[7] = 3000;
        await rig.drive(5, -5, 2);
        assert.deepEqual(rig.robot.board.speeds, { left: 388, right: -388 });
        assert.deepEqual(rig.samples.at(-1).proximity, [0, 0, 0, 0, 0, 0, 0, 3000]);
        assert.equal(rig.driver.hasOdometry, profile === 'epuck2-wifi');
        await rig.assertTravelIsTrue(tolerance);
        await rig.drive(5, 5, 0.2);
        await rig.clock.settle(rig.driver.close());
        assert.deepEqual(
          [written[0], written.at(-1), rig.robot.board.speeds],
          [firstWrite, firstWrite, AT_REST],
        );
        assert.ok(written.every((hex) => hex.length === firstWrite.length));
      });

      it('stops a robot whose reports dry up, and then gives it up', async () => {
        const rig = await epuckRig({ profile });
        await rig.drive(5, 5, 0.5);
        rig.cable.cut('toHost');
        await rig.clock.advance(0.7);
        assert.deepEqual(rig.robot.board.speeds, AT_REST);
        await rig.drive(6, 6, 0.2);
        assert.deepEqual(rig.robot.board.speeds, AT_REST);
        await rig.clock.advance(0.2);
        assert.deepEqual([rig.events, rig.robot.board.speeds], [['halted'], AT_REST]);
        await rig.clock.advance(2);
        assert.deepEqual(rig.events, ['halted', 'lost']);
      });

      it('goes on after reports were missing for less than a second', async () => {
        const rig = await epuckRig({ profile });
        await rig.drive(5, 5, 0.5);
        rig.cable.cut('toHost');
        await rig.clock.advance(0.8);
        rig.cable.mend();
        await rig.clock.advance(0.15);
        assert.deepEqual([rig.events, rig.robot.board.speeds.left], [[], 388]);
        await rig.assertTravelIsTrue(tolerance);
      });

      it('waits for its last stop to arrive, since a closing radio drops what it has not sent', async () => {
        const rig = await epuckRig({ profile, delay: 0.04 });
        await rig.drive(5, 5, 0.5);
        rig.driver.link.close = async () => rig.cable.unplug();
        await rig.clock.settle(rig.driver.close());
        assert.deepEqual(rig.robot.board.speeds, AT_REST);
      });

      it('names the selector when nothing answers', () =>
        assert.rejects(
          epuckRig({ profile, prepare: (_, cable) => (cable.tamper = () => undefined) }),
          /selector to (15|3)/,
        ));
    });
  }

  it('lights the ring and reads the battery over WiFi', async () => {
    const rig = await epuckRig({ profile: 'epuck2-wifi' });
    rig.driver.setLeds([1]);
    await rig.clock.advance(0.2);
    assert.equal(rig.robot.board.ring, true);
    assertNear(rig.samples.at(-1).batteryVolts, 4, 0.01);
  });

  it('takes WiFi reports that come in a burst after a stall', async () => {
    const rig = await epuckRig({ profile: 'epuck2-wifi' });
    await rig.drive(12, 12, 0.5);
    rig.cable.stall(0.8);
    await rig.clock.advance(1);
    await rig.assertTravelIsTrue();
    assert.deepEqual(rig.events, []);
  });

  it('mends a WiFi stream that is out of step on the same connection, with the wheels stopped meanwhile', async () => {
    const rig = await epuckRig({ profile: 'epuck2-wifi' });
    await rig.drive(5, 5, 1);
    for (let fault = 0; fault < 12; fault++) {
      rig.tamperOnce('toHost', (bytes) => Buffer.concat([bytes.subarray(0, 50), bytes.subarray(51)]));
      await rig.clock.until(() => rig.robot.board.speeds.left === 0, 0.2);
      await rig.clock.until(() => rig.robot.board.speeds.left === 388, 0.4);
    }
    await rig.assertTravelIsTrue();
    assert.deepEqual(rig.events, []);
  });

  it('stays stopped and connected when the counters jump over WiFi', async () => {
    const rig = await epuckRig({ profile: 'epuck2-wifi' });
    await rig.drive(5, 5, 1);
    rig.robot.board.counters = { left: 20_000, right: 20_000 };
    await rig.clock.advance(4);
    assert.deepEqual([rig.events, rig.robot.board.speeds], [['halted', 'travelLost'], AT_REST]);
    await rig.assertTravelIsTrue(0.5);
  });

  it('takes no baseline from the stale first WiFi report', async () => {
    const prepare = (robot) => (robot.board.counters = { left: 100, right: 100 });
    const rig = await epuckRig({ profile: 'epuck2-wifi', prepare });
    await rig.assertTravelIsTrue();
    assert.deepEqual([rig.events, rig.skipped], [[], 0]);
  });

  it('connects to a WiFi stream in the middle of a packet', async () => {
    let isFirst = true;
    const cutFirst = (bytes, way) =>
      way === 'toHost' && isFirst ? ((isFirst = false), bytes.subarray(9)) : bytes;
    const rig = await epuckRig({ profile: 'epuck2-wifi', prepare: (_, cable) => (cable.tamper = cutFirst) });
    await rig.drive(5, 5, 1);
    await rig.assertTravelIsTrue();
  });

  it('queues no speeds on a busy link, and sends the newest as soon as it is free', async () => {
    const rig = await epuckRig({ profile: 'epuck2-ble' });
    const sent = [];
    rig.cable.tamper = (bytes, way) => (
      way === 'toRobot' && sent.push(Buffer.from(bytes).readInt16LE()),
      bytes
    );
    const { driver } = rig;
    rig.driver = undefined;
    rig.cable.stall(0.2);
    for (const speed of [1, 2, 5]) driver.drive({ left: speed, right: speed });
    await rig.clock.advance(0.2);
    assert.deepEqual(sent, [388]);
  });

  it('skips a BLE notification that holds no readings', async () => {
    const rig = await epuckRig({ profile: 'epuck2-ble' });
    rig.cable.inject(Buffer.alloc(5));
    rig.cable.inject(Buffer.alloc(16, 0x55));
    await rig.clock.advance(0.2);
    assert.equal(rig.skipped, 21);
    assert.ok(rig.samples.every(({ proximity }) => Math.max(...proximity) === 0));
  });
});
