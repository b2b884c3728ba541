import { Decoder } from '../../src/aseba/codec.js';
import { AsebaBus } from '../../src/devices/thymio/driver/bus.js';
import { connectThymio } from '../../src/devices/thymio/driver/connect.js';
import { openSerial } from '../../src/devices/links/serial.js';
import { systemClock as clock } from '../../src/support/clock.js';
import { CABLE, watch } from '../devices/thymio/rig.js';
import { afterTest, eventually } from '../support/processes.js';

/** The address of the playground's own motor targets. */
const TARGETS = 57;

/** A driver in real time. While `frozen` is set on the result, its control loop stands still. */
export async function connectToPlayground(path, previous = undefined) {
  const link = await openSerial(path, clock);
  const decoder = new Decoder();
  let reply;
  link.on('data', (bytes) => {
    reply =
      decoder.push(bytes).findLast(({ start, values }) => start === TARGETS && values.length === 2) ?? reply;
  });
  const bus = new AsebaBus(link, clock);
  const [nodeId] = await bus.discover(30);
  const driver = await connectThymio(bus, { profile: CABLE, clock, nodeId, previous });
  async function targets() {
    reply = undefined;
    bus.send({ type: 'getVariables', target: nodeId, start: TARGETS, count: 2 });
    return (await eventually(() => reply)).values;
  }
  const host = { driver, seen: watch(driver), frozen: false, targets };
  const loop = setInterval(() => host.frozen || driver.tick(), 10);
  afterTest(() => {
    clearInterval(loop);
    return driver.close();
  });
  return host;
}
