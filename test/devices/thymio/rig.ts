import { Decoder } from '../../../src/aseba/codec.js';
import { loadProfile } from '../../../src/devices/profile.js';
import { AsebaBus } from '../../../src/devices/thymio/driver/bus.js';
import { connectThymio } from '../../../src/devices/thymio/driver/connect.js';
import { EmulatedDongle } from '../../../src/devices/thymio/emulator/dongle.js';
import { EmulatedThymio } from '../../../src/devices/thymio/emulator/thymio.js';
import { addWheels, AT_REST } from '../../../src/geometry/wheels.js';
import { MemoryCable } from '../../../src/devices/links/memory-cable.js';
import { assertNear } from '../../support/assertions.js';
import { ManualClock } from '../../support/manual-clock.js';

export const CABLE = loadProfile('thymio2');
export const RADIO = loadProfile('thymio2-wireless');

export const both = (speed) => ({ left: speed, right: speed });

export const targetsOf = (robot) => [
  ...robot.variable('motor.left.target'),
  ...robot.variable('motor.right.target'),
];

/** Notes all that a driver reports. */
export function watch(driver) {
  const seen = { samples: [], travel: AT_REST, halted: [], lost: [], travelLost: 0, skipped: 0 };
  driver.on('sample', (sample) => {
    seen.samples.push(sample);
    seen.travel = addWheels(seen.travel, sample.travel);
  });
  driver.on('halted', (reason) => seen.halted.push(reason));
  driver.on('lost', (reason) => seen.lost.push(reason));
  driver.on('travelLost', () => seen.travelLost++);
  driver.on('skipped', (bytes) => (seen.skipped += bytes));
  return seen;
}

export function assertTravel(travel, robot, tolerance) {
  const { left, right } = robot.chassis.travel;
  assertNear([travel.left, travel.right], [left, right], tolerance, 'travel');
}

/** An emulator at the end of a cable, in simulated time. `sent` lists what the host has written. */
export function wire(emulator, delay = 0.002) {
  const clock = new ManualClock();
  clock.run(emulator);
  const cable = new MemoryCable(emulator, clock, delay);
  const sent = [];
  cable.tamper = (bytes, direction) => {
    if (direction === 'toRobot') sent.push(...new Decoder().push(bytes));
    return bytes;
  };
  const openBus = () => new AsebaBus(cable.open(), clock);
  const drivers = new Map();
  /** While `frozen` is set on the result, its control loop stands still. */
  async function connect(bus = openBus(), profile = CABLE, nodeId = undefined) {
    const driver = await connectThymio(bus, { profile, clock, nodeId, previous: drivers.get(nodeId) });
    drivers.set(nodeId, driver);
    const host = { driver, seen: watch(driver), frozen: false };
    clock.every(0.01, () => host.frozen || driver.tick());
    return host;
  }
  return { clock, cable, sent, openBus, connect };
}

export async function cabledThymio({ delay = undefined, ...options } = {}) {
  const robot = new EmulatedThymio(options);
  const rig = wire(robot, delay);
  const host = await rig.clock.settle(rig.connect());
  await rig.clock.until(() => host.seen.samples.length > 0);
  return { ...rig, ...host, host, robot };
}

export async function wirelessThymios(firmwares, { loss = 0.05, seed = 1 } = {}) {
  const robots = firmwares.map(
    (firmware, index) => new EmulatedThymio({ firmware, nodeId: 40_001 + index, seed: seed + index }),
  );
  const dongle = new EmulatedDongle(robots, { loss, seed });
  const rig = wire(dongle, 0.01);
  const bus = rig.openBus();
  const hosts = await rig.clock.settle(
    Promise.all(robots.map(({ node }) => rig.connect(bus, RADIO, node.id))),
  );
  return { ...rig, bus, dongle, robots, hosts };
}
