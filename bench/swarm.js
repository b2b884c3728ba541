// A swarm of obstacle avoiders on the daemon's arena: the work of Enki's swarm benchmark, and its output.
import { Arena } from '../dist/arena/arena.js';
import { Sensors } from '../dist/arena/sensors/sensors.js';
import { THYMIO } from '../dist/models/built-in.js';

const PITCH = 40;
const CONTROL_PERIOD = 0.03;
const STEPS_PER_CONTROL = 3;
const CRUISE_SPEED = 12;
const LEFT_WEIGHTS = [2, 3, 3, -5, -3, 1, 1];
const RIGHT_WEIGHTS = [-3, -5, -6, 3, 2, 1, 1];

const [count, seconds, seed = 1] = process.argv.slice(2, 5).map(Number);
const contacts = process.argv[5] ?? 'slide';
if (!(Number.isInteger(count) && count >= 1 && seconds >= CONTROL_PERIOD && Number.isInteger(seed))) {
  console.error('usage: npm run --silent bench:swarm -- ROBOTS SECONDS [SEED [grip]]');
  process.exit(2);
}

const columns = Math.ceil(Math.sqrt(count));
const robots = Array.from({ length: count }, (_, i) => ({
  model: THYMIO,
  name: `Thymio-${i}`,
  pose: {
    x: PITCH * (0.5 + (i % columns)),
    y: PITCH * (0.5 + Math.floor(i / columns)),
    angle: 0.5 + 2.4 * i,
  },
}));
const side = PITCH * columns;
const world = { width: side, height: side, color: [128, 128, 128, 255], bodies: [], robots, contacts };
const arena = new Arena(world, { seed, noise: true });
const sensors = new Sensors(arena);

const proximity = [];
const ground = [];
const tracks = arena.robots.map((robot) => ({ robot, x: robot.x, y: robot.y }));
const totals = { distance: 0, proximity: 0 };

function control(track) {
  const { robot } = track;
  sensors.proximity(robot, proximity);
  sensors.ground(robot, ground);
  let left = CRUISE_SPEED;
  let right = CRUISE_SPEED;
  for (let k = 0; k < LEFT_WEIGHTS.length; k++) {
    const value = proximity[k];
    left += (LEFT_WEIGHTS[k] * value) / 1000;
    right += (RIGHT_WEIGHTS[k] * value) / 1000;
    totals.proximity += value;
  }
  robot.leftSpeed = left;
  robot.rightSpeed = right;
  totals.distance += Math.sqrt((robot.x - track.x) ** 2 + (robot.y - track.y) ** 2);
  track.x = robot.x;
  track.y = robot.y;
}

const controlSteps = Math.round(seconds / CONTROL_PERIOD);
// Process time, so the compiler's and the collector's threads are charged too.
const before = process.cpuUsage();
for (let step = 0; step < controlSteps; step++) {
  for (let substep = 0; substep < STEPS_PER_CONTROL; substep++) arena.step();
  tracks.forEach(control);
}
const { user, system } = process.cpuUsage(before);

const cpuSeconds = (user + system) / 1e6;
const robotSteps = count * controlSteps;
console.log(
  JSON.stringify({
    robots: count,
    simulated_seconds: Number((controlSteps * CONTROL_PERIOD).toFixed(2)),
    cpu_seconds: cpuSeconds,
    robot_steps_per_second: Math.round(robotSteps / cpuSeconds),
    mean_distance_cm: Number((totals.distance / count).toFixed(2)),
    mean_proximity: Number((totals.proximity / (robotSteps * LEFT_WEIGHTS.length)).toFixed(1)),
  }),
);
