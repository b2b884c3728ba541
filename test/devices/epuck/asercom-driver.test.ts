import assert from 'node:assert/strict';
import fc from 'fast-check';
import { OPCODES } from '../../../src/devices/epuck/asercom/batch.js';
import { AT_REST } from '../../../src/geometry/wheels.js';
import { assertNear } from '../../support/assertions.js';
import { epuckRig } from '../../support/epuck-rig.js';

const GREETING =
  '\f\x07WELCOME to the SerCom protocol on e-Puck\r\nthe EPFL education robot type "H" for help\r\n';

describe('the asercom driver', () => {
  for (const [model, description] of [
    [1, 'e-puck 1, firmware 1.2.2'],
    [2, 'e-puck2, firmware 2.0'],
  ]) {
    it(`drives and reads an ${description}`, async () => {
      const rig = await epuckRig({ model });
      assert.equal(rig.driver.description, description);
      rig.robot.proximity.splice(0, 8, 1, 2, 3, 4, 2573, 6, 7, 4095);
      rig.driver.setLeds([1]);
      await rig.drive(5, -5, 1);
      assert.deepEqual(rig.robot.board.speeds, { left: 388, right: -388 });
      assert.equal(rig.robot.board.ring, true);
      const sample = rig.samples.at(-1);
      assert.deepEqual(sample.proximity, [1, 2, 3, 4, 2573, 6, 7, 4095]);
      assertNear([sample.batteryVolts, sample.roundTrip], [4, 0.01], 0.002);
      assertNear(rig.samples.length, 50, 2);
      await rig.assertTravelIsTrue();
      assert.deepEqual([rig.events, rig.skipped], [[], 0]);
    });

    it(`follows the counters of model ${model} across a wrap, both ways`, async () => {
      const prepare = (robot) => (robot.board.counters = { left: 32_500, right: -32_500 });
      const rig = await epuckRig({ model, prepare });
      await rig.drive(10, -10, 2);
      await rig.assertTravelIsTrue();
      assert.deepEqual(rig.events, []);
    });
  }

  it('asks BTcom for no battery, which it would take for a LED', async () => {
    const written = [];
    const prepare = (_, cable) =>
      (cable.tamper = (bytes, way) => {
        if (way === 'toRobot') written.push(...bytes);
        const isVersion = Buffer.from(bytes).includes('v,Version');
        return isVersion ? Buffer.from('v,Version 2.0.0 January 2008\r\n') : bytes;
      });
    const rig = await epuckRig({ prepare });
    await rig.clock.advance(0.1);
    assert.equal(rig.driver.description, 'e-puck 1, firmware 2.0.0');
    assert.equal(rig.samples.at(-1).batteryVolts, undefined);
    assert.ok(!written.includes(OPCODES.battery) && !written.includes('b'.charCodeAt(0)));
  });

  it('stops the wheels with its first write, wherever the last host broke off', async () => {
    for (const leftOver of [[], [0xbc, 0xc8], [0xb2], [0xb7], [0x44, 0x2c], [0x0d]]) {
      let afterFirstWrite;
      const prepare = (robot) => {
        robot.receive(Uint8Array.of(0xbc, 0, 2, 0, 2, 0, ...leftOver));
        const receive = robot.receive.bind(robot);
        robot.receive = (bytes) => (receive(bytes), (afterFirstWrite ??= robot.chassis.targets));
      };
      const rig = await epuckRig({ prepare });
      assert.deepEqual(afterFirstWrite, AT_REST, `after ${leftOver}`);
      await rig.clock.until(() => rig.samples.length > 0);
    }
  });

  it('names the selector and the channel when nothing answers', async () => {
    const prepare = (_, cable) => cable.cut('toHost');
    await assert.rejects(epuckRig({ prepare }), /selector to 3 for Bluetooth or 8 for USB.*channel/);
  });

  it('sends a command at once, keeps one batch in flight, and lets only a stop jump the queue', async () => {
    const rig = await epuckRig({ delay: 0.05 });
    const sent = [];
    rig.cable.tamper = (bytes, way) => (
      way === 'toRobot' && sent.push(Buffer.from(bytes).readInt16LE(1)),
      bytes
    );
    await rig.clock.until(() => sent.length === 1);
    for (const speed of [1, 2, 3, 5]) rig.driver.drive({ left: speed, right: speed });
    await rig.clock.advance(0.11);
    rig.driver.drive(AT_REST);
    assert.deepEqual(sent, [0, 388, 0]);

    const quick = await epuckRig({ delay: 0 });
    await quick.clock.advance(0.1);
    await quick.drive(5, 5, 0);
    assert.equal(quick.robot.board.speeds.left, 388);
  });

  it('works over a link with a round trip of half a second', async () => {
    const rig = await epuckRig({ delay: 0.25 });
    await rig.drive(5, 5, 4);
    assert.deepEqual([rig.events, rig.robot.board.speeds.left], [[], 388]);
  });

  const FAULTS = {
    'a lost byte': ['toHost', (bytes) => bytes.subarray(1)],
    'a lost reply': ['toHost', () => undefined],
    'a surplus byte before a reply': ['toHost', (bytes) => Buffer.concat([Buffer.of(7), bytes])],
    'a flipped bit in a counter': ['toHost', (bytes) => ((bytes[24] ^= 0x40), bytes)],
    'a lost end of a batch': ['toRobot', (bytes) => bytes.subarray(0, -1)],
    'a garbled speed': ['toRobot', (bytes) => ((bytes[2] ^= 0x02), bytes)],
    'a stray camera request': ['toRobot', (bytes) => Buffer.concat([Buffer.of(OPCODES.camera), bytes])],
  };
  for (const [fault, [direction, change]] of Object.entries(FAULTS)) {
    it(`resynchronises after ${fault}, and misses no travel`, async () => {
      const rig = await epuckRig();
      await rig.drive(8, 4, 1);
      rig.tamperOnce(direction, change);
      await rig.clock.advance(1);
      assert.deepEqual(rig.robot.board.speeds, { left: 621, right: 311 });
      await rig.assertTravelIsTrue();
      assert.deepEqual(rig.events, []);
    });
  }

  it('never reports travel of a robot at rest, whatever bytes arrive', () =>
    fc.assert(
      fc.asyncProperty(fc.uint8Array({ minLength: 1, maxLength: 70 }), fc.nat(30), async (noise, at) => {
        const rig = await epuckRig({ prepare: (robot) => (robot.board.counters = { left: 3, right: -70 }) });
        rig.tamperOnce('toHost', (bytes) => {
          rig.cable.inject(Buffer.concat([bytes.subarray(0, at), noise]));
          return bytes.subarray(at);
        });
        await rig.clock.advance(0.5);
        assert.ok(rig.samples.length > 5 && rig.skipped > 0);
        for (const { travel } of rig.samples) assert.deepEqual(travel, AT_REST);
      }),
      { seed: 4, numRuns: 60 },
    ));

  it('takes a reply that comes late for no other', async () => {
    const rig = await epuckRig();
    await rig.drive(8, 8, 1);
    rig.cable.stall(0.6);
    await rig.clock.advance(2);
    await rig.assertTravelIsTrue();
    assert.deepEqual(rig.events, []);
  });

  it('drops its command when the robot is silent for a second', async () => {
    const rig = await epuckRig();
    await rig.drive(8, 8, 1);
    rig.cable.stall(1.5);
    await rig.clock.advance(3);
    assert.deepEqual([rig.events, rig.robot.board.speeds], [['halted'], AT_REST]);
    await rig.assertTravelIsTrue();
  });

  it('stops a robot that hears but cannot answer, and then gives it up', async () => {
    const rig = await epuckRig();
    await rig.drive(8, 8, 1);
    rig.cable.tamper = (bytes, way) => (way === 'toRobot' ? bytes : undefined);
    await rig.clock.advance(0.4);
    assert.deepEqual(rig.robot.board.speeds, AT_REST);
    await rig.clock.advance(3);
    assert.deepEqual(rig.events, ['halted', 'lost']);
  });

  const RESTARTS = {
    'a restart': (rig) => rig.robot.reboot(),
    'a greeting in pieces': (rig) => [...GREETING].forEach((letter) => rig.cable.inject(Buffer.from(letter))),
    'a restart whose greeting is lost': (rig) => {
      rig.cable.tamper = (bytes) => (Buffer.from(bytes).includes('WELCOME') ? undefined : bytes);
      rig.robot.reboot();
    },
    'counters that jump': (rig) => (rig.robot.board.counters = { left: 20_000, right: 20_000 }),
  };
  for (const [fault, cause] of Object.entries(RESTARTS)) {
    it(`stays stopped after ${fault}, and does not jump`, async () => {
      const rig = await epuckRig();
      await rig.drive(8, 8, 0.6);
      cause(rig);
      await rig.clock.advance(2);
      assert.deepEqual([...new Set(rig.events)], ['halted', 'travelLost']);
      assert.deepEqual(rig.robot.board.speeds, AT_REST);
      await rig.drive(-4, 4, 1);
      assert.equal(rig.robot.board.speeds.right, 311);
      await rig.assertTravelIsTrue(0.4);
    });
  }

  it('stops the wheels when it closes, even with the parser out of step', async () => {
    const rig = await epuckRig();
    await rig.drive(8, 8, 0.5);
    rig.robot.receive(Buffer.from('\r'));
    await rig.clock.settle(Promise.all([rig.driver.close(), rig.driver.close()]));
    await rig.drive(5, 5, 0.5);
    assert.deepEqual([rig.robot.board.speeds, rig.events], [AT_REST, []]);
  });

  it('does not slow an e-puck 1 by repeating its speed', async () => {
    const rig = await epuckRig({ model: 1 });
    await rig.drive(1.61, 1.61, 10);
    assertNear(rig.robot.chassis.travel.left, 16.1, 0.05);
  });

  it('does not stall a wheel of an e-puck2 that passes through a tiny speed', async () => {
    const rig = await epuckRig();
    await rig.drive(0.013, 5, 0.03);
    await rig.drive(5, 5, 1);
    assertNear(rig.robot.chassis.travel.left, 5, 0.1);
  });

  it('puts right a speed that it did not set, as from a remote control', async () => {
    const rig = await epuckRig({ model: 1 });
    await rig.drive(5, 5, 0.5);
    rig.robot.board.speeds = { left: 1000, right: 1000 };
    await rig.clock.advance(0.4);
    assert.deepEqual(rig.robot.board.speeds, { left: 388, right: 388 });
  });

  it('takes no baseline from a garbled line of counters', async () => {
    let lines = 0;
    const garble = (bytes) =>
      Buffer.from(bytes).includes('q,0,0') && ++lines === 2 ? Buffer.from('q,90,0\r\n') : bytes;
    const rig = await epuckRig({ prepare: (_, cable) => (cable.tamper = garble) });
    await rig.assertTravelIsTrue();
  });

  it('repeats a stop that was lost on its way', async () => {
    const rig = await epuckRig({ delay: 0.03 });
    await rig.drive(5, 5, 0.5);
    rig.tamperOnce('toRobot', () => undefined);
    await rig.drive(0, 0, 0.1);
    assert.deepEqual(rig.robot.board.speeds, AT_REST);
  });

  it('does not blame the robot for a pause of the host', async () => {
    const rig = await epuckRig();
    const { driver } = rig;
    await rig.drive(5, 5, 0.5);
    rig.driver = undefined;
    await rig.clock.advance(5);
    rig.driver = driver;
    await rig.assertTravelIsTrue();
    assert.deepEqual(rig.events, []);
  });
});
