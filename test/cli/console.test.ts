import assert from 'node:assert/strict';
import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Interpreter } from '../../src/cli/console/interpreter.js';
import { javaDouble } from '../../src/cli/console/railway-format.js';
import { levelText, node } from '../railway/levels.js';
import { runRobobridge, startRobobridge, temporaryFolder } from '../support/processes.js';
import { epuck, thymio, worldText } from '../support/worlds.js';

function write(name, text) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, text);
  return path;
}

async function type(lines, settings = {}) {
  const remarks = [];
  const interpreter = new Interpreter({ seed: 1, noise: true, ...settings }, (line) => remarks.push(line));
  if (settings.world) await interpreter.openWorld(settings.world);
  const output = [];
  for (const line of lines) for await (const text of interpreter.run(line)) output.push(text);
  return { output, remarks: remarks.join('\n') };
}

const twoRobots = () => write('w.json', worldText([thymio('Zoë 2', 50, 50), epuck('E', 100, 100)]));

describe('the console', () => {
  it('reads robots before the first advance, by names that hold spaces', async () => {
    const { output } = await type(
      ['getCameraImage E', '  setSpeed Zoë 2\t3  -4.5 ', 'getSensors Zoë 2', 'getState'],
      { world: twoRobots() },
    );
    const [camera, sensors, state] = output.map((line) => JSON.parse(line));
    assert.deepEqual(camera, Array(60).fill([255, 255, 255, 255]));
    assert.deepEqual(
      [sensors.pos, sensors.speed, state.time, state.robots[0].name],
      [[50, 50], [3, -4.5], 0, 'Zoë 2'],
    );
  });

  it('rounds the sum of its advances to a step, as the first release did', async () => {
    const { output } = await type([...Array(5).fill('advance 3.337'), 'getState'], { world: twoRobots() });
    assert.equal(JSON.parse(output[0]).time, 16.69);
  });

  it('gives the same run for the same seed, however time is cut up and however often it reads', async () => {
    const world = twoRobots();
    const endOf = async (lines, seed) =>
      (await type(['setSpeed E 5 6', ...lines, 'getSensors E'], { world, seed })).output.at(-1);
    assert.equal(
      await endOf(Array(250).fill(['advance 0.004', 'getSensors E']).flat(), 1),
      await endOf(['advance 1'], 1),
    );
    assert.notEqual(await endOf(['advance 1'], 2), await endOf(['advance 1'], 1));
  });

  for (const [line, remark] of [
    ['setSpeed E 1', /^format: setSpeed <robot> <left> <right>$/],
    ['setSpeed E 1 fast', /"fast" is not a number/],
    ['getSensors Zoe 2', /no robot "Zoe 2". Did you mean "Zoë 2"/],
    ['advance -1', /-1 is outside 0 to 86400/],
    ['getState now', /takes no arguments/],
    ['getstate', /no command "getstate". Did you mean "getState"/],
    ['constructor', /no command "constructor"/],
    ['activateRailway 2 a', /no railway with the index 2/],
    ['world nowhere', /nowhere: cannot be read/],
    ['new', /^format: new <mapName>$/],
    ['new nowhere', /^Error while parsing level: levels\/nowhere.xml\n.*no such file/],
    ['step 1.5', /^Error number of step must be number\n"1.5" is not a whole number/],
    ['activate 1', /^format: activate <x> <y>$/],
    ['activate 1.5 0', /no switch or mouth at 1.5 0/],
    ['cartSize 0 1', /0 is outside 0.01 to 10000/],
    ['save', /^format: save <mapName>$/],
    ['save no/such/folder', /^Unable to save level: .*its folder does not exist/],
    ['load package.json', /^Unable to load level package.json:1:1: save: "format" is missing/],
  ]) {
    it(`explains what is wrong with "${line}", and changes nothing`, async () => {
      const [settings, look] = [{ world: twoRobots() }, ['getState', 'listTrains']];
      const { output, remarks } = await type(['new crossing', 'step 3', line, ...look], settings);
      assert.match(remarks, remark);
      const untouched = (await type(['new crossing', 'step 3', ...look], settings)).output;
      const errors = output.filter((text) => text.startsWith('{"error"'));
      const isRailway = /^(new|step|activate|cartSize|save|load)\b/.test(line);
      assert.deepEqual(
        errors.map((text) => JSON.parse(text).error),
        isRailway ? [] : [remarks],
      );
      assert.deepEqual(
        output.filter((text) => !errors.includes(text)),
        untouched,
      );
    });
  }

  it('starts afresh on reset, as if it had been started with that seed', async () => {
    const run = ['setSpeed E 9 10', 'advance 1', 'getState', 'getSensors E'];
    const settings = { world: twoRobots(), noise: true };
    const fresh = (await type(run, { ...settings, seed: 7 })).output;
    assert.deepEqual(
      (await type(['setSpeed E 3 3', 'advance 0.505', 'reset 7', ...run], settings)).output,
      fresh,
    );
    assert.notDeepEqual((await type(['reset 8', ...run], settings)).output, fresh);
    assert.match((await type(['reset 1.5'], settings)).output[0], /"error":.*not a whole number/);
  });

  it('says what to load first', async () => {
    assert.match((await type(['getState', 'listNodes'])).remarks, /^There is no world.*\nThere is no level/);
  });

  it('lists switches that point at each other', async () => {
    const level = write(
      'level.xml',
      levelText([node('a', 0, 0, 'b', 'switch'), node('b', 1, 0, 'a', 'switch')]),
    );
    const [a, b] = ['type=switch pos=(0.0,0.0)', 'type=switch pos=(1.0,0.0)'];
    assert.equal(
      (await type([`new ${level}`, 'listNodes'])).output[1],
      `Node (0) ${a} active=[${b} active=[${a}]]`,
    );
  });

  it('prints numbers as Java does', () => {
    const printed = [0, -2, 0.25, 0.001, 0.00011, 9999999, 1e7].map(javaDouble);
    assert.deepEqual(printed, ['0.0', '-2.0', '0.25', '0.001', '1.1E-4', '9999999.0', '1.0E7']);
  });

  it('ships levels that can be won', async () => {
    const verdict = async (lines) => (await type(lines)).output.at(-1);
    assert.equal(await verdict(['new passing-loop', 'step 20']), 'EXPLODE');
    assert.equal(await verdict(['new passing-loop', 'activate 8 0', 'step 28']), 'MAP_COMPLETED');
    const throughTunnel = ['activate 12 10', 'activate 6 9', 'step 100', 'activate 14 12', 'step 45'];
    assert.equal(await verdict(['new crossing', ...throughTunnel]), 'MAP_COMPLETED');
  });

  it('replaces a save as a whole, through a link, and leaves nothing else behind', async () => {
    const folder = temporaryFolder();
    const [real, link, blocked] = ['real', 'link', 'blocked'].map((name) => join(folder, name));
    writeFileSync(real, 'old', { mode: 0o600 });
    symlinkSync(real, link);
    mkdirSync(blocked);
    const before = lstatSync(real);
    const { output, remarks } = await type(['new crossing', `save ${link}`, `save ${blocked}`]);
    assert.deepEqual(
      [output, readdirSync(folder).sort()],
      [
        ['MAP_CREATED', 'MAP_SAVED'],
        ['blocked', 'link', 'real'],
      ],
    );
    assert.match(remarks, /it is a folder/);
    assert.equal(JSON.parse(readFileSync(real, 'utf8')).version, 1);
    assert.deepEqual([lstatSync(real).mode, lstatSync(real).ino === before.ino], [before.mode, false]);
  });

  it('answers each line at once, takes a file from Windows, and ends at exit though its input stays open', async () => {
    const running = startRobobridge(['console', '--world', 'sumo', '--seed', '7']);
    running.child.stdin.write('\ufeffgetState\r\n');
    await running.printed(/"time":0.*\n/);
    running.child.stdin.write('exit\r\n');
    assert.deepEqual([await running.ended, running.stderr], [0, '']);
  });

  it('ends quietly when its reader goes away', async () => {
    const running = startRobobridge(['console']);
    running.child.stdin.end('new crossing\nstep 1000000\n');
    await running.printed(/Train0/);
    running.child.stdout.destroy();
    assert.deepEqual([await running.ended, running.stderr], [0, '']);
  });

  it('exits with 2 for a bad world', async () => {
    const { status, stderr } = await runRobobridge(['console', '--world', write('w.json', '[]')]);
    assert.equal(status, 2);
    assert.match(stderr, /^[^\n]*w.json:1:1: there is no "world" element[^\n]*\n$/);
  });
});

describe('robobridge check', () => {
  it('sums up a world', async () => {
    const stdout = 'crossing is valid: 200 x 140 cm, 1 robot, 0 bodies, 1 railway.\n';
    assert.deepEqual(await runRobobridge(['check', 'crossing']), { status: 0, stdout, stderr: '' });
  });

  it('prints a world file with --json, and its warnings apart', async () => {
    const path = write('w.json', worldText([{ ...thymio('T', '5', 6), type: 'Thymio2', remark: 1 }]));
    const { status, stdout, stderr } = await runRobobridge(['check', '--json', path]);
    assert.deepEqual([status, JSON.parse(stdout)[2]], [0, thymio('T', 5, 6)]);
    assert.match(stderr, /^warning: .*unknown field "remark"\.\n$/);
  });

  it('exits with 2 and a line for each fault', async () => {
    const path = write('w.json', worldText([{ type: 'wall' }, thymio('T', -1, 0)]));
    const { status, stdout, stderr } = await runRobobridge(['check', path, '--json']);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /^.*:1:\d+: unknown element type "wall".*\n.*:1:\d+: thymio2: "x" is -1.*\n$/);
  });
});
