import { connectEpuck } from '../../src/devices/epuck/driver/connect.js';
import { loadProfile } from '../../src/devices/profile.js';
import { EmulatedEpuck } from '../../src/devices/epuck/emulator/epuck.js';
import { addWheels, AT_REST } from '../../src/geometry/wheels.js';
import { MemoryCable } from '../../src/devices/links/memory-cable.js';
import { assertNear } from './assertions.js';
import { ManualClock } from './manual-clock.js';

/** An emulated e-puck on a cable, with a ticking driver and a record of all that the driver reports. */
export async function epuckRig({ profile: name = 'epuck', delay = 0.005, prepare, ...options } = {}) {
  const clock = new ManualClock();
  const profile = loadProfile(name);
  const robot = new EmulatedEpuck({ protocol: profile.protocol, motorLag: 0.001, ...options });
  const cable = new MemoryCable(robot, clock, delay);
  const rig = {
    clock,
    robot,
    cable,
    driver: undefined,
    samples: [],
    /** The names of all other events but "skipped". */
    events: [],
    reasons: [],
    skipped: 0,
    travel: AT_REST,
    /** Connects, and gives what the new driver knows of the travel since the last one. */
    async connect() {
      const previous = rig.driver;
      await clock.settle(previous?.close() ?? Promise.resolve());
      const driver = (rig.driver = await clock.settle(connectEpuck(cable.open(), { profile, clock })));
      driver.on('sample', (sample) => {
        rig.samples.push(sample);
        rig.travel = addWheels(rig.travel, sample.travel);
      });
      driver.on('skipped', (bytes) => (rig.skipped += bytes));
      for (const event of ['halted', 'travelLost', 'lost']) {
        driver.on(event, (reason) => (rig.events.push(event), rig.reasons.push(reason)));
      }
      const missed = previous && driver.travelSince(previous);
      rig.travel = addWheels(rig.travel, missed ?? AT_REST);
      return missed;
    },
    async drive(left, right, seconds) {
      rig.driver.drive({ left, right });
      await clock.advance(seconds);
    },
    /** Changes the next piece that goes this way. */
    tamperOnce(direction, change) {
      cable.tamper = (bytes, way) => {
        if (way !== direction) return bytes;
        cable.tamper = (others) => others;
        return change(Buffer.from(bytes));
      };
    },
    /** Stops, and compares the reported travel with the true one. A step is 0.013 cm. */
    async assertTravelIsTrue(tolerance = 0.02) {
      await rig.drive(0, 0, 1);
      const { left, right } = robot.chassis.travel;
      assertNear([rig.travel.left, rig.travel.right], [left, right], tolerance, 'travel');
    },
  };
  clock.run(robot);
  clock.every(0.01, () => rig.driver?.tick());
  prepare?.(robot, cable);
  await rig.connect();
  return rig;
}
