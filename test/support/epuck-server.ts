import { once } from 'node:events';
import { createServer } from 'node:net';
import { EMULATOR_STEP } from '../../src/devices/emulation/emulator.js';
import { EmulatedEpuck } from '../../src/devices/epuck/emulator/epuck.js';
import { systemClock } from '../../src/support/clock.js';
import { pace } from '../../src/support/pacer.js';
import { afterTest } from './processes.js';

/** An emulated e-puck in real time on a loopback port, which the test can look into and cut off. */
export async function serveEpuck(options = {}) {
  const robot = new EmulatedEpuck(options);
  let host;
  let reachable = true;
  const server = createServer({ noDelay: true }, (socket) => {
    if (!reachable) return void socket.destroy();
    host = socket;
    robot.connect((bytes) => socket.write(bytes));
    socket.on('data', (bytes) => robot.receive(bytes)).on('error', () => undefined);
    socket.on('close', () => host === socket && robot.disconnect());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(pace(systemClock, { period: EMULATOR_STEP, step: () => robot.step() }));
  afterTest(() => (server.close(), host?.destroy()));
  const { port } = server.address();
  return {
    robot,
    port,
    address: `tcp://127.0.0.1:${port}`,
    cutOff: () => ((reachable = false), host.destroy()),
    restore: () => (reachable = true),
  };
}
