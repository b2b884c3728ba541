import assert from 'node:assert/strict';
import { AT_REST } from '../../src/geometry/wheels.js';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { systemLinks } from '../../src/devices/system-links.js';
import { Session } from '../../src/session/session.js';
import { assertNear } from '../support/assertions.js';
import { ManualClock } from '../support/manual-clock.js';
import { recordingLog } from '../support/rig.js';
import { worldOf } from '../support/worlds.js';

const ROBOTS = [
  { type: 'epuck', name: 'A', x: 20, y: 20, angle: 0 },
  { type: 'epuck', name: 'B', x: 20, y: 60, angle: 0 },
  { type: 'thymio2', name: 'T', x: 60, y: 80, angle: 90 },
];
const specsOf = (texts) => texts.map((text) => parseDeviceSpec(text));

async function start(texts, options = {}) {
  const [clock, log] = [new ManualClock(), recordingLog()];
  const session = new Session(worldOf(ROBOTS), {
    clock,
    log,
    devices: specsOf(texts),
    ...options,
    links: systemLinks(options?.links),
  });
  await clock.settle(session.start());
  const { bridge, devices } = session;
  function drive(name, speed) {
    const lease = bridge.take(name, { label: 'test', kind: 'background' });
    lease.setSpeed({ left: speed, right: speed });
    return lease;
  }
  /** Drives ahead for about 20 cm, and gives the true pose. */
  async function roll(name) {
    drive(name, 10);
    await clock.advance(2);
    drive(name, 0);
    await clock.advance(1);
    return devices.emulatorOf(name).chassis.pose;
  }
  return { clock, log, session, bridge, devices, drive, roll };
}

describe('an emulated robot of a session', () => {
  it('starts where its twin is, whether or not the device names it', async () => {
    const { devices, bridge } = await start(['B=emulated', 'emulated']);
    for (const name of ['B', 'T']) {
      const [{ pose }, { body }] = [devices.emulatorOf(name).chassis, bridge.robot(name)];
      assertNear([pose.x, pose.y, pose.angle], [body.x, body.y, body.angle], 0.01, name);
    }
    assert.equal(devices.emulatorOf('A'), undefined);
  });

  it('slips without its odometry seeing it', async () => {
    const { roll, bridge } = await start(['A=emulated?slip=10%']);
    const truth = await roll('A');
    assertNear([bridge.robot('A').body.x, bridge.robot('A').body.y], [40, 20], 0.3, 'twin');
    assertNear([truth.x], [38], 0.9, 'truth');
  });

  it('bends towards its smaller wheel', async () => {
    const { roll, bridge } = await start(['A=emulated?mismatch=2%']);
    const truth = await roll('A');
    assertNear([truth.angle, bridge.robot('A').body.angle], [(20 * 0.02) / 5.2, 0], 0.003, 'angles');
  });

  it('slips by its seed and its name, whatever other devices there are', async () => {
    const angleOf = async (texts, seed) => (await (await start(texts, { seed })).roll('A')).angle;
    const alone = await angleOf(['A=emulated?slip=10%'], 1);
    assertNear(
      [await angleOf(['B=emulated', 'emulated?slip=10%&profile=epuck'], 1)],
      [alone],
      0.002,
      'angle',
    );
    const others = [await angleOf(['A=emulated?slip=10%'], 2), await angleOf(['A=emulated?slip=10%'], 3)];
    assert.ok(
      others.some((angle) => Math.abs(angle - alone) > 0.02),
      `${others} and ${alone}`,
    );
  });

  it('is no longer stepped once the session has closed', async () => {
    const { session, devices, clock } = await start(['A=emulated']);
    const emulator = devices.emulatorOf('A');
    await clock.settle(session.close());
    emulator.step = () => assert.fail('stepped');
    await clock.advance(1);
  });
});

describe('changing the devices of a running session', () => {
  async function change({ clock, devices }, texts) {
    const removed = await clock.settle(devices.removeAllBut(specsOf(texts)));
    const added = await clock.settle(devices.addMissing(specsOf(texts)));
    return [removed, added].map((specs) => specs.map(({ robot }) => robot));
  }

  it('stops a removed robot and makes it virtual, adds another, and leaves the third driving', async () => {
    const rig = await start(['A=emulated', 'B=emulated'], { noise: false });
    const { clock, bridge, devices } = rig;
    const [kept, lost, leaving] = [rig.drive('A', 3), rig.drive('B', 3), devices.emulatorOf('B')];
    const { driver } = bridge.robot('A').physical.device;
    await clock.advance(1);
    assert.deepEqual(await change(rig, ['A=emulated', 'T=emulated']), [['B'], ['T']]);

    assert.deepEqual(
      [leaving.board.speeds, lost.held, bridge.robot('B').physical],
      [AT_REST, false, undefined],
    );
    assert.equal(bridge.robot('T').physical.device.connection.state, 'online');
    assert.equal(bridge.robot('A').physical.device.driver, driver);
    assert.deepEqual([kept.held, devices.emulatorOf('A').board.speeds.left], [true, 233]);

    assertNear(bridge.robot('B').body.x, 23, 0.4);
    rig.drive('B', 10);
    await clock.advance(1);
    assertNear(bridge.robot('B').body.x, 33, 0.5);
  });

  it('takes a robot from its controller at once, though its link is slow to close', async () => {
    const rig = await start(['A=emulated']);
    const lease = rig.drive('A', 5);
    rig.devices.emulationOf('A').cable.stall(1);
    void rig.devices.removeAllBut([]);
    await rig.clock.advance(0.01);
    assert.equal(lease.held, false);
  });

  it('replaces a device whose settings changed, and counts equal ones', async () => {
    const rig = await start(['emulated?profile=epuck', 'T=emulated']);
    const texts = ['emulated?profile=epuck', 'emulated?profile=epuck', 'T=emulated?sensors=real'];
    assert.deepEqual(await change(rig, texts), [['T'], [undefined, 'T']]);
    assert.deepEqual(await change(rig, texts), [[], []]);
    assert.deepEqual(
      rig.bridge.robots.map(({ physical }) => physical.sensorMode),
      ['world', 'world', 'real'],
    );
  });

  it('removes nothing if a new device names a robot that another has', async () => {
    const rig = await start(['emulated?profile=epuck', 'T=emulated']);
    await assert.rejects(
      change(rig, ['emulated?profile=epuck', 'A=emulated']),
      /"A", which is the robot on emulated/,
    );
    assert.equal(rig.devices.fleet.devices.length, 2);
  });

  it('warns of a removed e-puck that is out of reach and rolling, and tries it no more', async () => {
    const rig = await start(['A=emulated']);
    const { cable } = rig.devices.emulationOf('A');
    rig.drive('A', 5);
    await rig.clock.advance(0.5);
    cable.unplug();
    await change(rig, []);
    assert.match(rig.log.lines.at(-2), /A is out of reach and may still be moving/);
    cable.plugIn();
    await rig.clock.advance(3);
    assert.doesNotThrow(() => cable.open());
  });

  it('adds nothing once the session has closed', async () => {
    const rig = await start([]);
    await rig.clock.settle(rig.session.close());
    await assert.rejects(rig.devices.addMissing(specsOf(['A=emulated'])), /shutting down/);
  });
});

describe('the ten sockets of an e-puck2 on WiFi', () => {
  async function startWifi() {
    const rig = await start(['A=emulated?profile=epuck2-wifi']);
    const { robot, cable } = rig.devices.emulationOf('A');
    const connect = robot.connect.bind(robot);
    const counted = {
      ...rig,
      cable,
      robot,
      reconnects: 0,
      state: () => rig.bridge.robot('A').physical.device.connection.state,
    };
    robot.connect = (send) => (counted.reconnects++, connect(send));
    return counted;
  }

  it('lose one to a robot that stays silent, however long', async () => {
    const rig = await startWifi();
    rig.cable.cut('toHost');
    await rig.clock.advance(45);
    rig.cable.mend();
    await rig.clock.until(() => rig.state() === 'online', 3);
    assert.equal(rig.reconnects, 1);
  });

  it('last through a minute of connections that keep ending, the first of which are made up at once', async () => {
    const rig = await startWifi();
    for (let second = 0; second < 60; second++) {
      rig.cable.unplug();
      rig.cable.plugIn();
      await rig.clock.advance(1);
      if (second < 2) assert.equal(rig.state(), 'online');
    }
    assert.equal(rig.reconnects, 4);
    assert.match(rig.log.lines.join(), /its connections keep ending/);
    await rig.clock.until(() => rig.state() === 'online');
  });

  it('are given back when the session closes', async () => {
    const rig = await startWifi();
    rig.cable.cut('toHost');
    await rig.clock.advance(8);
    await rig.clock.settle(rig.session.close());
    assert.doesNotThrow(() => rig.cable.open());
  });
});
