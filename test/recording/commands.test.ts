import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDaemon } from '../support/daemon.js';
import {
  eventually,
  ROBOBRIDGE,
  runRobobridge,
  start,
  startRobobridge,
  temporaryFolder,
} from '../support/processes.js';
import { csvOf, messagesOf, namesOf, record, replayOf, rowsOf, Stage, worldOf } from './stage.js';

const FREE_PORTS = ['--host', '127.0.0.1', '--port', '0', '--web-port', '0'];
const SUMO = ['--world', 'sumo.json', '--device', 'emulated', '--demo'];
const newPath = () => join(temporaryFolder(), 'run.mcap');

async function apiOf(running) {
  const [url] = await running.printed(/(?<=web API: )\S+(?=\/\n)/);
  return (method, path, body) => fetch(url + path, { method, body: body && JSON.stringify(body) });
}

describe('robobridge --record', () => {
  it('records a run with its device, commands and mark, and closes the file at the end', async () => {
    const folder = temporaryFolder();
    const daemon = await startDaemon([...SUMO, '--record', folder]);
    await daemon.linkIs('Thymio-01', 'online');
    await daemon.api('POST', '/api/mark', { label: 'bout 1' });
    const { time } = await daemon.state();
    await eventually(async () => (await daemon.state()).time > time + 0.3);
    assert.equal(await daemon.stop(), 0);

    const path = join(folder, readdirSync(folder).join());
    assert.equal((await messagesOf(path, '/profiles'))[0].robot, 'Thymio-01');
    assert.ok((await messagesOf(path, '/events')).some(({ state }) => state === 'online'));
    assert.ok((await messagesOf(path, '/commands')).length > 0);
    const { robot, physical, link_state } = rowsOf(await csvOf(path)).find(({ mark }) => mark === 'bout 1');
    assert.deepEqual([robot, physical, link_state], ['Thymio-01', 'true', 'online']);
  });

  it('leaves a file that replays and exports after kill -9', async () => {
    const path = newPath();
    const daemon = await startDaemon([...SUMO, '--record', path]);
    await eventually(async () => (await replayOf(path)).end >= 1);
    await daemon.stop('SIGKILL');
    const replay = await replayOf(path);
    await replay.seek(replay.end);
    const { status, stdout, stderr } = await runRobobridge(['export', path, '--csv']);
    assert.equal(status, 0);
    assert.match(stderr, /was cut off/);
    const last = rowsOf(stdout).at(-1);
    assert.deepEqual([last.time_s, last.x_cm].map(Number), [replay.end, replay.state().robots[1].pos[0]]);
  });

  it('goes on running when the system refuses to let the file grow', async () => {
    const path = newPath();
    const command = [process.execPath, ROBOBRIDGE, ...FREE_PORTS, ...SUMO, '--record', path];
    const daemon = start('sh', ['-c', 'ulimit -f 40 && exec "$@"', 'sh', ...command]);
    const api = await apiOf(daemon);
    await daemon.printed(/error: The recording .* has ended/);
    const { end } = await replayOf(path);
    await eventually(async () => (await (await api('GET', '/api/state')).json()).time > end + 0.6);
    assert.equal(await daemon.stop(), 0);
  });

  it('exits with 2 and leaves an existing file as it was', async () => {
    const path = newPath();
    writeFileSync(path, 'precious');
    const { status, stderr } = await runRobobridge([...FREE_PORTS, ...SUMO, '--record', path]);
    assert.equal(status, 2);
    assert.match(stderr, /never overwritten/);
    assert.equal(readFileSync(path, 'utf8'), 'precious');
  });
});

describe('robobridge replay', () => {
  it('serves the recording, with seek, speed and pause, and takes no command for a robot', async () => {
    const path = await record((stage) => stage.run(5));
    const running = startRobobridge(['replay', path, '--web-port', '0', '--paused']);
    const api = await apiOf(running);
    const xNow = async () => (await (await api('GET', '/api/state')).json()).robots[0].pos[0];
    assert.equal(await xNow(), 0);
    await api('PUT', '/api/playback', { time: 2 });
    assert.equal(await xNow(), 2);
    const [, port] = await running.printed(/web API: \S+:(\d+)/);
    assert.match((await runRobobridge(['status', '--web-port', port])).stdout, /^This is a replay, at 2 s/);
    await api('PUT', '/api/playback', { speed: 64, paused: false });
    await eventually(async () => (await xNow()) === 5);
    assert.equal((await api('PUT', '/api/robots/Real/pose', { pos: [1, 1], angle: 0 })).status, 409);
    assert.equal(await running.stop(), 0);
  });
});

describe('robobridge export', () => {
  it('ends quietly when its reader leaves', async () => {
    const path = await record((stage) => stage.run(10), new Stage(worldOf(namesOf(100))));
    assert.ok((await csvOf(path)).length > 5e5, 'it must not fit into a pipe');
    const running = startRobobridge(['export', path, '--csv']);
    await once(running.child.stdout, 'data');
    running.child.stdout.destroy();
    assert.equal(await running.ended, 0);
    assert.equal(running.stderr, '');
  });

  it('exits with 2 and one line for a file that is no recording, as replay does', async () => {
    for (const args of [['export', '--csv'], ['replay']]) {
      const { status, stdout, stderr } = await runRobobridge([...args, ROBOBRIDGE]);
      assert.deepEqual([status, stdout], [2, '']);
      assert.match(stderr, /^[^\n]*not an MCAP file[^\n]*\n$/);
    }
  });
});
