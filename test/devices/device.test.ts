import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { Device } from '../../src/devices/device.js';
import { sleep } from '../../src/support/clock.js';
import { ManualClock } from '../support/manual-clock.js';
import { recordingLog } from '../support/rig.js';

/** A device whose drivers take a tenth of a second to connect, and as long to stop their robot and close. */
function deviceRig() {
  const clock = new ManualClock();
  const rig = {
    clock,
    drivers: [],
    expected: [],
    events: [],
    open: () => rig.drivers.filter(({ closed }) => !closed).length,
  };
  async function connect(_, type) {
    assert.equal(rig.open(), 0);
    rig.expected.push(type);
    await sleep(clock, 0.1);
    const driver = Object.assign(new EventEmitter(), {
      profile: { robot: 'epuck' },
      tick: () => undefined,
      travelSince: () => undefined,
      close: () => sleep(clock, 0.2).then(() => (driver.closed = true)),
    });
    rig.drivers.push(driver);
    return driver;
  }
  rig.log = recordingLog();
  rig.device = new Device(parseDeviceSpec('emulated'), { connect, clock, log: rig.log });
  for (const event of ['online', 'offline', 'halted', 'travelLost', 'sample'])
    rig.device.on(event, () => rig.events.push(event));
  return rig;
}

describe('a device', () => {
  for (const [fault, cause] of Object.entries({
    'is lost': (driver) => driver.emit('lost', 'unplugged'),
    throws: (driver) => (driver.tick = () => assert.fail('a fault')),
  })) {
    it(`closes a driver that ${fault}, hears no more of it, and then connects to the same type`, async () => {
      const { clock, device, drivers, events, expected, log } = deviceRig();
      await clock.settle(device.start());
      cause(drivers[0]);
      device.tick();
      assert.equal(device.driver, undefined);
      drivers[0].emit('sample');
      await clock.advance(1);
      assert.deepEqual(
        [events, expected],
        [
          ['online', 'offline', 'online'],
          [undefined, 'epuck'],
        ],
      );
      assert.equal(log.lines.filter((line) => line.startsWith('warn')).length, 1);
    });
  }

  it('passes on that its robot halted or lost count', async () => {
    const { clock, device, drivers, events } = deviceRig();
    await clock.settle(device.start());
    drivers[0].emit('halted');
    drivers[0].emit('travelLost');
    assert.deepEqual(events, ['online', 'halted', 'travelLost']);
  });

  for (const [moment, seconds, lostAt] of [
    ['connecting', 0.05],
    ['online', 0.5],
    ['closing a lost driver', 0.6, 0.5],
    ['waiting to try again', 0.75, 0.5],
  ]) {
    it(`has stopped its robot once it is closed while ${moment}, and tries no more`, async () => {
      const { clock, device, drivers, open } = deviceRig();
      void device.start();
      if (lostAt) clock.after(lostAt, () => drivers[0].emit('lost', 'unplugged'));
      await clock.advance(seconds);
      void device.close();
      await clock.settle(device.close());
      assert.deepEqual([open(), device.driver], [0, undefined]);
      await clock.advance(3);
      assert.equal(drivers.length, 1);
    });
  }
});
