// What a step of the arena costs with trains on a ring: 500 parts against 50, and railways at their stated limits.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Arena } from '../dist/arena/arena.js';
import { loadWorld } from '../dist/world/load.js';

const MOST_RATIO = 12;
const STEP_MS = 10;
/** Many short rounds, so that the median is of those that nothing else on the machine disturbed. */
const ROUNDS = 101;
/** Centimetres in a level's unit, and so the length of a cart. */
const SCALE = 10;
/** Units of track for each part, which leaves a train of five a gap of two carts and a half. */
const TRACK_PER_PART = 1.7;

const folder = mkdtempSync(join(tmpdir(), 'railway-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

/** Trains evenly spaced on a ring, at `speed` cm/s, with robots standing beside the track. */
function ringWorld({ trains, parts = 5, nodes = 4 * trains, type = 'node', speed = 10, robots = 1 }) {
  const radius = (trains * parts * TRACK_PER_PART) / (2 * Math.PI);
  const onRing = (turn, distance) => [Math.cos, Math.sin].map((f) => distance * f(2 * Math.PI * turn));
  const track = Array.from({ length: nodes }, (_, at) => {
    const [x, y] = onRing(at / nodes, radius).map((value) => value.toFixed(4));
    const neighbours = [1, nodes - 1].map((step) => `<neighbour name="${(at + step) % nodes}"/>`).join('');
    return `<node type="${type}" name="${at}"><position x="${x}" y="${y}"/><neighbours>${neighbours}</neighbours></node>`;
  });
  const cars = `<trainPart type="engine" speed="1"/>${'<trainPart type="cart" color="red"/>'.repeat(parts - 1)}`;
  const timetable = Array.from(
    { length: trains },
    (_, at) => `<train start_node="${(at * nodes) / trains}" start_time="0">${cars}</train>`,
  );
  const level = `<level><nodes>${track.join('')}</nodes><trains>${timetable.join('')}</trains></level>`;
  writeFileSync(join(folder, 'ring.xml'), level);

  const middle = SCALE * radius + 50;
  const bystanders = Array.from({ length: robots }, (_, at) => {
    const [x, y] = onRing(at / robots, SCALE * radius - 12).map((value) => middle + value);
    return { type: 'epuck', name: `E${at}`, x, y };
  });
  const elements = [
    { type: 'world', width: 2 * middle, height: 2 * middle, color: 'white' },
    { type: 'railway', level: 'ring.xml', x: middle, y: middle, scale: SCALE, period: SCALE / speed },
    ...bystanders,
  ];
  writeFileSync(join(folder, 'ring.json'), JSON.stringify(elements));
  return loadWorld(join(folder, 'ring.json')).world;
}

/** Gives a function that takes some steps, and says how many milliseconds of CPU each cost. */
function start(railway, warmUpSteps) {
  const arena = new Arena(ringWorld(railway), { seed: 1, noise: true });
  const run = (steps) => {
    const before = process.cpuUsage();
    for (let step = 0; step < steps; step++) arena.step();
    const { user, system } = process.cpuUsage(before);
    const [{ outcome, waiting }] = arena.railwayStates();
    if (outcome !== 'playing' || waiting)
      throw new Error(`The trains have stopped: ${JSON.stringify(railway)}`);
    return (user + system) / 1000 / steps;
  };
  run(warmUpSteps);
  return run;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function judge(met, text) {
  console.log(`${met ? 'met   ' : 'MISSED'}  ${text}`);
  if (!met) process.exitCode = 1;
}

const [few, many] = [10, 100].map((trains) => start({ trains }, 1000));
const rounds = Array.from({ length: ROUNDS }, () => [few(250), many(25)]);
const [fewMs, manyMs] = [0, 1].map((side) => median(rounds.map((round) => round[side])).toFixed(3));
const ratio = median(rounds.map(([small, large]) => large / small));
judge(
  ratio <= MOST_RATIO,
  `500 parts against 50: ${ratio.toFixed(1)}x (${manyMs} ms against ${fewMs} ms a step), target at most ${MOST_RATIO}x`,
);

const AT_THE_LIMITS = {
  '100 trains of five': { trains: 100 },
  '500 lone engines': { trains: 500, parts: 1 },
  'one train of 500 parts, 10,000 nodes': { trains: 1, parts: 500, nodes: 10_000 },
  '100 trains of five, 10,000 switches': { trains: 100, nodes: 10_000, type: 'switch' },
};
for (const [name, railway] of Object.entries(AT_THE_LIMITS)) {
  const run = start({ ...railway, speed: 1000, robots: 20 }, 100);
  const ms = median(Array.from({ length: 11 }, () => run(10)));
  judge(ms < STEP_MS, `${name}, at 1,000 cm/s past 20 robots: ${ms.toFixed(2)} ms a step, of ${STEP_MS} ms`);
}
