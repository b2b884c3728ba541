// The work of bench/swarm.js through the library, beside that benchmark itself; and what a reset costs.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { openSession } from '../dist/index.js';
import { verdict } from './daemon.js';

const PITCH = 40;
const CONTROL_PERIOD = 0.03;
const CRUISE_SPEED = 12;
const LEFT_WEIGHTS = [2, 3, 3, -5, -3, 1, 1];
const RIGHT_WEIGHTS = [-3, -5, -6, 3, 2, 1, 1];
const SIZES = [
  [36, 300],
  [1000, 30],
];
const ROUNDS = 5;
const RESETS = 5000;

function openSwarm(count) {
  const columns = Math.ceil(Math.sqrt(count));
  const robots = Array.from({ length: count }, (_, i) => ({
    type: 'thymio2',
    name: `Thymio-${i}`,
    x: PITCH * (0.5 + (i % columns)),
    y: PITCH * (0.5 + Math.floor(i / columns)),
    angle: (((0.5 + 2.4 * i) * 180) / Math.PI) % 360,
  }));
  const arena = { type: 'world', width: PITCH * columns, height: PITCH * columns, color: 'gray' };
  return openSession({ world: [arena, ...robots] });
}

function control(robot) {
  const { proximitySensorValues } = robot.sensors();
  let left = CRUISE_SPEED;
  let right = CRUISE_SPEED;
  for (let k = 0; k < LEFT_WEIGHTS.length; k++) {
    left += (LEFT_WEIGHTS[k] * proximitySensorValues[k]) / 1000;
    right += (RIGHT_WEIGHTS[k] * proximitySensorValues[k]) / 1000;
  }
  robot.setSpeed(left, right);
}

async function runSwarm(count, seconds) {
  const session = await openSwarm(count);
  const steps = Math.round(seconds / CONTROL_PERIOD);
  const before = process.cpuUsage();
  for (let step = 0; step < steps; step++) {
    await session.step(CONTROL_PERIOD);
    session.robots.forEach(control);
  }
  const { user, system } = process.cpuUsage(before);
  console.log(JSON.stringify({ robot_steps_per_second: (count * steps) / ((user + system) / 1e6) }));
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each run has a process of its own, so that both pay for their warm-up. */
function speedOf(script, ...args) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  return JSON.parse(execFileSync(process.execPath, [path, ...args.map(String)])).robot_steps_per_second;
}

async function compare() {
  for (const size of SIZES) {
    const rounds = Array.from(
      { length: ROUNDS },
      () => speedOf('library.js', ...size) / speedOf('swarm.js', ...size),
    );
    const share = median(rounds);
    console.log(
      `${size[0]} robots for ${size[1]} s: ${(100 * share).toFixed(0)}% of bench:swarm (80%: ${verdict(share >= 0.8)})`,
    );
  }
  const session = await openSwarm(20);
  const times = [];
  for (let seed = 0; seed < RESETS; seed++) {
    const began = performance.now();
    await session.reset({ seed });
    times.push(performance.now() - began);
    await session.step(0.1);
  }
  console.log(
    `A reset of 20 robots: median ${median(times).toFixed(3)} ms (under 1 ms: ${verdict(median(times) < 1)})`,
  );
}

await (process.argv.length > 2 ? runSwarm(...process.argv.slice(2).map(Number)) : compare());
