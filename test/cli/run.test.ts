import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { wheels } from '../programs/aseba/rig.js';
import { assertNear } from '../support/assertions.js';
import { worldFile } from '../support/daemon.js';
import {
  eventually,
  projectPath,
  runRobobridge,
  startRobobridge,
  temporaryFolder,
} from '../support/processes.js';
import { epuck, thymio } from '../support/worlds.js';

const HEADER = 'seed,robot,score,won,time_s,x_cm,y_cm,distance_cm,contacts';
const SUMO = ['--world', 'sumo.json', '--program', projectPath('examples/sumo.aesl')];

function programFile(name, text) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, text);
  return path;
}

function rowsOf(csv) {
  const [header, ...lines] = csv.trimEnd().split('\n');
  assert.equal(header, HEADER);
  return lines.map((line) =>
    Object.fromEntries(line.split(',').map((cell, at) => [HEADER.split(',')[at], cell])),
  );
}

async function run(...args) {
  const { status, stdout, stderr } = await runRobobridge(['run', ...args]);
  assert.equal(status, 0, stderr);
  return { stdout, stderr, rows: rowsOf(stdout) };
}

describe('robobridge run', () => {
  it('gives a row for each seed and robot, whatever the jobs or the range, and favours no side', async () => {
    const { stdout, stderr, rows } = await run(...SUMO, '--seeds', '1-240', '--jobs', '2');
    const order = Array.from({ length: 480 }, (_, index) => `${1 + (index >> 1)} Thymio-0${1 + (index % 2)}`);
    assert.deepEqual(
      rows.map(({ seed, robot }) => `${seed} ${robot}`),
      order,
    );
    const winners = rows.filter(({ won }) => won === 'true').slice(0, 200);
    assert.equal(winners.length, 200);
    assertNear(winners.filter(({ robot }) => robot === 'Thymio-01').length, 100, 20);
    assert.match(
      stderr,
      /240\/240 trials\n240 trials, \d+ without a winner[^]*\nThymio-02 +\d+ +\d+% \(\d+ to \d+%\) +0\.\d\d \(0\.\d\d to 0\.\d\d\)/,
    );

    const last = await runRobobridge(['run', ...SUMO, '--seeds', '231-240', '--jobs', '1', '--no-header']);
    assert.equal(last.stdout.split('\n').length, 21);
    assert.ok(stdout.endsWith(last.stdout));
  });

  it('takes every option from a configuration file, and names the place of a mistake', async () => {
    const series = { world: 'sumo', program: SUMO[3], seeds: [7, '1-2'], jobs: 1, header: false };
    const withFile = (fields) =>
      runRobobridge(['run', '--config', programFile('series.json', JSON.stringify(fields))]);
    const [good, bad] = await Promise.all([withFile(series), withFile({ ...series, seeds: '5-1' })]);
    assert.deepEqual(good.stdout.match(/^\w+/gm), ['1', '1', '2', '2', '7', '7'], good.stderr);
    assert.match(bad.stderr, /series\.json:1:\d+: .*Write 1-5/);
  });

  it('keeps nothing of a JavaScript program from robot to robot or trial to trial, and seeds Math.random', async () => {
    const script = programFile(
      'count.mjs',
      `let calls = 0;
       const speed = 5 + Math.random();
       console.log('hello');
       if (globalThis.seen > 1) throw new Error('an earlier trial shows');
       globalThis.seen = (globalThis.seen ?? 0) + 1;
       export default () => (calls++ < 20 ? [speed, speed] : [0, 0]);`,
    );
    const args = [
      '--world',
      worldFile([thymio('A', 50, 50), epuck('B', 50, 150)]),
      '--program',
      script,
      '--duration',
      '2',
      '--no-noise',
    ];
    const { rows, stderr } = await run(...args, '--seeds', '1-2', '--jobs', '1');
    for (const row of rows) assertNear([Number(row.distance_cm), Number(row.time_s)], [5.5, 2], 0.5);
    assert.equal(new Set(rows.map((row) => row.distance_cm)).size, 4);
    assert.match(stderr, /hello/);
    assert.deepEqual((await run(...args, '--seeds', '2')).rows, rows.slice(2));
  });

  it('lets a program that fails or hangs lose its own trial, with the reason', async () => {
    const script = programFile(
      'faulty.mjs',
      `export const createController = () => (sensors, { seed }) => {
         if (seed === 1) while (true);
         if (seed === 2) return sensors.nothing.there;
         if (seed === 3) return [NaN, 1];
         if (seed === 4) process.exit(0);
         return [16, 16];
       };`,
    );
    const { rows, stderr } = await run(
      '--world',
      'sumo.json',
      '--program',
      `Thymio-01=${script}`,
      '--seeds',
      '1-5',
    );
    const winners = rows.filter(({ won }) => won === 'true').map(({ robot }) => robot.at(-1));
    assert.deepEqual(winners, ['2', '2', '2', '2', '1']);
    const reasons = [
      /it hung/,
      /in line 3 of faulty.mjs \(TypeError/,
      /it gave \[ NaN, 1 \]/,
      /process.exit/,
    ];
    reasons.forEach((reason, index) =>
      assert.match(stderr, new RegExp(`seed ${index + 1}: .*Thymio-01.*${reason.source}`)),
    );
  });

  it('lets the other program play on when one brings down its thread', async () => {
    const programs = [
      programFile('ahead.mjs', 'export default () => [16, 16]'),
      programFile('exit.mjs', 'export default () => process.exit()'),
    ];
    const world = worldFile([
      ...[thymio('A', 50, 50), thymio('B', 50, 150)],
      { type: 'zone', name: 'goal', x: 70, y: 50, radius: 10 },
      { type: 'match', rule: 'reach', zone: 'goal' },
    ]);
    const { rows, stderr } = await run('--world', world, '--program', ...programs, '--seeds', '1');
    assert.deepEqual([rows[0].won, rows[1].won], ['true', 'false']);
    assert.deepEqual(stderr.match(/program of \w+/g), ['program of B']);
  });

  it('takes CommonJS too, and a module in a package of no type, without a warning', async () => {
    const body = '() => (calls++ < 20 ? [5, 5] : [0, 0]);';
    const common = programFile('common.cjs', `let calls = 0; module.exports = ${body}`);
    const plain = programFile('plain.js', `let calls = 0; export default ${body}`);
    writeFileSync(join(dirname(plain), 'package.json'), '{}');
    const world = worldFile(['A', 'B', 'C'].map((name, index) => thymio(name, 50, 50 + 50 * index)));
    const programs = ['--program', common, `C=${plain}`];
    const { rows, stderr } = await run(
      '--world',
      world,
      ...programs,
      '--seeds=1',
      '--duration=2',
      '--no-noise',
    );
    assert.deepEqual(
      rows.map((row) => row.distance_cm),
      ['5', '5', '5'],
    );
    assert.doesNotMatch(stderr, /Warning/);
  });

  it('finds an Aseba program that hangs, but lets one wait for an obstacle in a loop', async () => {
    const hanging = programFile('hang.txt', 'var a\nwhile a == 0 do a = 0 end');
    const waiting = programFile('wait.txt', `var a\n${wheels(40)}while prox.horizontal[2] < 4000 do a++ end`);
    const { rows, stderr } = await run('--world', 'sumo', '--program', waiting, hanging, '--seeds', '1');
    assert.deepEqual(
      rows.map(({ won }) => won),
      ['true', 'false'],
    );
    assert.match(stderr, /seed 1: The program of Thymio-02 has ended: it hung for 3 s in a loop at line 2/);
  });

  it('keeps the finished rows at Ctrl-C, and says which seeds are left', async () => {
    const running = startRobobridge(['run', ...SUMO, '--seeds', '1-100000']);
    await running.printed(/^3,Thymio-02/m);
    assert.equal(await running.stop('SIGINT'), 130);
    const rows = rowsOf(running.stdout);
    assert.ok(rows.every(({ contacts }) => contacts !== undefined));
    assert.match(
      running.stderr,
      new RegExp(`^${rows.length / 2} trials,[^]*--seeds [\\d,-]+-100000\\.`, 'm'),
    );
  });

  it('records each trial, with its result', async () => {
    const folder = join(temporaryFolder(), 'runs');
    const { rows } = await run(
      ...SUMO,
      '--seeds',
      '1,2',
      '--jobs',
      '1',
      '--record',
      folder,
      '--model',
      'realistic',
    );
    assert.deepEqual(readdirSync(folder), ['seed-1.mcap', 'seed-2.mcap']);
    const { stdout } = await runRobobridge(['export', folder, '--csv', '--table', 'scores']);
    assert.match(stdout, /,seed 1,finished,[^]*,seed 2,finished,/);
    const { robot, score, won } = rows[0];
    assert.match(stdout, new RegExp(`,seed 1,finished,${robot},${score},${won},`));
  });

  for (const sample of ['reach.js', 'collect.js', 'laps.aesl']) {
    it(`wins the shipped world with ${sample}`, async () => {
      const program = `Thymio-01=${projectPath(`examples/${sample}`)}`;
      const { rows } = await run(
        '--world',
        sample.split('.')[0],
        '--program',
        program,
        '--seeds',
        '1',
        '--duration',
        '55',
      );
      assert.ok(rows[0].won === 'true' && rows[0].score >= 1);
    });
  }

  it('refuses a file that is no program before any trial', async () => {
    for (const [name, text, message] of [
      ['none.mjs', 'export const speed = 1;', /none.mjs: it exports neither/],
      ['syntax.mjs', '\nexport default [1;', /it failed in line 2 of syntax.mjs \(SyntaxError/],
      ['bad.aesl', 'var a\nb = 1', /bad.aesl:2:1/],
    ]) {
      const result = await runRobobridge([
        'run',
        '--world',
        'sumo',
        '--program',
        programFile(name, text),
        '--seeds',
        '1',
      ]);
      assert.deepEqual([result.status, result.stdout], [2, '']);
      assert.match(result.stderr, message);
    }
  });
});

describe('robobridge run with a device', () => {
  const onRobot = (source, ...args) => [
    ...['--world', worldFile([thymio('A', 50, 50)]), '--device', 'emulated', '--web-port', '0'],
    ...['--program', programFile('drive.mjs', `export default ${source}`), ...args],
  ];

  it('stops the wheels while a program hangs, and homes before the next trial', async () => {
    const source = '(sensors, { seed, time }) => { while (seed === 1 && time > 0.3); return [4, 4]; }';
    const { rows, stderr } = await run(...onRobot(source, '--seeds', '1-2', '--duration', '2'));
    assert.match(stderr, /seed 1: The program of A has ended: it hung/);
    assert.ok(rows[0].distance_cm < 6.5, rows[0].distance_cm);
    assertNear(rows[1].x_cm - rows[1].distance_cm, 50, 1);
  });

  it('stops an e-puck, which would roll on by itself, at Ctrl-C', async () => {
    const robot = startRobobridge(['emulate', 'epuck', '--listen', '0', '--print-pose']);
    const [address] = await robot.printed(/127\.0\.0\.1:\d+/);
    const speed = () => JSON.parse(robot.stdout.match(/^\{.*\}$/gm)?.at(-1) ?? '{}').speed ?? [];
    const running = startRobobridge([
      ...[
        'run',
        '--world',
        worldFile([epuck('E', 20, 50)]),
        '--device',
        `E=tcp://${address}`,
        '--web-port',
        '0',
      ],
      ...['--program', programFile('drive.mjs', 'export default () => [2, 2]'), '--seeds', '1'],
    ]);
    await eventually(
      () => speed()[0] > 1,
      () => running.stderr,
    );
    assert.equal(await running.stop('SIGINT'), 130);
    await eventually(() => String(speed()) === '0,0');
  });

  it('ends the series at the emergency stop', async () => {
    const running = startRobobridge(['run', ...onRobot('() => [4, 4]', '--seeds', '1-2')]);
    const [url] = await running.printed(/http:\S+/);
    await eventually(async () => (await (await fetch(`${url}api/state`)).json()).robots[0].speed[0] > 1);
    await fetch(`${url}api/stop`, { method: 'POST' });
    assert.deepEqual([await running.ended, running.stdout], [1, '']);
    assert.match(running.stderr, /interrupted. The emergency stop was used/);
  });
});
