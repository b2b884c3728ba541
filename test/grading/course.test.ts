import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { openLockstep, playTask, startAttempt, TASK_SEEDS } from '../../src/session/task/play.js';
import { loadWorld } from '../../src/world/load.js';
import { projectPath } from '../support/processes.js';

const NAMES = readdirSync(projectPath('worlds/course'))
  .filter((file) => file.endsWith('.json'))
  .map((file) => file.replace('.json', ''));
const python = (...lines) => ({ file: 'blind.py', text: ['import robot', ...lines].join('\n') });

async function passesAll(world, program) {
  for (const seed of TASK_SEEDS) if ((await playTask(world, program, seed)).status !== 'passed') return false;
  return true;
}

/** The solution's own commands on one seed, played back with no sensor read. */
async function replayOf(world, solution, seed) {
  const session = openLockstep(world, seed);
  const lines = [];
  const attempt = await startAttempt(session, solution);
  const { robot } = attempt.program;
  while (attempt.isUnderWay) {
    const command = `${robot.command.left.toFixed(2)}, ${robot.command.right.toFixed(2)}`;
    if (lines.at(-1)?.command === command) lines.at(-1).steps++;
    else lines.push({ command, steps: 1 });
    await session.step();
  }
  const moves = lines.map(({ command, steps }) => `${command}, ${steps}`).join(';');
  return python(
    `for move in "${moves}".split(";"):`,
    '    left, right, steps = [float(part) for part in move.split(", ")]',
    '    robot.drive(left, right)',
    '    robot.wait(steps / 100)',
  );
}

describe('the course', () => {
  it('has eight tasks', () => assert.equal(NAMES.length, 8));

  for (const name of NAMES)
    describe(name, () => {
      const { world, warnings } = loadWorld(`course/${name}`);
      const file = projectPath(`worlds/course/solutions/${name}.py`);
      const solution = { file, text: readFileSync(file, 'utf8') };

      it('has every text in four languages', () => {
        const { title, text, checks } = world.task;
        for (const texts of [title, text, ...checks.map((check) => check.text)])
          assert.deepEqual(Object.keys(texts), ['en', 'fr', 'de', 'es']);
        assert.deepEqual(warnings, []);
      });

      it('is passed by its solution', async () => assert.ok(await passesAll(world, solution)));

      it('is not passed by its starter, which runs without a fault, or by standing still', async () => {
        assert.notEqual((await playTask(world, world.task.starter, 1)).reason.code, 'program-failed');
        assert.ok(!(await passesAll(world, world.task.starter)));
        assert.ok(!(await passesAll(world, python())));
      });

      // The square is there to be driven blind.
      if (name === '1-square') return;
      it('is not passed by driving blind', async () => {
        for (let distance = 10; distance <= 170; distance += 10)
          assert.ok(!(await passesAll(world, python(`robot.move(${distance})`))), `${distance} cm`);
        for (const seed of TASK_SEEDS) {
          const replay = await replayOf(world, solution, seed);
          assert.notEqual((await playTask(world, replay, seed)).reason?.code, 'program-failed');
          assert.ok(!(await passesAll(world, replay)), `the commands of seed ${seed}`);
        }
      });
    });
});
