// Runs the swarm benchmark and Enki's turn by turn, and says which speed targets are met.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const OURS = fileURLToPath(new URL('swarm.js', import.meta.url));
const PEER_SOURCE = fileURLToPath(new URL('../../shared/peers/enki-swarm.cpp', import.meta.url));
const CASES = [
  { robots: 36, seconds: 60, leastRatio: 1.5 },
  { robots: 100, seconds: 30, leastRatio: 2 },
  { robots: 1000, seconds: 3, leastRatio: 12 },
];
const MOST_DISAGREEMENT = 0.05;
const SCALING = { few: 1000, many: 10_000, seconds: 9, mostRatio: 2 };

const [rounds = 5] = process.argv.slice(2).map(Number);
if (!(Number.isInteger(rounds) && rounds >= 1)) fail('usage: npm run bench -- [ROUNDS]');
if (!existsSync(PEER_SOURCE)) fail(`Enki's benchmark is not at ${PEER_SOURCE}.`);

function fail(message) {
  console.error(message);
  process.exit(2);
}

const measure = ([program, ...args], robots, seconds) =>
  JSON.parse(execFileSync(program, [...args, robots, seconds].map(String), { encoding: 'utf8' }));
const measureOurs = (robots, seconds) => measure([process.execPath, OURS], robots, seconds);
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)];

function judge(met, text) {
  console.log(`  ${met ? 'met   ' : 'MISSED'}  ${text}`);
  if (!met) process.exitCode = 1;
}

/** Each round's two runs follow each other at once, so that they share the machine's mood. */
function race(first, second) {
  const runs = Array.from({ length: rounds }, () => [first(), second()]);
  const speeds = runs.map((pair) => pair.map((run) => run.robot_steps_per_second));
  const ratios = speeds.map(([a, b]) => a / b);
  const [ratio, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)];
  const [a, b] = [0, 1].map((side) => Math.round(median(speeds.map((pair) => pair[side])) / 1000));
  const text = `${ratio.toFixed(2)}x (${least.toFixed(2)} to ${most.toFixed(2)}; ${a}k against ${b}k)`;
  return { ratio, text, sample: runs[0] };
}

function compareWithEnki(enki, { robots, seconds, leastRatio }) {
  console.log(`${robots} robots, ${seconds} s`);
  const { ratio, text, sample } = race(
    () => measureOurs(robots, seconds),
    () => measure([enki], robots, seconds),
  );
  judge(ratio >= leastRatio, `speed ${text}, target ${leastRatio}x`);
  for (const field of ['mean_distance_cm', 'mean_proximity']) {
    const [ours, theirs] = sample.map((run) => run[field]);
    const off = Math.abs(ours / theirs - 1);
    const figures = `${field} ${ours} against ${theirs}, ${(100 * off).toFixed(1)}% apart`;
    judge(off <= MOST_DISAGREEMENT, `${figures}, target ${100 * MOST_DISAGREEMENT}%`);
  }
}

function checkScaling({ few, many, seconds, mostRatio }) {
  console.log(`${many} robots against ${few}, ${seconds} s`);
  const { ratio, text } = race(
    () => measureOurs(few, seconds),
    () => measureOurs(many, seconds),
  );
  judge(ratio <= mostRatio, `cost per robot ${text}, target at most ${mostRatio}x`);
}

const folder = mkdtempSync(join(tmpdir(), 'enki-swarm-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const enki = join(folder, 'enki-swarm');
try {
  execFileSync('g++', ['-O2', '-std=c++17', PEER_SOURCE, '-o', enki, '-lenki'], { stdio: 'inherit' });
} catch {
  fail("Enki's benchmark could not be built. Install g++ and libenki-dev.");
}
console.log(`Robot-steps per CPU second, compiler warm-up included: medians of ${rounds} rounds.`);
for (const each of CASES) compareWithEnki(enki, each);
checkScaling(SCALING);
