// Grades a class of 30 on each task of the course, and has 12 programs play a tournament of sumo.
//   node bench/grading.js
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { verdict } from './daemon.js';

const TICKS_PER_SECOND = 100;
const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

/** Of the child processes that have ended, in seconds. */
function cpuOfChildren() {
  const [user, system] = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ').slice(13, 15);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** Runs the built command on `count` files, which take turns at being a copy of each of the programs. */
function measure(command, world, programs, count, target) {
  const folder = mkdtempSync(join(tmpdir(), 'robobridge-grading-'));
  for (let pupil = 0; pupil < count; pupil++) {
    const program = programs[pupil % programs.length];
    writeFileSync(join(folder, `${pupil}.${program.split('.').at(-1)}`), readFileSync(pathOf(program)));
  }
  const [began, cpuBefore] = [performance.now(), cpuOfChildren()];
  const args = [pathOf('bin/robobridge.js'), command, '--world', world, folder];
  const csv = execFileSync(process.execPath, args, { encoding: 'utf8', stdio: 'pipe' });
  const [seconds, cpu] = [(performance.now() - began) / 1000, cpuOfChildren() - cpuBefore];
  rmSync(folder, { recursive: true });
  if (csv.trimEnd().split('\n').length !== count + 1)
    throw new Error(`${command} left out a program:\n${csv}`);
  const times = `${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU`;
  console.log(
    `${command}, ${count} programs, ${world}: ${times}. Within ${target} s: ${verdict(seconds <= target)}`,
  );
}

console.log(`On ${availableParallelism()} cores:`);
for (const file of readdirSync(pathOf('worlds/course/solutions'))) {
  const programs = ['solutions', 'starters'].map((folder) => `worlds/course/${folder}/${file}`);
  measure('grade', `course/${file.replace('.py', '.json')}`, programs, 30, 10);
}
const wrestlers = ['examples/sumo.aesl', 'worlds/course/solutions/8-sumo.py', 'worlds/course/rival.py'];
measure('tournament', 'sumo.json', wrestlers, 12, 30);
