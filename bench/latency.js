// From setSpeed on the socket to bytes on a pseudo-terminal, beside a bare relay; then a crowded arena.
//   node bench/latency.js [ROUNDS]
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { createConnection } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { ReadStream } from 'node:tty';
import { fileURLToPath } from 'node:url';
import { Decoder } from '../dist/aseba/codec.js';
import { variableSpans } from '../dist/aseba/description.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../dist/aseba/thymio/firmware.js';
import { runEmulators } from '../dist/devices/emulation/emulated-links.js';
import { EmulatedThymio } from '../dist/devices/thymio/emulator/thymio.js';
import { systemClock } from '../dist/support/clock.js';
import { connect } from '../examples/client.js';
import { startDaemon, startNode, verdict, watch } from './daemon.js';

const LEFT_TARGET = variableSpans(thymioMachine(NEWEST_FIRMWARE)).get('motor.left.target').address;
/** Milliseconds after which a command is sent again, since one that waited through a stall is dropped. */
const PATIENCE = 1000;

// Node cannot make a pseudo-terminal, and a program in between would flatter the ratio. Python hands us two.
const OPEN_TERMINALS = `
import os, sys, tty
arguments = []
for master, slave in os.openpty(), os.openpty():
    tty.setraw(slave)
    os.set_inheritable(master, True)
    os.set_inheritable(slave, True)
    arguments += [str(master), os.ttyname(slave)]
os.execv(sys.argv[1], sys.argv[1:] + arguments)`;
if (process.argv.length <= 3) {
  process.exit(spawnSync('python3', ['-c', OPEN_TERMINALS, ...process.argv], { stdio: 'inherit' }).status);
}
const [robotEnd, robotPath, relayEnd, relayPath] = process.argv.slice(-4);
const [ROUNDS = 5000] = process.argv.slice(2, -4).map(Number);
const WARM_UP = Math.ceil(ROUNDS / 5);

const setSpeed = (leftSpeed, rightSpeed) => ({ cmd: 'setSpeed', leftSpeed, rightSpeed });

/** Sets robots from this one on going round in circles that are wide enough to meet. */
async function setMoving(daemon, first, count) {
  for (let name = first; name < first + count; name++) {
    const request = await connect(String(name), daemon.address);
    await request(setSpeed(8 + (name % 5), 16));
  }
}

async function openSocket(port) {
  const socket = createConnection({ host: '127.0.0.1', port, noDelay: true });
  await once(socket, 'connect');
  return socket.on('error', () => undefined).resume();
}

async function measureLatency() {
  let speed = 0;
  let arrived = () => undefined;
  const robot = new EmulatedThymio();
  runEmulators(systemClock, [robot]);
  robot.connect((bytes) => writeSync(Number(robotEnd), bytes));
  // The robot gets round to a message only later, so the bytes themselves are read.
  const decoder = new Decoder();
  const isCommand = ({ type, start, values }) =>
    type === 'setVariables' && start === LEFT_TARGET && values[0] * speed > 0;
  new ReadStream(Number(robotEnd)).on('data', (bytes) => {
    const now = performance.now();
    if (decoder.push(bytes).some(isCommand)) arrived(now);
    robot.receive(bytes);
  });
  new ReadStream(Number(relayEnd)).on('data', () => arrived(performance.now()));

  const daemon = await startDaemon(101, ['--device', `0=${robotPath}`]);
  await setMoving(daemon, 1, 100);
  const relay = await startNode([fileURLToPath(new URL('relay.js', import.meta.url)), relayPath], /port/);
  const routes = [
    { name: 'robobridge', socket: await openSocket(Number(daemon.address.split(':')[1])), times: [] },
    { name: 'bare relay', socket: await openSocket(Number(/\d+/.exec(relay.log))), times: [] },
  ];
  routes[0].socket.write('{"connect":"0"}\n');

  for (let round = -WARM_UP; round < ROUNDS; round++) {
    speed = round % 2 === 0 ? 5 : -5;
    const line = `${JSON.stringify(setSpeed(speed, -speed))}\n`;
    for (const { socket, times } of routes) {
      // Uneven pauses let commands meet every phase of the arena's step.
      await sleep(1 + Math.random() * 3);
      const arrival = new Promise((resolve) => (arrived = resolve));
      const repeats = setInterval(() => socket.write(line), PATIENCE);
      const sent = performance.now();
      socket.write(line);
      const time = (await arrival) - sent;
      clearInterval(repeats);
      if (round >= 0) times.push(time);
    }
  }
  await daemon.stop();

  const [ours, peers] = routes.map(({ name, times }) => {
    times.sort((a, b) => a - b);
    const [median, p99] = [0.5, 0.99].map((share) => times[Math.floor(share * times.length)]);
    console.log(`${name}: median ${median.toFixed(3)} ms, 99th percentile ${p99.toFixed(3)} ms`);
    return { median, p99 };
  });
  const [median, p99] = [ours.median / peers.median, ours.p99 / peers.p99];
  console.log(
    `With 100 robots moving, the median is ${median.toFixed(2)}x the relay's (within 1.3x: ${verdict(median <= 1.3)})`,
  );
  console.log(`and the 99th percentile ${p99.toFixed(2)}x (within 5x: ${verdict(p99 <= 5)})`);
}

async function measureCrowd() {
  const devices = Array.from({ length: 20 }, (_, name) => ['--device', `${name}=emulated`]).flat();
  const daemon = await startDaemon(1020, [...devices, '--command-timeout', '0']);
  await setMoving(daemon, 0, 1020);
  const { core, megabytes, pace } = await watch(daemon, 20);
  const reconnects = (await daemon.state()).robots.reduce(
    (sum, { device }) => sum + (device?.reconnects ?? 0),
    0,
  );
  await daemon.stop();
  console.log(
    `20 emulated devices and 1,000 virtual robots, all moving: ${pace.toFixed(3)}x real time (${verdict(pace > 0.995)}), ` +
      `${(100 * core).toFixed(0)}% of a core, ${megabytes.toFixed(0)} MB, ${reconnects} reconnects`,
  );
}

await measureLatency();
await measureCrowd();
process.exit();
