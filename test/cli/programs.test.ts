import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TdmClient } from '../servers/tdm/client.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually, projectPath, runRobobridge, temporaryFolder } from '../support/processes.js';
import { epuck, thymio } from '../support/worlds.js';

const DRIVE = 'var speed = 200\nmotor.left.target = speed\nmotor.right.target = speed\n';
const FAULTY = '<network>\n<node name="thymio-II">var speed\n  sped = 1</node></network>';
const TWO_NODES = `<network><node nodeId="7" name="thymio-II">var a = 1</node>
<node nodeId="8" name="thymio-II">${DRIVE}</node></network>`;

function folderWith(files) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

describe('robobridge compile', () => {
  it('tells how much of the robot a program takes, or prints its words', async () => {
    const cwd = folderWith({ 'a.txt': 'var a = 1', 'two.aesl': TWO_NODES });
    const [example, words, both] = await Promise.all([
      runRobobridge(['compile', projectPath('examples/avoid.aesl')]),
      runRobobridge(['compile', 'a.txt', '--json'], { cwd }),
      runRobobridge(['compile', 'two.aesl'], { cwd }),
    ]);
    assert.match(
      example.stdout,
      /avoid.aesl compiles: \d+ of 1534 words of code, 3 of 512 words of variables\.\n$/,
    );
    assert.deepEqual(JSON.parse(words.stdout).bytecode, [3, 0xffff, 3, 0x1001, 0x4080, 0]);
    assert.match(both.stdout, /id "7", compiles: 6 of.*\n.*id "8", compiles: 10 of/);
  });

  it('gives a fault’s place in the file, and the status 2', async () => {
    assert.deepEqual(await runRobobridge(['compile', 'p.aesl'], { cwd: folderWith({ 'p.aesl': FAULTY }) }), {
      status: 2,
      stdout: '',
      stderr: 'p.aesl:3:3: There is no variable "sped". Did you mean "speed"?\n',
    });
  });
});

describe('programs for a running daemon', () => {
  const world = () =>
    worldFile([thymio('Virtual', 30, 50), thymio('Real', 30, 150), epuck('Puck', 30, 100)], { width: 2000 });

  it('are loaded by robobridge load, or refused with the reason', async () => {
    const cwd = folderWith({ 'p.aesl': FAULTY, 'drive.txt': DRIVE, 'two.aesl': TWO_NODES });
    const daemon = await startDaemon(['--world', world()]);
    const load = (...args) => runRobobridge(['load', ...args, '--web-port', String(daemon.webPort)], { cwd });
    const refusals = await Promise.all([
      load('Virtual', 'p.aesl'),
      load('Virtual', 'two.aesl'),
      load('Puck', 'drive.txt'),
    ]);
    assert.deepEqual(
      refusals.map(({ status }) => status),
      [2, 2, 1],
    );
    assert.match(
      refusals.map(({ stderr }) => stderr).join(''),
      /^p\.aesl:3:3: .*\ntwo\.aesl: Several nodes.*\n"Puck"/,
    );

    assert.equal((await load('Virtual', 'two.aesl', '--node', '8')).status, 0);
    await eventually(async () => (await daemon.robot('Virtual')).pos[0] > 31);
    await daemon.api('POST', '/api/stop');
    const { status, stderr } = await load('Virtual', 'drive.txt');
    assert.deepEqual([status, /emergency stop/.test(stderr)], [1, true]);
  });

  it('are not said to run if they fail at once, and are started for a group', async () => {
    const daemon = await startDaemon(['--world', world()]);
    const cwd = folderWith({ 'zero.txt': 'var zero\nzero = 1 / zero' });
    await daemon.api('PUT', '/api/robots/Virtual/group', { group: 'Red' });
    const ask = (...args) => runRobobridge([...args, '--web-port', String(daemon.webPort)], { cwd });
    const stderr = 'The program of "Virtual" ended at once: it failed in line 2 (division by zero).\n';
    const failure = { status: 1, stdout: '', stderr };
    assert.deepEqual(await ask('load', 'Virtual', 'zero.txt', '--group', 'Red'), failure);
    assert.deepEqual(await ask('go', 'Virtual', '--group', 'Red'), failure);
    assert.match((await ask('go', 'Virtual', '--group', 'Blue')).stderr, /Red/);
  });

  it('are checked, run, shown and stopped through the web API', async () => {
    const daemon = await startDaemon(['--world', world()]);
    const ask = async (method, path, body) => {
      const reply = await daemon.api(method, `/api/${path}`, body);
      return { status: reply.status, ...(await reply.json()) };
    };
    const sizes = {
      status: 200,
      words: 10,
      wordsAvailable: 1534,
      variableWords: 1,
      variableWordsAvailable: 512,
    };
    assert.deepEqual(await ask('POST', 'compile', { text: DRIVE }), sizes);
    assert.equal((await ask('POST', 'robots/Virtual/program/run')).status, 409);
    assert.equal((await ask('POST', 'robots/Nobody/program', { text: DRIVE })).status, 404);

    await ask('PUT', 'robots/Virtual/group', { group: 'Red' });
    assert.equal((await ask('POST', 'robots/Virtual/program', { text: DRIVE, group: 'Blue' })).code, 'busy');
    assert.deepEqual(await ask('POST', 'robots/Virtual/program', { text: DRIVE, group: 'Red' }), sizes);
    const { status, line, column } = await ask('POST', 'robots/Virtual/program', { text: FAULTY });
    assert.deepEqual([status, line, column], [400, 3, 3]);
    await eventually(async () => (await daemon.robot('Virtual')).pos[0] > 31);
    const { variables, own, state } = await ask('GET', 'robots/Virtual/variables');
    assert.deepEqual(
      [variables.speed, variables['motor.left.target'], own, state],
      [[200], [200], ['speed'], 'running'],
    );
    await ask('POST', 'robots/Virtual/program/stop');
    assert.deepEqual((await daemon.robot('Virtual')).command, [0, 0]);
  });

  it('come from a configuration, and wait on a real robot for robobridge go', async () => {
    const config = { world: world(), device: 'Real=emulated', program: ['drive.txt'] };
    const folder = folderWith({ 'drive.txt': DRIVE, 'config.json': JSON.stringify(config) });
    const daemon = await startDaemon(['--config', join(folder, 'config.json')]);
    await daemon.printed(/robobridge go "Real"/);
    await eventually(async () => (await daemon.robot('Virtual')).pos[0] > 31);
    assert.deepEqual((await daemon.robot('Real')).device.sent, [0, 0]);
    // A loaded machine can stall the daemon, which then refuses or ends a real robot's program.
    await eventually(async () => {
      await runRobobridge(['go', 'Real', '--web-port', String(daemon.webPort)]);
      return (await daemon.robot('Real')).pos[0] > 30;
    });
  });

  it('come from a client of the device manager, which robobridge status names', async () => {
    const tdm = [
      '--tdm',
      '--tdm-port',
      '0',
      '--tdm-ws-port',
      '0',
      '--no-tdm-announce',
      '--tdm-password',
      'ABC123',
    ];
    const daemon = await startDaemon(['--world', world(), ...tdm]);
    const port = Number((await daemon.printed(/Device Manager: \S+:(\d+)/))[1]);
    assert.ok((await TdmClient.open({ port })).isClosed);
    await (await TdmClient.open({ port }, { password: 'ABC123' })).robot('Virtual').run(DRIVE);
    await eventually(async () => (await daemon.robot('Virtual')).pos[0] > 31);
    const { stdout } = await runRobobridge(['status', '--web-port', String(daemon.webPort)]);
    assert.match(stdout, /^Virtual .* Thymio Suite client 127\.0\.0\.1/m);
  });
});
