import assert from 'node:assert/strict';
import { once } from 'node:events';
import { parseDeviceSpec } from '../../../src/devices/address.js';
import { Connector } from '../../../src/devices/connector.js';
import { AT_REST } from '../../../src/geometry/wheels.js';
import { BleAdapter } from '../../../src/devices/links/ble.js';
import { ManualClock } from '../../support/manual-clock.js';
import { MockAir } from '../../support/mock-noble.js';

const FORWARD = { left: 5, right: 5 };

describe('e-pucks over Bluetooth LE', () => {
  let clock, air, connector;
  const attempt = async (text, expected) => {
    const driver = await connector.connect(parseDeviceSpec(`ble:${text}`), expected);
    clock.every(0.01, () => driver.tick());
    return driver;
  };
  const connect = (text, expected) => clock.settle(attempt(text, expected));

  beforeEach(() => {
    clock = new ManualClock();
    air = new MockAir(clock);
    connector = new Connector({ clock, ble: new BleAdapter(clock, air.start) });
  });

  for (const [profile, setting] of [
    ['nordic-uart', ''],
    ['hm10', ''],
    ['epuck2-ble', ''],
    ['esp-spp', '?profile=esp-spp'],
  ]) {
    it(`drives and stops with the profile ${profile}, ${setting ? 'when told to' : 'found by itself'}`, async () => {
      const entry = air.add(profile);
      const driver = await connect(entry.address.toUpperCase() + setting);
      assert.equal(driver.profile.name, profile);
      driver.drive(FORWARD);
      await clock.until(() => entry.robot.board.speeds.left === 388);
      await clock.settle(driver.close());
      assert.deepEqual([entry.robot.board.speeds, entry.peripheral], [AT_REST, undefined]);
      assert.ok(entry.written.every((piece) => piece.length <= 20));
      await clock.settle(connector.close());
      assert.ok(air.nobles[0].stopped);
    });
  }

  it('asks for a profile when abf0 is silent, and writes nothing', async () => {
    const entry = air.add('esp-spp');
    await assert.rejects(connect(entry.address), /Add \?profile=esp-spp/);
    assert.deepEqual([entry.written, entry.peripheral], [[], undefined]);
  });

  it("writes no asercom to the makers' firmware, even when told to", async () => {
    const entry = air.add('epuck2-ble');
    await assert.rejects(connect(`${entry.address}?profile=esp-spp`), /Use \?profile=epuck2-ble/);
    assert.deepEqual([entry.written, entry.peripheral], [[], undefined]);
  });

  it('finds a robot by name, refuses a name that two share, and keeps a name with its robot', async () => {
    const first = air.add('hm10', { name: 'left' });
    air.add('hm10', { name: 'twin' });
    air.add('hm10', { name: 'twin' });
    await assert.rejects(connect('twin'), /several robots.*ble:02:00:00:00:00:a1 or ble:02:00:00:00:00:a2/);
    await connect('left');
    air.leaveRange(first);
    air.add('hm10', { name: 'left' });
    await assert.rejects(connect('left'), /not advertising/);
  });

  it('lets neither an absent robot nor one that vanishes block the others', async () => {
    const [vanishing, present] = [air.add('hm10'), air.add('nordic-uart')];
    vanishing.hangsAt = 'connect';
    const absent = assert.rejects(attempt('nobody'), /not advertising.*factory firmware has no BLE/);
    await clock.settle(
      attempt(present.address).then((driver) => driver.close()),
      1.5,
    );
    const failing = assert.rejects(attempt(vanishing.address), /connecting failed \(no answer\)/);
    await clock.settle(Promise.all([absent, failing, attempt(present.address)]));
    assert.equal(air.nobles.length, 1);
    assert.equal(air.nobles[0].scanning, false);
  });

  for (const call of ['services', 'characteristics', 'subscribe', 'write']) {
    it(`gives up and disconnects when noble hangs at ${call}`, async () => {
      const entry = air.add('nordic-uart');
      entry.hangsAt = call;
      await assert.rejects(connect(entry.address), /answer/);
      assert.equal(entry.peripheral, undefined);
    });
  }

  it('names a missing service or characteristic', async () => {
    const headphones = air.add('hm10', { gatt: { service: '180f', write: '2a19', notify: '2a19' } });
    await assert.rejects(
      connect(`${headphones.address}?profile=hm10`),
      /lacks the service ffe0; it has 1800, 180f/,
    );
    const clone = air.add('hm10', { gatt: { service: 'ffe0', write: 'ffe2', notify: 'ffe2' } });
    await assert.rejects(connect(clone.address), /lacks the characteristic ffe1/);
  });

  for (const [state, cure] of [
    ['unauthorized', /no permission.*setcap/],
    ['unsupported', /no Bluetooth LE adapter/],
    ['poweredOff', /adapter is off.*power on/],
  ]) {
    it(`names the cure for an adapter that is ${state}, and uses it once it is well`, async () => {
      const { address } = air.add('hm10');
      air.state = state;
      await assert.rejects(connect(address), cure);
      assert.ok(air.nobles[0].stopped);
      air.state = 'poweredOn';
      await connect(address);
    });
  }

  it('stops a robot that comes back into range', async () => {
    const entry = air.add('epuck2-ble');
    const driver = await connect(entry.address);
    driver.drive(FORWARD);
    await clock.advance(0.1);
    const lost = once(driver, 'lost');
    air.leaveRange(entry);
    assert.match((await lost)[0], /out of range/);
    await clock.settle(driver.close());
    assert.equal(entry.robot.board.speeds.left, 388);
    entry.inRange = true;
    await connect(entry.address);
    assert.deepEqual(entry.robot.board.speeds, AT_REST);
  });

  for (const [reset, cause] of [
    ['that noble reports', (noble) => noble.setState('poweredOff')],
    [
      'that noble misses',
      (noble, entry) => ((noble.deaf = true), entry.robot.disconnect(), (entry.peripheral = undefined)),
    ],
  ]) {
    it(`survives an adapter reset ${reset}`, async () => {
      const entry = air.add('nordic-uart');
      const driver = await connect(entry.address);
      const lost = once(driver, 'lost');
      cause(air.nobles[0], entry);
      await clock.settle(lost.then(() => driver.close()));
      await connect(entry.address);
      assert.deepEqual(
        air.nobles.map(({ stopped }) => stopped),
        [true, false],
      );
    });
  }

  it('stops a known robot that comes back without listening to it first', async () => {
    const entry = air.add('epuck2-ble');
    await clock.settle((await connect(entry.address)).close());
    entry.robot.board.speeds = { left: 388, right: 388 };
    entry.robot.connect = () => undefined;
    await assert.rejects(connect(entry.address), /sends no readings/);
    assert.deepEqual(entry.robot.board.speeds, AT_REST);
  });

  async function openLink(entry) {
    const adapter = new BleAdapter(clock, air.start);
    const { link } = await clock.settle(adapter.open(entry.address, [entry.gatt]));
    return { adapter, link };
  }

  it('lets slow writes finish before it disconnects', async () => {
    const entry = air.add('hm10');
    const { link } = await openLink(entry);
    entry.writeTime = 0.1;
    link.write(Buffer.alloc(60));
    await clock.settle(link.close());
    assert.equal(entry.written.length, 3);
  });

  it('loses a link whose write hangs, or whose adapter is closed', async () => {
    const entry = air.add('hm10');
    const { link } = await openLink(entry);
    entry.hangsAt = 'write';
    link.write(Buffer.alloc(4));
    assert.match(String(await clock.settle(once(link, 'lost'))), /a write failed/);

    const other = await openLink(air.add('hm10'));
    const [reason] = await clock.settle(Promise.all([once(other.link, 'lost'), other.adapter.close()]));
    assert.match(String(reason), /adapter/);
  });

  it('starts no noble once it is shutting down', async () => {
    await connector.close();
    await assert.rejects(connect(air.add('hm10').address), /shutting down/);
    assert.deepEqual(air.nobles, []);
  });

  it('keeps the adapter under a moving robot, though a search for another gets no answer', async () => {
    const entry = air.add('nordic-uart');
    const driver = await connect(entry.address);
    driver.drive(FORWARD);
    air.nobles[0].startScanningAsync = () => new Promise(() => undefined);
    await assert.rejects(connect('absent'), /adapter does not answer/);
    driver.drive(AT_REST);
    await clock.advance(0.2);
    assert.deepEqual([air.nobles[0].stopped, entry.robot.board.speeds], [false, AT_REST]);
  });

  it('starts no noble for a device that cannot be right', async () => {
    await assert.rejects(connect('x', 'thymio2'), /no Thymio has Bluetooth/);
    await assert.rejects(connect('x?profile=epuck'), /names no BLE service/);
    assert.deepEqual(air.nobles, []);
  });
});
