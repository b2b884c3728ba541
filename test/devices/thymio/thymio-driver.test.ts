import assert from 'node:assert/strict';
import { Decoder, encode } from '../../../src/aseba/codec.js';
import { assign, constant, jump, linkHandlers } from '../../../src/aseba/guard/assembler.js';
import { GuardMemory } from '../../../src/aseba/guard/memory.js';
import { INIT_EVENT, localEventId } from '../../../src/aseba/opcodes.js';
import { connectThymio } from '../../../src/devices/thymio/driver/connect.js';
import { stopThymios } from '../../../src/devices/thymio/driver/stop.js';
import { EmulatedDongle } from '../../../src/devices/thymio/emulator/dongle.js';
import { EmulatedThymio } from '../../../src/devices/thymio/emulator/thymio.js';
import { addWheels, AT_REST } from '../../../src/geometry/wheels.js';
import { Failure } from '../../../src/support/errors.js';
import { Random } from '../../../src/support/random.js';
import { assertNear } from '../../support/assertions.js';
import { assertTravel, both, CABLE, cabledThymio, targetsOf, wire } from './rig.js';

/** For firmware 7 and later: drives at the start, and again at every `motor` event. */
const RUNAWAY = linkHandlers(
  [INIT_EVENT, localEventId(14)].map((event) => [
    event,
    [...assign(86, constant(400)), ...assign(87, constant(400))],
  ]),
);

async function drivingThymio(options = {}) {
  const rig = await cabledThymio(options);
  rig.driver.drive(both(10));
  await rig.clock.advance(1);
  assert.deepEqual(targetsOf(rig.robot), [303, 303]);
  return rig;
}

async function assertStaysStill({ clock, robot }, seconds = 1) {
  for (let step = 0; step < seconds * 100; step++) {
    assert.deepEqual(targetsOf(robot), [0, 0]);
    await clock.advance(0.01);
  }
}

async function assertDrivesAgain({ clock, robot, driver }) {
  driver.drive(both(-5));
  await clock.advance(0.3);
  assert.deepEqual(targetsOf(robot), [-152, -152]);
}

describe('the Thymio driver', () => {
  for (const firmware of [3, 5, 7, 9, 10, 11, 13, 14]) {
    it(`drives, senses and lights firmware ${firmware} without writing flash`, async () => {
      const { clock, robot, driver, seen } = await cabledThymio({ firmware });
      assert.equal(driver.description, `Thymio II, firmware ${firmware}, node 1`);
      robot.proximity.splice(0, 7, 1, 2, 3, 4000, 5, 6, 7);
      robot.ground.splice(0, 2, 100, 800);
      const leds = Array.from({ length: 27 }, (_, index) => (index + 1) / 32);
      driver.setLeds(leds);
      driver.drive({ left: 10, right: -10 });
      await clock.advance(3);
      assert.deepEqual(targetsOf(robot), [303, -303]);
      assert.deepEqual(seen.samples.at(-1).proximity, [1, 2, 3, 4000, 5, 6, 7]);
      assert.deepEqual(seen.samples.at(-1).ground, [100, 800]);
      assert.deepEqual(robot.node.leds.intensities, leds);
      assertTravel(seen.travel, robot, 0.4);
      await clock.settle(driver.close());
      assert.deepEqual(targetsOf(robot), [0, 0]);
      assert.deepEqual([robot.flashWrites, seen.halted, seen.lost, seen.skipped], [0, [], [], 0]);
    });
  }

  it('calls only the LED natives that it was given a value for, even if that is 0', async () => {
    const { clock, robot, driver } = await cabledThymio();
    const show = async (intensities) => (driver.setLeds(intensities), clock.advance(0.2));
    await show(Array(27).fill(undefined));
    assert.deepEqual([...robot.node.leds.called], []);
    await show(Object.assign([1], { 15: 0 }));
    assert.deepEqual([...robot.node.leds.called], ['leds.top', 'leds.prox.h']);
  });

  for (const firmware of [7, 14]) {
    it(`leaves firmware ${firmware} at rest and ready for the next tool when it is closed`, async () => {
      const rig = await drivingThymio({ firmware });
      await rig.clock.settle(rig.driver.close());
      await assertStaysStill(rig);
      const start = 86;
      rig
        .openBus()
        .send({ type: 'run', target: 1 }, { type: 'setVariables', target: 1, start, values: [50, 60] });
      await rig.clock.advance(1);
      assert.deepEqual(targetsOf(rig.robot), [50, 60]);
    });
  }

  it('writes both targets in one message, at once', async () => {
    const { driver, sent } = await cabledThymio();
    driver.drive({ left: 10, right: -10 });
    const { type, start, values } = sent.at(-1);
    assert.deepEqual([type, start, values], ['setVariables', 86, [303, -303]]);
  });

  it('sends only the newest command once a busy link is free', async () => {
    const { clock, cable, driver, sent } = await cabledThymio();
    cable.stall(0.05);
    sent.length = 0;
    for (const speed of [1, 2, 10]) driver.drive(both(speed));
    await clock.advance(0.1);
    assert.deepEqual(
      sent.filter(({ start }) => start === 86).map(({ values }) => values),
      [[303, 303]],
    );
  });

  it('measures the round trip and the battery', async () => {
    const { clock, seen } = await cabledThymio({ delay: 0.03 });
    await clock.advance(1);
    assertNear(seen.samples.at(-1).roundTrip, 0.06, 0.011);
    assertNear(seen.samples.at(-1).batteryVolts, 3.9, 0.01);
  });

  it('stops a stored program before anything else', async () => {
    const robot = new EmulatedThymio({ storedProgram: RUNAWAY });
    const { clock, connect, sent } = wire(robot, 0.03);
    await clock.settle(connect());
    assert.equal(sent.find((message) => 'target' in message).type, 'reset');
    await assertStaysStill({ clock, robot });
    assert.ok(robot.chassis.travel.left > 0 && robot.chassis.travel.left < 3);
  });

  for (const [when, act] of Object.entries({
    'a new daemon connects': (rig) => connectThymio(rig.openBus(), { profile: CABLE, clock: rig.clock }),
    'stop-devices stops it': (rig) => stopThymios(rig.openBus()),
    'it is connected again': (rig) => rig.connect(),
  })) {
    it(`leaves no wheel turning without its guard if the link fails just as ${when}`, async () => {
      const rig = await drivingThymio();
      rig.host.frozen = true;
      rig.cable.unplug();
      rig.cable.plugIn();
      const attempt = act(rig).catch(() => undefined);
      await rig.clock.until(() => !rig.robot.node.running);
      rig.cable.unplug();
      await rig.clock.settle(attempt);
      await assertStaysStill(rig);
    });
  }

  for (const [stepTime, nodeId, farthest] of [
    [3, 1, 2],
    [10, 1, 2],
    [3, 777, 9],
    [10, 777, 19],
  ]) {
    const endless = linkHandlers([[INIT_EVENT, [...assign(86, constant(300)), ...jump(0)]]]);
    for (const [when, act] of Object.entries({
      'as it connects': ({ connect }) => connect(),
      'with no connection': ({ openBus }) => stopThymios(openBus(), undefined, true),
    })) {
      it(`stops a stored program that never ends its handler ${when}, on node ${nodeId} at ${stepTime} µs a step`, async () => {
        const robot = new EmulatedThymio({ storedProgram: endless, stepTime, nodeId });
        const rig = wire(robot);
        await rig.clock.settle(act(rig));
        await assertStaysStill({ ...rig, robot });
        assert.ok(robot.chassis.travel.left < farthest, `it rolled ${robot.chassis.travel.left} cm`);
      });
    }
  }

  it('stops the wheels of a robot whose program it ended, even if it then finds several robots', async () => {
    const robots = [1, 2].map((nodeId) => new EmulatedThymio({ storedProgram: RUNAWAY, nodeId }));
    const { clock, connect } = wire(new EmulatedDongle(robots));
    await assert.rejects(clock.settle(connect()), /several robots answer/);
    assert.deepEqual(robots.map(targetsOf).flat(), [0, 0, 400, 400]);
  });

  it('measures 250 cm within 0.2% on the firmware’s timing', async () => {
    const { clock, robot, driver, seen } = await drivingThymio();
    await clock.advance(24);
    driver.drive(AT_REST);
    await clock.advance(1);
    assertTravel(seen.travel, robot, 0.5);
  });

  it('counts the period that a profile gives, which an old calibration made up for', async () => {
    const robot = new EmulatedThymio();
    const { clock, connect, openBus } = wire(robot);
    const calibrated = { ...CABLE, wheelScale: 0.033 * 1.024, motorPeriod: 0.01 };
    const { driver, seen } = await clock.settle(connect(openBus(), calibrated));
    driver.drive(both(15));
    await clock.advance(7);
    assertTravel(seen.travel, robot, 0.5);
  });

  it('does not creep at rest', async () => {
    const { clock, driver, seen } = await drivingThymio();
    driver.drive(AT_REST);
    await clock.advance(1);
    const { travel } = seen;
    await clock.advance(10);
    assert.deepEqual(seen.travel, travel);
  });

  describe('when things go wrong', () => {
    it('has the robot stop by itself when the cable is pulled, and recovers the travel', async () => {
      const { clock, cable, robot, driver, seen, connect } = await drivingThymio();
      cable.unplug();
      assert.ok((await clock.until(() => targetsOf(robot)[0] === 0)) <= 0.53);
      assert.deepEqual(seen.lost, ['it was unplugged']);
      await clock.settle(driver.close());
      await clock.advance(60);
      cable.plugIn();
      const again = await clock.settle(connect());
      assertTravel(addWheels(seen.travel, again.driver.travelSince(driver)), robot, 0.2);
      await assertStaysStill({ clock, robot });
    });

    it('knows no travel if the robot restarted while it was unplugged', async () => {
      const { clock, cable, robot, driver, connect } = await drivingThymio();
      cable.unplug();
      robot.reboot();
      await clock.advance(1);
      cable.plugIn();
      assert.equal((await clock.settle(connect())).driver.travelSince(driver), undefined);
    });

    it('does not bring the old speed back after the host was frozen', async () => {
      const rig = await drivingThymio();
      rig.host.frozen = true;
      await rig.clock.advance(2);
      rig.host.frozen = false;
      rig.driver.drive(both(11));
      await assertStaysStill(rig);
      assert.deepEqual([rig.seen.halted, rig.seen.lost], [['it had no heartbeat for 0.5 s'], []]);
      assertTravel(rig.seen.travel, rig.robot, 0.2);
      await assertDrivesAgain(rig);
    });

    it('takes no heartbeat from commands while the control loop stands still', async () => {
      const rig = await drivingThymio();
      rig.host.frozen = true;
      rig.clock.every(0.05, () => rig.driver.drive(both(10)));
      await rig.clock.advance(0.6);
      await assertStaysStill(rig);
    });

    it('stays stopped when heartbeats come late out of a stalled link', async () => {
      const rig = await drivingThymio({ delay: 0.03 });
      rig.cable.stall(0.8);
      await rig.clock.advance(0.6);
      await assertStaysStill(rig);
      assert.equal(rig.seen.halted.length, 1);
      await assertDrivesAgain(rig);
    });

    for (const [firmware, storedProgram] of [[7], [14, RUNAWAY]]) {
      it(`gives a restarted robot with firmware ${firmware} its guard again`, async () => {
        const rig = await drivingThymio({ firmware, storedProgram });
        rig.robot.reboot();
        await rig.clock.advance(0.1);
        await assertStaysStill(rig);
        assert.deepEqual([rig.seen.halted, rig.seen.travelLost], [['it restarted'], 1]);
        await assertDrivesAgain(rig);
        rig.cable.unplug();
        await rig.clock.advance(0.6);
        await assertStaysStill(rig);
      });
    }

    it('stops the wheels when something else halts the VM', async () => {
      const rig = await drivingThymio();
      rig.robot.receive(encode({ type: 'pause', target: 1 }));
      await rig.clock.advance(0.3);
      await assertStaysStill(rig);
      assert.deepEqual(rig.seen.halted, ['its dead-man’s switch stopped running']);
      assertTravel(rig.seen.travel, rig.robot, 0.8);
      await assertDrivesAgain(rig);
    });

    it('stops a robot that it cannot hear within 0.5 s, whatever it is told, and then gives it up', async () => {
      const rig = await drivingThymio();
      let speed = 12;
      rig.clock.every(0.01, () => rig.driver.drive(both((speed = 25 - speed))));
      rig.cable.cut('toHost');
      assert.ok((await rig.clock.until(() => rig.seen.halted.length > 0)) <= 0.48);
      await rig.clock.advance(0.01);
      assert.ok(rig.driver.isSilent);
      await assertStaysStill(rig);
      assert.deepEqual(
        [rig.seen.halted, rig.seen.lost],
        [['no report has come from it for 0.5 s'], ['it has not answered for 1 s']],
      );
    });

    it('has the guard stop a robot whose cable fails one way, and then the other before the brake', async () => {
      const rig = await drivingThymio();
      rig.cable.cut('toHost');
      await rig.clock.advance(0.42);
      rig.cable.unplug();
      await rig.clock.advance(0.14);
      await assertStaysStill(rig);
    });

    it('waits for a new command when replies come back, and drives on through a short gap', async () => {
      const rig = await drivingThymio();
      const gap = async (seconds) => {
        rig.cable.cut('toHost');
        await rig.clock.advance(seconds);
        rig.cable.mend();
        await rig.clock.advance(0.7);
      };
      await gap(0.3);
      assert.deepEqual([targetsOf(rig.robot), rig.seen.halted], [[303, 303], []]);
      await gap(0.6);
      await assertStaysStill(rig);
      assert.deepEqual([rig.seen.halted.length, rig.seen.lost], [1, []]);
      assertTravel(rig.seen.travel, rig.robot, 0.3);
      await assertDrivesAgain(rig);
    });

    it('writes no speed past a guard that may have stopped running', async () => {
      const rig = await drivingThymio();
      rig.driver.drive(AT_REST);
      rig.cable.cut('toHost');
      rig.robot.receive(encode({ type: 'pause', target: 1 }));
      await rig.clock.advance(0.3);
      rig.driver.drive(both(10));
      await assertStaysStill(rig);
    });

    for (const [what, stop] of [
      ['its silence', () => undefined],
      [
        'a stop whose first write is lost',
        ({ driver, cable }) => (
          cable.cut('toRobot'),
          driver.drive(AT_REST),
          cable.mend(),
          cable.cut('toHost')
        ),
      ],
    ]) {
      it(`brakes an unheard robot whose guard has stopped running, at ${what}`, async () => {
        const rig = await drivingThymio();
        rig.cable.cut('toHost');
        rig.robot.receive(encode({ type: 'pause', target: 1 }));
        await rig.clock.advance(0.25);
        stop(rig);
        await rig.clock.advance(what === 'its silence' ? 0.23 : 0.12);
        await assertStaysStill(rig);
      });
    }

    it('sends nothing but a brake once it is closed, even in the middle of loading a guard', async () => {
      const rig = await drivingThymio();
      rig.robot.reboot();
      await rig.clock.until(() => rig.seen.halted.length > 0);
      rig.driver.drive(both(10));
      await rig.clock.settle(rig.driver.close());
      await assertStaysStill(rig);
    });

    it('brakes at once, guard or no guard, when it finds the robot restarted', async () => {
      const rig = await drivingThymio({ storedProgram: RUNAWAY, delay: 0.03 });
      rig.robot.reboot();
      await rig.clock.until(() => rig.seen.halted.length > 0);
      await rig.clock.advance(0.04);
      await assertStaysStill(rig);
    });

    it('starts a new guard with no orders, whatever an old guard left in the memory', async () => {
      const rig = await drivingThymio({ firmware: 7 });
      rig.host.frozen = true;
      rig.cable.cut('toRobot');
      await rig.clock.settle(rig.driver.close());
      rig.cable.mend();
      rig.robot.receive(encode({ type: 'pause', target: 1 }));
      const connecting = rig.connect();
      await rig.clock.until(() => targetsOf(rig.robot)[0] === 0);
      await assertStaysStill(rig);
      await connecting;
    });

    it('knows no travel if the wheels still turn when it comes back', async () => {
      const rig = await drivingThymio();
      rig.cable.unplug();
      rig.cable.plugIn();
      const again = await rig.clock.settle(rig.connect());
      assert.equal(again.driver.travelSince(rig.driver), undefined);
    });

    it('drives on after a short stall of the host', async () => {
      const rig = await drivingThymio();
      rig.sent.length = 0;
      await rig.clock.until(() => rig.sent.some(({ type }) => type === 'setVariables'));
      rig.host.frozen = true;
      await rig.clock.advance(0.42);
      rig.host.frozen = false;
      await rig.clock.advance(1);
      assert.deepEqual([targetsOf(rig.robot), rig.seen.halted], [[303, 303], []]);
    });

    it('brakes once more as it gives a robot up', async () => {
      const rig = await drivingThymio();
      let last;
      rig.driver.on('lost', () => (last = rig.sent.at(-1)));
      rig.cable.cut('toHost');
      await rig.clock.until(() => last);
      assert.deepEqual([last.start, last.values], [86, [0, 0]]);
    });

    it('has the robot stop within 0.5 s of the very last heartbeat', async () => {
      const { clock, cable, robot, driver } = await drivingThymio();
      driver.drive(both(11));
      await clock.advance(0.003);
      cable.unplug();
      await clock.advance(0.5);
      assert.deepEqual(targetsOf(robot), [0, 0]);
    });

    it('stops a restarted robot’s own program before the upload, even if the first brake is lost', async () => {
      const rig = await drivingThymio({ firmware: 7, storedProgram: RUNAWAY, delay: 0.03 });
      rig.cable.tamper = (bytes, direction) => (direction === 'toRobot' && isLost(bytes) ? undefined : bytes);
      let losses = 2;
      const isLost = (bytes) =>
        new Decoder().push(bytes).some(({ type, start }) => type === 'stop' || start === 86) && losses-- > 0;
      rig.robot.reboot();
      await rig.clock.until(() => rig.seen.halted.length > 0);
      await rig.clock.advance(0.11);
      await assertStaysStill(rig);
    });

    it('stays given up if the robot answers again, and the guard that was on its way arrives', async () => {
      const rig = await drivingThymio();
      rig.robot.reboot();
      await rig.clock.until(() => rig.seen.halted.length > 0);
      rig.cable.cut('toHost');
      await rig.clock.until(() => rig.seen.lost.length > 0);
      const samples = rig.seen.samples.length;
      rig.cable.mend();
      rig.clock.every(0.05, () => rig.driver.drive(both(10)));
      await assertStaysStill(rig, 2);
      rig.cable.unplug();
      await rig.clock.advance(0.1);
      assert.deepEqual([rig.seen.samples.length, rig.seen.lost.length], [samples, 1]);
    });

    it('takes nothing from the replies that are still on their way when it gives a robot up', async () => {
      const rig = await drivingThymio();
      const held = [];
      rig.cable.tamper = (bytes, direction) => (direction === 'toHost' ? void held.push(bytes) : bytes);
      await rig.clock.until(() => rig.seen.lost.length > 0);
      const samples = rig.seen.samples.length;
      rig.cable.tamper = (bytes, direction) =>
        direction === 'toHost' ? Buffer.concat([...held.splice(0), bytes]) : bytes;
      rig.robot.receive(encode({ type: 'getExecutionState', target: 1 }));
      rig.clock.every(0.05, () => rig.driver.drive(both(10)));
      await assertStaysStill(rig);
      assert.deepEqual([held, rig.seen.samples.length, rig.seen.halted.length], [[], samples, 1]);
    });

    it('gives up a robot that cannot be given a new guard', async () => {
      const rig = await drivingThymio();
      const tamper = rig.cable.tamper;
      rig.cable.tamper = (bytes, direction) =>
        direction === 'toRobot' && bytes[4] === 0x01
          ? bytes.subarray(bytes[0] + 256 * bytes[1] + 6)
          : tamper(bytes, direction);
      rig.robot.reboot();
      await rig.clock.until(() => rig.seen.lost.length > 0, 6);
      assert.match(rig.seen.lost[0], /while its program was loaded/);
    });

    it('believes no report whose odometer has leapt, nor travel that a robot cannot have made unheard', async () => {
      const rig = await drivingThymio();
      const { at } = new GuardMemory(rig.robot.node.description);
      rig.robot.node.memory[at.leftHigh] += 3000;
      await rig.clock.advance(0.1);
      assertTravel(rig.seen.travel, rig.robot, 1.5);
      rig.cable.unplug();
      await rig.clock.settle(rig.driver.close());
      await rig.clock.advance(2);
      rig.cable.plugIn();
      assert.equal((await rig.clock.settle(rig.connect())).driver.travelSince(rig.driver), undefined);
    });

    it('shows no table’s edge while a new guard’s sensors are still blank', async () => {
      const rig = await drivingThymio();
      for (const wait of [0.5, 0.53, 0.56]) {
        rig.robot.reboot();
        await rig.clock.advance(wait);
      }
      assert.ok(rig.seen.samples.every(({ ground }) => ground[0] === 900));
    });

    let random;
    beforeEach(() => (random = new Random(7)));
    const anyByte = () => Math.floor(random.uniform(0, 256));
    const DAMAGE = {
      garbage: (bytes) => Buffer.from([...Array.from({ length: anyByte() }, anyByte), ...bytes]),
      'half frames': (bytes) => bytes.subarray(0, random.uniform(1, bytes.length)),
      'changed bytes': (bytes) => Uint8Array.from(bytes).with(random.uniform(0, bytes.length), anyByte()),
      'lost replies': () => undefined,
    };
    for (const [name, damage] of Object.entries(DAMAGE)) {
      it(`keeps driving and measuring through ${name}`, async () => {
        const { clock, cable, robot, seen } = await drivingThymio();
        cable.tamper = (bytes, direction) =>
          direction === 'toHost' && random.chance(0.1) ? damage(bytes) : bytes;
        await clock.advance(10);
        assert.deepEqual([seen.halted, seen.lost, seen.skipped > 0], [[], [], name !== 'lost replies']);
        assertTravel(seen.travel, robot, 1);
        for (const { travel, proximity, ground } of seen.samples) {
          assert.ok(Math.abs(travel.left) < 2);
          assert.deepEqual([...proximity].fill(0), proximity);
          assert.ok(ground.every((value) => value === 900 || value === 0));
        }
      });
    }

    it('asks again for a description that lacks a variable', async () => {
      const robot = new EmulatedThymio();
      const { clock, cable, connect } = wire(robot);
      let losses = 0;
      cable.tamper = (bytes) =>
        Buffer.from(bytes).includes('buttons._raw') && losses++ < 2 ? undefined : bytes;
      const { driver } = await clock.settle(connect());
      await assertDrivesAgain({ clock, robot, driver });
      assert.equal(losses, 3);
    });

    it('says so when nothing answers, and lets go of the link', async () => {
      const { clock, cable, connect, openBus } = wire(new EmulatedThymio());
      cable.tamper = () => undefined;
      const bus = openBus();
      await assert.rejects(clock.settle(connect(bus)), /no Thymio answers/);
      assert.ok(bus.closed);
    });

    it('fails cleanly wherever in the set-up the cable is pulled', async () => {
      for (let messages = 1; messages < 14; messages++) {
        const { clock, cable, connect, sent } = wire(new EmulatedThymio());
        clock.every(0.001, () => sent.length >= messages && cable.unplug());
        await assert.rejects(clock.settle(connect(), 1), Failure);
      }
    });
  });

  it('can stop a robot without loading anything', async () => {
    const robot = new EmulatedThymio({ storedProgram: RUNAWAY });
    const { clock, openBus, sent } = wire(robot);
    const bus = openBus();
    await clock.settle(stopThymios(bus));
    await assertStaysStill({ clock, robot });
    assert.ok(bus.closed && !sent.some(({ type }) => type === 'setBytecode'));
  });
});
