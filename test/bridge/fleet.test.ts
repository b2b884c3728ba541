import assert from 'node:assert/strict';
import { Bridge } from '../../src/bridge/bridge.js';
import { runDemo } from '../../src/session/demo.js';
import { Fleet } from '../../src/bridge/fleet.js';
import { DEFAULT_SETTINGS } from '../../src/bridge/settings.js';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { Connector } from '../../src/devices/connector.js';
import { checkDevices } from '../../src/devices/identification.js';
import { systemLinks } from '../../src/devices/system-links.js';
import { EmulatedDongle } from '../../src/devices/thymio/emulator/dongle.js';
import { EmulatedEpuck } from '../../src/devices/epuck/emulator/epuck.js';
import { EmulatedThymio } from '../../src/devices/thymio/emulator/thymio.js';
import { MemoryCable } from '../../src/devices/links/memory-cable.js';
import { assertNear } from '../support/assertions.js';
import { ManualClock } from '../support/manual-clock.js';
import { recordingLog } from '../support/rig.js';
import { epuck, thymio, worldOf } from '../support/worlds.js';

const WORLD = worldOf(
  [
    thymio('T1', 50, 100),
    thymio('T2', 150, 100, 180),
    epuck('E', 0, 0),
    { type: 'marxbot', name: 'M', x: 100, y: 180 },
  ],
  { contacts: 'grip' },
);
const CLIENT = { label: 'client', kind: 'console' };

/** A bridge whose serial ports lead to these emulators: `{ PATH: [emulator, delay] }`. */
function lab(devices, ports) {
  const clock = new ManualClock();
  const log = recordingLog();
  const bridge = new Bridge(WORLD, { ...DEFAULT_SETTINGS, clock, log });
  const cables = {};
  for (const [path, [emulator, delay = 0.002]] of Object.entries(ports)) {
    clock.run(emulator);
    cables[path] = new MemoryCable(emulator, clock, delay);
  }
  const connector = new Connector({
    clock,
    openEmulated: () => cables.emulated.open(),
    openSerial: async (path) => cables[path].open(),
    usbIdOf: async () => undefined,
  });
  const specs = devices.map((text) => parseDeviceSpec(text));
  const fleet = new Fleet(bridge, specs, {
    ...systemLinks()(bridge),
    connect: (...attempt) => connector.connect(...attempt),
  });
  bridge.run();
  const addresses = () => bridge.state().robots.map(({ device }) => device?.address ?? null);
  return { clock, log, bridge, cables, addresses, start: () => clock.settle(fleet.start()) };
}

describe('devices and robots', () => {
  it('pair up by type, in argument and world order, however quickly each answers', async () => {
    const ports = {
      '/e': [new EmulatedEpuck()],
      '/slow': [new EmulatedThymio(), 0.04],
      '/quick': [new EmulatedThymio()],
    };
    const { start, addresses, log } = lab(['/slow', '/e', '/quick'], ports);
    await start();
    assert.deepEqual(addresses(), ['/slow', '/quick', '/e', null]);
    assert.ok(
      log.lines.some((line) => /T2 is the robot on \/quick.*x = 150 cm, y = 100 cm, facing 180°/.test(line)),
    );
  });

  it('shift a robot that starts on the boundary inside before saying where to put it', async () => {
    const { start, log } = lab(['E=/e'], { '/e': [new EmulatedEpuck()] });
    await start();
    assert.match(log.lines[0], /x = 3.7 cm, y = 3.7 cm/);
  });

  it('leave a named robot to its device, and show it as connecting and then offline', async () => {
    const { start, addresses, bridge, cables } = lab(['/a', 'T1=/b'], {
      '/a': [new EmulatedThymio()],
      '/b': [new EmulatedThymio()],
    });
    cables['/b'].unplug();
    assert.equal(bridge.state().robots[0].device.state, 'connecting');
    await start();
    assert.deepEqual(addresses(), ['/b', '/a', null, null]);
    assert.equal(bridge.state().robots[0].device.state, 'offline');
  });

  it('keep robots virtual until an unnamed device is identified, and then clear the command', async () => {
    const emulator = new EmulatedThymio();
    const { start, addresses, bridge, cables, clock, log } = lab(['/a'], { '/a': [emulator] });
    cables['/a'].unplug();
    await start();
    const lease = bridge.take('T1', CLIENT);
    lease.setSpeed({ left: 1, right: 1 });
    await clock.advance(30);
    assert.equal(log.lines.length, 1, 'a lasting fault is logged once');
    assertNear(bridge.state().robots[0].pos[0], 80, 1);

    cables['/a'].plugIn();
    assert.ok((await clock.until(() => addresses()[0] === '/a')) < 3);
    await clock.advance(1);
    assert.deepEqual(bridge.state().robots[0].command, [0, 0]);
    assert.equal(emulator.chassis.travel.left, 0);
    assert.ok(lease.held);
  });

  it('take a robot that becomes physical from a controller that may not move one', async () => {
    const { start, bridge } = lab(['/a'], { '/a': [new EmulatedThymio()] });
    const lease = bridge.take('T1', { ...CLIENT, client: { virtualOnly: true } });
    await start();
    assert.equal(lease.held, false);
    assert.throws(() => bridge.take('T1', { ...CLIENT, client: { virtualOnly: true } }), /physical robot/);
  });

  it('leave out a device that turns out to be one too many, and say so', async () => {
    const { start, addresses, log, cables, clock } = lab(['/a', '/b'], {
      '/a': [new EmulatedEpuck()],
      '/b': [new EmulatedEpuck()],
    });
    await start();
    assert.deepEqual(addresses(), [null, null, '/a', null]);
    assert.match(log.lines.at(-1), /^error: \/b: there are more devices than robots of the type epuck/);
    await clock.advance(1);
    assert.doesNotThrow(() => cables['/b'].open(), 'its port is free again');
  });

  it('keep Thymios behind one lossy dongle apart', async () => {
    const robots = [new EmulatedThymio({ nodeId: 1234 }), new EmulatedThymio({ nodeId: 40000 })];
    const ports = { '/dongle': [new EmulatedDongle(robots, { loss: 0.05 }), 0.01] };
    const { start, bridge, clock } = lab(['T2=/dongle?node=1234', 'T1=/dongle?node=40000'], ports);
    await start();
    bridge.take('T1', CLIENT).setSpeed({ left: 2, right: 2 });
    bridge.take('T2', CLIENT).setSpeed({ left: -1, right: -1 });
    await clock.advance(20);
    assertNear(
      bridge
        .state()
        .robots.slice(0, 2)
        .map(({ pos }) => pos[0]),
      [90, 170],
      1.5,
    );
    assertNear(
      robots.map(({ chassis }) => chassis.pose.x),
      [-20, 40],
      1.5,
    );
  });

  for (const [devices, message] of [
    [['T9=/a'], /"T9", which is not in the world. Did you mean "T1"\?/],
    [['M=/a'], /marXbot can only be virtual/],
    [['T1=/a', 'T1=/b'], /has a device already/],
    [['/a', 'T1=/a'], /given twice/],
    [['/a?node=5', '/a'], /given twice/],
    [['E=/a?profile=thymio2'], /is for a Thymio, but the robot is an e-puck/],
    [['emulated', 'emulated', 'emulated'], /more devices than robots: 3 against 2 of the type thymio2/],
    [['/a', '/b', '/c', '/d'], /more devices than robots: 4 against 3/],
  ]) {
    it(`refuse ${devices.join(' ')}`, () => {
      assert.throws(
        () =>
          checkDevices(
            devices.map((text) => parseDeviceSpec(text)),
            WORLD,
          ),
        { message, exitStatus: 2 },
      );
    });
  }
});

describe('the demo', () => {
  it('lets an emulated robot and a virtual one meet, and yields to a client for good', async () => {
    const { start, bridge, clock } = lab(['emulated'], { emulated: [new EmulatedThymio()] });
    await start();
    runDemo(bridge);
    await clock.until(() => bridge.state().robots[0].limit === 'in contact');
    bridge.take('T1', CLIENT).release();
    await clock.advance(2);
    assert.deepEqual(
      bridge.state().robots.map(({ controller }) => controller),
      [null, 'demo', null, null],
    );
  });

  it('never drives a real device, even one that comes later', async () => {
    const emulators = [new EmulatedThymio(), new EmulatedThymio()];
    const { start, bridge, clock, cables } = lab(['/a', '/b'], {
      '/a': [emulators[0]],
      '/b': [emulators[1]],
    });
    cables['/b'].unplug();
    await start();
    runDemo(bridge);
    await clock.advance(1);
    cables['/b'].plugIn();
    await clock.advance(5);
    bridge.reset();
    await clock.advance(2);
    assert.equal(bridge.state().robots[1].device.state, 'online');
    assert.deepEqual(
      emulators.map(({ chassis }) => chassis.travel.left),
      [0, 0],
    );
  });
});

describe('identify', () => {
  it('blinks a robot, and then gives it its own LEDs back', async () => {
    const { bridge, clock } = lab([], {});
    bridge.take('T1', CLIENT).setLeds([0.5]);
    bridge.identify('T1');
    const seen = [];
    clock.every(0.1, () => seen.push(bridge.state().robots[0].leds[0] ?? 0));
    await clock.advance(4);
    assert.deepEqual(
      seen.filter((value, index) => value !== seen[index - 1]),
      [1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0.5],
    );
  });
});
