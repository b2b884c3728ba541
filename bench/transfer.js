// One controller solves the maze in lockstep under each model, and on the emulated Thymio in real time.
// How far do the paths differ?
import { openSession } from '../dist/index.js';
import { createController } from '../examples/maze.js';

const STEP = 0.05;
const LONGEST_RUN = 180;
const SEEDS = [1, 2, 3, 4, 5];
const GOAL = { pos: [166, 136], radius: 20 };

const between = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

async function solve(options) {
  const session = await openSession({ world: 'maze.json', ...options });
  const [[robot], control, path] = [session.robots, createController(), []];
  let speeds;
  do {
    const sensors = robot.sensors();
    path.push(sensors.pos);
    robot.setSpeed(...(speeds = control(sensors)));
    await session.step(STEP);
  } while (speeds.some(Boolean) && session.time < LONGEST_RUN);
  const { time } = session;
  await session.close();
  return { path, time, isSolved: between(path.at(-1), GOAL.pos) < GOAL.radius };
}

/** From each point of one path to the nearest of the other, so that a mere delay does not count. */
const gapsBetween = (path, other) =>
  path.map((point) => other.reduce((least, near) => Math.min(least, between(point, near)), Infinity));

// A physical robot's virtual sensors follow the model too, so each model has its own run by the clock.
const report = await Promise.all(
  ['enki', 'realistic'].map(async (model) => {
    const virtual = [];
    for (const seed of SEEDS) virtual.push(await solve({ model, seed }));
    return { model, virtual };
  }),
);
const physical = await Promise.all(report.map(({ model }) => solve({ model, devices: ['emulated'] })));
report.forEach(({ model, virtual }, index) => {
  const real = physical[index];
  const gaps = virtual.flatMap(({ path }) => gapsBetween(real.path, path));
  const solved = virtual.filter(({ isSolved }) => isSolved).length;
  console.log(
    `${model}: solved ${solved} of ${SEEDS.length} in lockstep, in ${mean(virtual.map(({ time }) => time)).toFixed(1)} s; ` +
      `${real.isSolved ? 'solved' : 'NOT solved'} on the emulator, in ${real.time.toFixed(1)} s. ` +
      `The paths are ${mean(gaps).toFixed(2)} cm apart on average, and ${Math.max(...gaps).toFixed(2)} cm at most.`,
  );
});
