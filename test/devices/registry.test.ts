import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { disc } from '../../src/geometry/shape.js';
import { AT_REST, subtractWheels } from '../../src/geometry/wheels.js';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { listDevices } from '../../src/devices/listing.js';
import { Chassis } from '../../src/devices/emulation/chassis.js';
import { EMULATOR_STEP } from '../../src/devices/emulation/emulator.js';
import { KINDS } from '../../src/devices/registry.js';
import { MemoryCable } from '../../src/devices/links/memory-cable.js';
import { Session } from '../../src/session/session.js';
import { assertNear } from '../support/assertions.js';
import { ManualClock } from '../support/manual-clock.js';
import { recordingLog } from '../support/rig.js';
import { worldOf } from '../support/worlds.js';

// A made-up robot. It takes its speeds as JSON, and answers with its wheels' travel.

const AXLE = 8;
const USB = { vendor: 'abcd', product: '0001' };
const PROFILE = {
  name: 'rover',
  robot: 'rover',
  protocol: 'json',
  wheelScale: 1,
  trim: 0,
  axle: AXLE,
  topSpeed: 20,
  motorLag: 0.05,
  pollRate: 100,
};

class EmulatedRover {
  chassis = new Chassis(AXLE, PROFILE.motorLag);
  connect = (send) => (this.send = send);
  disconnect = () => (this.chassis.targets = AT_REST);
  step = () => this.chassis.advance(EMULATOR_STEP);
  receive(bytes) {
    this.chassis.targets = JSON.parse(bytes);
    this.send(Buffer.from(JSON.stringify(this.chassis.travel)));
  }
}

class RoverDriver extends EventEmitter {
  profile = PROFILE;
  description = 'Rover';
  hasOdometry = true;
  stopsAloneAfter = 0;
  speeds = AT_REST;
  constructor(link) {
    super();
    this.link = link.on('data', (bytes) => {
      const total = JSON.parse(bytes);
      const travel = subtractWheels(total, this.total ?? total);
      this.total = total;
      this.emit('sample', { roundTrip: 0, travel, proximity: [], ground: [] });
    });
  }
  drive = (speeds) => ((this.speeds = speeds), this.tick());
  tick = () => this.link.write(Buffer.from(JSON.stringify(this.speeds)));
  setLeds = () => undefined;
  travelSince = () => undefined;
  close = () => this.link.close();
}

const ROVER = {
  title: 'Rover',
  noun: 'a rover',
  model: {
    type: 'rover',
    shape: disc(5),
    height: 5,
    mass: 300,
    axle: AXLE,
    topSpeed: 20,
    motorNoise: 0,
    color: [0, 0, 255, 255],
    ledCount: 0,
  },
  hardware: {
    protocols: { json: {} },
    stopsByItself: true,
    loadEmulator: async () => () => new EmulatedRover(),
    loadDriver: async () => ({
      attach: async (link) => ({ driver: new RoverDriver(link) }),
      recognisePort: ({ usb }) => (usb?.vendor === USB.vendor ? { description: 'Rover on USB' } : undefined),
    }),
  },
};

describe('a new kind of robot, with one entry in the registry', () => {
  before(() => KINDS.push(ROVER));
  after(() => KINDS.pop());

  async function start(clock, text, links) {
    const world = worldOf([{ type: 'rover', name: 'R', x: 30, y: 50, angle: 180 }]);
    const session = new Session(world, {
      clock,
      log: recordingLog(),
      devices: [parseDeviceSpec(text)],
      links,
    });
    await clock.settle(session.start());
    return session;
  }

  it('is emulated and driven as a physical robot, which the arena’s wall stops', async () => {
    const clock = new ManualClock();
    const { bridge, devices } = await start(clock, 'R=emulated');
    bridge.take('R', { label: 'test', kind: 'console' }).setSpeed({ left: 10, right: 10 });
    await clock.advance(5);
    const { chassis } = devices.emulatorOf('R');
    assert.deepEqual([bridge.state().robots[0].device.state, chassis.speeds], ['online', AT_REST]);
    assert.ok(chassis.pose.x > 5 && chassis.pose.x < 7, `it stands at ${chassis.pose.x}`);
    assertNear(bridge.robot('R').body.x, chassis.pose.x, 0.01);
  });

  it('is recognised on its port, and listed', async () => {
    const clock = new ManualClock();
    const cable = new MemoryCable(new EmulatedRover(), clock);
    const { bridge } = await start(clock, '/dev/rover', {
      openSerial: async () => cable.open(),
      usbIdOf: async () => USB,
    });
    assert.equal(bridge.robot('R').physical.device.driver.description, 'Rover');

    const serialPorts = async () => [{ path: '/dev/rover', stablePath: '/dev/rover', usb: USB }];
    const { devices } = await listDevices({ clock, serialPorts, advertisers: async () => [] });
    assert.deepEqual([devices[0].type, devices[0].description], ['rover', 'Rover on USB']);
  });
});
