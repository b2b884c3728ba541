import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { languageOf, loadLanguage } from '../../../src/programs/compile.js';
import { loadWorld } from '../../../src/world/load.js';
import { worldFile } from '../../support/daemon.js';
import { projectPath, runRobobridge } from '../../support/processes.js';
import { startRig } from '../../support/rig.js';
import { epuck, thymio } from '../../support/worlds.js';
import { block, drive, get, print, program, set, sum } from './build.js';

const wait = (SECONDS) => block('wait', {}, { SECONDS });

async function started(text, robot = thymio('a', 50, 50)) {
  const rig = await startRig([robot]);
  const { programs } = rig.session;
  const language = await loadLanguage(languageOf({ file: 'a.BLOCKS' }));
  const running = programs.load('a', programs.compile('a', language, { text, file: 'a.blocks' }));
  running.run();
  return { ...rig, running, printed: () => running.inspect().output.map(({ text }) => text) };
}

/** The rows of `robobridge run`. */
async function trials(world, programs, ...options) {
  const files = programs.map((each) =>
    each.replace(/\w+\.blocks/, (name) => projectPath(`examples/programs/${name}`)),
  );
  const { stdout } = await runRobobridge([
    'run',
    '--world',
    world,
    '--program',
    ...files,
    '--jobs',
    '1',
    ...options,
  ]);
  const [names, ...rows] = stdout
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  assert.ok(rows.length > 0);
  return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
}

describe('a program of blocks', () => {
  it('tells its block while it runs, and stops the wheels at the block that fails', async () => {
    const [pause, faulty] = [wait(1), print(sum(1, 'DIVIDE', get('n')))];
    const { clock, running, state } = await started(program([drive(5, 5), pause, faulty], [], ['n']));
    await clock.advance(0.5);
    assert.equal(running.inspect().block, pause.id);
    assert.deepEqual([state('a').command, running.inspect().variables], [[5, 5], { n: 0 }]);
    await clock.advance(1);
    assert.deepEqual([running.ending.block, state('a').command], [faulty.id, [0, 0]]);
    assert.match(running.ending.reason, /divided by zero/);
  });

  it('does not move a robot that lacks one of its sensors', async () => {
    const { running, state } = await started(
      program([drive(5, 5), wait(1), print(block('dark', { SENSOR: 'GROUND_LEFT' }))]),
      epuck('a', 50, 50),
    );
    assert.deepEqual([running.ending.kind, state('a').command], ['failed', [0, 0]]);
    assert.match(running.ending.reason, /e-puck has no such sensor/);
  });

  it('keeps words as words, and runs with any names', async () => {
    const words = ['");\nrobot.drive(9, 9)#', 'C:\\new', '@onevent é 🙂'];
    const names = ['größe', 'x = 1; y', '速度'];
    const blocks = words.flatMap((word, at) => [set(names[at], at), print(get(names[at]), word)]);
    const { clock, printed } = await started(program(blocks, [], names));
    await clock.advance(0.1);
    assert.equal(printed().join('\n'), words.map((word, at) => `${word} ${at}`).join('\n'));
  });

  it('computes what the nesting of its blocks shows', async () => {
    const RULES = {
      ADD: (a, b) => a + b,
      MINUS: (a, b) => a - b,
      MULTIPLY: (a, b) => a * b,
      LT: (a, b) => +(a < b),
    };
    const { term } = fc.letrec((tie) => ({
      term: fc.oneof(
        { maxDepth: 4 },
        fc.integer({ min: -5, max: 5 }).map((value) => [value, value]),
        tie('term').map(([inner, value]) => [sum(inner, 'POWER', 2), value ** 2]),
        tie('term').map(([BOOL, value]) => [block('logic_negate', {}, { BOOL }), +!value]),
        fc
          .tuple(tie('term'), fc.constantFrom(...Object.keys(RULES)), tie('term'))
          .map(([[A, a], OP, [B, b]]) => [sum(A, OP, B), RULES[OP](a, b)]),
      ),
    }));
    const terms = fc.sample(term, { seed: 1, numRuns: 150 });
    const { clock, printed } = await started(program(terms.map(([each]) => print(sum(0, 'ADD', each)))));
    await clock.advance(1);
    assert.deepEqual(
      printed().map(Number),
      terms.map(([, value]) => value + 0),
    );
  });

  it('runs the fixture of version 1, with its functions', async () => {
    const text = readFileSync(new URL('fixtures/version-1.blocks', import.meta.url), 'utf8');
    const { clock, printed, running } = await started(text);
    await clock.advance(8);
    assert.deepEqual([printed()[0], running.state], ['total 12', 'running']);
  });

  it('is refused as it is compiled if a slot is empty', async () => {
    await assert.rejects(
      started(program([block('wait_until')])),
      /a\.blocks:1:\d+: This block has an empty slot/,
    );
  });
});

describe('the shipped blocks', () => {
  it('follow the line', async () => {
    const { clock, bridge, session } = await startRig([], {
      world: (await loadWorld(projectPath('worlds/line.json'))).world,
    });
    const language = await loadLanguage(languageOf({ language: 'blocks' }));
    const text = readFileSync(projectPath('examples/programs/line.blocks'), 'utf8');
    session.programs.load('Thymio-01', session.programs.compile('Thymio-01', language, { text })).run();
    const robot = bridge.robot('Thymio-01');
    const quarters = new Set();
    for (let second = 0; second < 70; second++) {
      await clock.advance(1);
      assert.ok(Math.min(...robot.sense().ground) < 800, `It has lost the line after ${second} s.`);
      const [x, y] = bridge.state().robots[0].pos;
      quarters.add(`${x < 80} ${y < 60}`);
    }
    assert.equal(quarters.size, 4);
  });

  it('keep a Thymio and an e-puck clear of walls', async () => {
    const world = worldFile([thymio('a', 20, 20, 30), epuck('b', 80, 60, 200)], { width: 100, height: 80 });
    for (const row of await trials(world, ['avoid.blocks'], '--seeds', '1-3', '--duration', '60'))
      assert.ok(row.distance_cm > 200 && row.contacts === '0', JSON.stringify(row));
  });

  it('push a robot that stands still out of the ring', async () => {
    const rows = await trials('sumo.json', ['Thymio-01=sumo.blocks'], '--seeds', '1-3');
    assert.deepEqual(
      rows.filter(({ won }) => won === 'true').map(({ robot }) => robot),
      Array(3).fill('Thymio-01'),
    );
  });
});
