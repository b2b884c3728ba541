import assert from 'node:assert/strict';
import { EmulatedDongle } from '../../../src/devices/thymio/emulator/dongle.js';
import { EmulatedThymio } from '../../../src/devices/thymio/emulator/thymio.js';
import { AT_REST } from '../../../src/geometry/wheels.js';
import { assertTravel, both, RADIO, targetsOf, wire, wirelessThymios } from './rig.js';

const dongleWith = (nodeIds, options = {}) =>
  new EmulatedDongle(
    nodeIds.map((nodeId) => new EmulatedThymio({ nodeId })),
    options,
  );

describe('an Aseba bus', () => {
  for (const firmware of [7, 11, 14]) {
    it(`finds a cabled robot with firmware ${firmware} quickly`, async () => {
      const { clock, openBus } = wire(new EmulatedThymio({ firmware }));
      assert.deepEqual(await clock.settle(openBus().discover(5), 0.4), [1]);
    });
  }

  it('finds every robot behind a lossy dongle', async () => {
    for (let seed = 0; seed < 10; seed++) {
      const { clock, openBus } = wire(dongleWith([300, 2, 65_000], { loss: 0.1, seed }));
      assert.deepEqual(await clock.settle(openBus().discover(2)), [2, 300, 65_000]);
    }
  });

  it('names the ids when there are several and none was chosen', async () => {
    const { clock, connect, openBus, sent } = wire(dongleWith([7, 9]));
    await assert.rejects(clock.settle(connect(openBus(), RADIO)), /node ids 7, 9\. .*\?node=ID/);
    assert.ok(!sent.some(({ type }) => type === 'stop'));
  });

  it('refuses a node that is in use or absent, and stays open until its last driver is gone', async () => {
    const { clock, bus, hosts, connect } = await wirelessThymios([14, 14]);
    await assert.rejects(clock.settle(connect(bus, RADIO, 40_001)), /already in use/);
    await assert.rejects(clock.settle(connect(bus, RADIO, 5)), /node 5 did not answer/);
    await clock.settle(hosts[0].driver.close());
    assert.ok(!bus.closed);
    assert.throws(() => bus.open(40_002), /already in use/);
    await bus.open(40_001).close();
    await clock.settle(hosts[1].driver.close());
    assert.ok(bus.closed);
  });
});

describe('Thymios behind a dongle', () => {
  it('connect and drive although messages are lost', async () => {
    for (let seed = 1; seed <= 3; seed++) {
      const { clock, robots, hosts } = await wirelessThymios([11, 13, 14], { seed, loss: 0.08 });
      hosts.forEach(({ driver }, index) => driver.drive(both(3.3 * (index + 1))));
      await clock.advance(3);
      assert.deepEqual(robots.map(targetsOf).flat(), [100, 100, 200, 200, 300, 300]);
      for (const { driver } of hosts) driver.drive(AT_REST);
      await clock.advance(1.5);
      hosts.forEach(({ seen }, index) => assertTravel(seen.travel, robots[index], 0.3));
    }
  });

  it('are described in fragments if the radio cuts every burst short', async () => {
    const dongle = dongleWith([9], { loss: 0.05 });
    const { clock, cable, connect, openBus } = wire(dongle);
    let burst = 0;
    clock.every(0.01, () => (burst = 0));
    cable.tamper = (bytes, direction) => (direction === 'toHost' && ++burst > 10 ? undefined : bytes);
    const { driver } = await clock.settle(connect(openBus(), RADIO));
    driver.drive(both(10));
    await clock.advance(0.5);
    assert.deepEqual(targetsOf(dongle.robots[0]), [303, 303]);
  });

  it('keep within the radio’s rate under a flood of commands', async () => {
    const { clock, hosts, sent } = await wirelessThymios([14]);
    const [{ driver, seen }] = hosts;
    sent.length = 0;
    clock.every(0.01, () => {
      driver.drive(both(5 + Math.sin(clock.now() * 9)));
      driver.setLeds([clock.now() % 1]);
    });
    await clock.advance(20);
    const writes = sent.filter(({ type }) => type === 'setVariables');
    assert.ok(writes.length <= 205 && sent.length - writes.length <= 205);
    assert.ok(writes.every(({ values }) => 10 + 2 * values.length < 100));
    assert.deepEqual(seen.halted, []);
  });

  it('send a single command at once', async () => {
    const { clock, hosts, sent } = await wirelessThymios([14]);
    for (const speed of [3, 0, 7]) {
      await clock.advance(0.53);
      sent.length = 0;
      hosts[0].driver.drive(both(speed));
      assert.equal(sent.length, 1);
    }
  });

  it('stop within 0.8 s when only their replies are lost', async () => {
    const { clock, dongle, robots, hosts } = await wirelessThymios([14], { loss: 0 });
    clock.every(0.05, () => hosts[0].driver.drive(both(12)));
    await clock.advance(1);
    dongle.loss = { toRobot: 0, toHost: 1 };
    assert.ok((await clock.until(() => targetsOf(robots[0])[0] === 0)) <= 0.8);
    await clock.advance(1);
    assert.deepEqual(targetsOf(robots[0]), [0, 0]);
  });

  it('are stopped by closing even if two brakes are lost', async () => {
    const { clock, cable, robots, hosts } = await wirelessThymios([14], { loss: 0 });
    hosts[0].driver.drive(both(10));
    await clock.advance(1);
    let losses = 2;
    cable.tamper = (bytes, direction) => (direction === 'toRobot' && losses-- > 0 ? undefined : bytes);
    await clock.settle(hosts[0].driver.close());
    assert.deepEqual(targetsOf(robots[0]), [0, 0]);
  });

  it('are freed of their guards by closing, though messages are lost', async () => {
    const { clock, cable, robots, hosts, bus } = await wirelessThymios([14, 14], { loss: 0 });
    let losses = 5;
    cable.tamper = (bytes, direction) => (direction === 'toRobot' && losses-- > 0 ? undefined : bytes);
    hosts[1].frozen = true;
    await clock.settle(hosts[0].driver.close(), 0.5);
    bus.send({ type: 'setVariables', target: 40_001, start: 86, values: [50, 60] });
    await clock.advance(1);
    assert.deepEqual(targetsOf(robots[0]), [50, 60]);
  });

  it('get a stop at once in a flood of commands, and again soon if a command is lost', async () => {
    const { clock, cable, robots, hosts } = await wirelessThymios([14], { loss: 0 });
    const [{ driver }] = hosts;
    for (let step = 1; step <= 104; step++) {
      driver.drive(both(5 + (step % 9)));
      await clock.advance(0.01);
    }
    driver.drive(AT_REST);
    await clock.advance(0.03);
    assert.deepEqual(targetsOf(robots[0]), [0, 0]);
    await clock.advance(3);
    cable.cut('toRobot');
    driver.drive(both(10));
    cable.mend();
    await clock.advance(0.06);
    assert.deepEqual(targetsOf(robots[0]), [303, 303]);
  });

  it('are not disturbed by one that falls silent', async () => {
    const { clock, robots, hosts } = await wirelessThymios([14, 14]);
    for (const { driver } of hosts) driver.drive(both(10));
    await clock.advance(1);
    robots[0].disconnect();
    await clock.advance(4);
    await clock.settle(hosts[0].driver.close());
    await clock.advance(2);
    assert.deepEqual(robots.map(targetsOf).flat(), [0, 0, 303, 303]);
    assert.deepEqual(
      hosts.map(({ seen }) => seen.lost),
      [['it has not answered for 2.5 s'], []],
    );
  });
});
