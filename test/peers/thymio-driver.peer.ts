import assert from 'node:assert/strict';
import { distanceFromProximity } from '../../src/arena/sensors/proximity.js';
import { AT_REST } from '../../src/geometry/wheels.js';
import { openSerial } from '../../src/devices/links/serial.js';
import { AsebaBus } from '../../src/devices/thymio/driver/bus.js';
import { THYMIO } from '../../src/models/built-in.js';
import { sleep, systemClock } from '../../src/support/clock.js';
import { assertNear } from '../support/assertions.js';
import { startPlayground } from '../support/playground.js';
import { afterTest, eventually } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import { connectToPlayground } from './thymio-host.js';

describeWithPeers('the Thymio driver against the playground', () => {
  it('sets the targets, and reads the wheels and a wall', async () => {
    const { path } = await startPlayground({ args: ['--wall', '5', '--node-id', '30000'] });
    const { driver, seen, targets } = await connectToPlayground(path);
    assert.equal(driver.description, 'Thymio II, firmware 11, node 30000');
    await eventually(() => seen.samples.at(-1)?.proximity[2] > 2000);
    driver.setLeds([1, 0.5, 0.5, 1]);
    driver.drive({ left: -10, right: 10 });
    await eventually(() => seen.travel.right > 10);
    assert.deepEqual(await targets(), [-303, 303]);
    assertNear(seen.travel.left, -seen.travel.right, 0.2);
    assert.deepEqual([seen.halted, seen.lost, seen.skipped], [[], [], 0]);
  });

  it('measures the way to a wall within 0.5%', async () => {
    const { path } = await startPlayground({ args: ['--wall', '80'] });
    const { driver, seen } = await connectToPlayground(path);
    const ahead = () => seen.samples.at(-1)?.proximity[2];
    driver.on('sample', () => driver.drive(ahead() > 1500 ? AT_REST : { left: 12, right: 12 }));
    await eventually(() => ahead() > 1500);
    const samples = seen.samples.length;
    await eventually(() => seen.samples.length > samples + 20);
    // The middle sensor is half a millimetre behind the nose.
    const rolled = 80.05 - distanceFromProximity(THYMIO.proximity, ahead());
    assertNear(seen.travel.left / rolled, 1, 0.005);
  });

  it('relays calls and a tap through the guard on the real VM', async () => {
    const { driver, seen } = await connectToPlayground(
      (await startPlayground({ args: ['--wall', '2'] })).path,
    );
    const call = (name, ...words) =>
      new Promise((answer) => driver.onBoard.media.call({ name, words }, answer));
    const words = Array.from({ length: 50 }, (_, index) => index - 9);
    await call('sound.wave', ...new Array(142).fill(1));
    await call('sound.freq', 440, 1);
    assert.deepEqual(
      [await call('sd.open', 3), await call('sd.write', ...words), await call('sd.seek', 0)],
      [[0], [50], [0]],
    );
    assert.deepEqual(await call('sd.read', 50), [50, ...words]);
    let taps = 0;
    driver.onBoard.on('tap', () => taps++);
    driver.on('sample', () => driver.drive({ left: 10, right: 10 }));
    await eventually(() => taps > 0);
    assert.deepEqual(seen.lost, []);
  });

  it('stops without heartbeats, and stays stopped when they come back', async () => {
    const host = await connectToPlayground((await startPlayground()).path);
    host.driver.drive({ left: 5, right: 5 });
    await eventually(() => host.seen.travel.left > 1);
    host.frozen = true;
    await eventually(async () => (await host.targets())[0] === 0);
    host.frozen = false;
    await eventually(() => host.seen.halted.length > 0);
    const samples = host.seen.samples.length;
    while (host.seen.samples.length < samples + 20) assert.deepEqual(await host.targets(), [0, 0]);
    host.driver.drive({ left: 10, right: -10 });
    await eventually(async () => (await host.targets())[0] === 303);
  });

  it('leaves the wheels to the next tool', async () => {
    const { path } = await startPlayground();
    const { driver, seen } = await connectToPlayground(path);
    driver.drive({ left: 5, right: 5 });
    await eventually(() => seen.travel.left > 1);
    await driver.close();
    const channel = new AsebaBus(await openSerial(path, systemClock), systemClock).open(1);
    afterTest(() => channel.close());
    assert.deepEqual(await channel.fetch('', 57, 2), [0, 0]);
    channel.send(channel.command('run'), channel.write(57, [100, 100]));
    await eventually(async () => (await channel.fetch('', 59, 1))[0] > 90, undefined, 10);
    await sleep(systemClock, 0.7);
    assert.deepEqual(await channel.fetch('', 57, 2), [100, 100]);
  });

  it('finds the odometer of an earlier connection, and notices the peer’s end', async () => {
    const playground = await startPlayground();
    const first = await connectToPlayground(playground.path);
    first.driver.drive({ left: 5, right: 5 });
    await eventually(() => first.seen.travel.left > 1);
    await first.driver.close();
    const second = await connectToPlayground(playground.path, first.driver);
    assertNear(second.driver.travelSince(first.driver).left, 1, 1);
    await playground.stop();
    await eventually(() => second.seen.lost.length === 1);
  });
});
