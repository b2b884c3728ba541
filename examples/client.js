// A client for the RobWorld line protocol: one JSON request a line, and one reply to each.
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createConnection } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const PAUSE_MS = 20;

/** Takes control of a Thymio, and returns a function that sends a request and awaits its reply. */
export async function connect(name, address) {
  const { hostname, port } = new URL(`tcp://${address}`);
  const socket = createConnection({ host: hostname, port: Number(port || 44444), noDelay: true });
  await once(socket, 'connect');
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();

  async function request(message) {
    socket.write(`${JSON.stringify(message)}\n`);
    const { value, done } = await lines.next();
    if (done) throw new Error('the server closed the connection');
    const reply = JSON.parse(value);
    if (reply.error) throw new Error(reply.error);
    return reply;
  }

  const { type } = await request({ connect: name });
  if (type !== 'thymio2') throw new Error(`its type is ${type}, and the examples are written for a Thymio`);
  return request;
}

/**
 * Drives the robot named on the command line until Ctrl-C, which closes the connection and so stops it.
 * A controller is a function from a getSensors reply to wheel speeds, [left, right] in cm/s.
 * As in a trial, it also gets its robot's name and the seconds since it began.
 */
export async function run(controller, name = process.argv[2] ?? 'Thymio-01') {
  const address = process.argv[3] ?? '127.0.0.1:44444';
  try {
    const request = await connect(name, address);
    while (true) {
      const sensors = await request({ cmd: 'getSensors' });
      const [leftSpeed, rightSpeed] = controller(sensors, { time: process.uptime(), robot: name });
      await request({ cmd: 'setSpeed', leftSpeed, rightSpeed });
      await sleep(PAUSE_MS);
    }
  } catch (error) {
    const hint = error.code === 'ECONNREFUSED' ? 'nothing is listening. Is robobridge running?' : undefined;
    console.error(`${name} at ${address}: ${hint ?? error.message}`);
    process.exit(1);
  }
}

/** Whether this module was started as a program, rather than imported. */
export function isMain({ url }) {
  return process.argv[1] !== undefined && realpathSync(process.argv[1]) === fileURLToPath(url);
}
