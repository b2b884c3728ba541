import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { defaultStateFolder } from '../../src/daemon/state/folder.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { temporaryFolder } from '../support/processes.js';

describe('the state folder that nobody has named', () => {
  const start = (...flags) => startDaemon(['--world', 'sumo.json', ...flags], { env: process.env });

  it('keeps the emergency stop through a crash, and from a daemon that runs beside it', async () => {
    const first = await start();
    await first.api('POST', '/api/stop');
    assert.equal((await (await start()).state()).stopped, false);
    await first.stop('SIGKILL');
    assert.equal((await (await start()).state()).stopped, true);
  });

  it('goes by the viewer’s address', () => {
    const home = join(process.env.XDG_STATE_HOME, 'robobridge');
    assert.deepEqual(
      [
        defaultStateFolder('0.0.0.0', 44480),
        defaultStateFolder('127.0.0.1', 81),
        defaultStateFolder('::1', 81),
      ],
      ['port-44480', 'port-81', 'port-81-%3A%3A1'].map((name) => join(home, name)),
    );
  });

  it('is not made under --no-state or in lockstep', async () => {
    const env = { ...process.env, STATE_DIRECTORY: temporaryFolder() };
    const daemons = [
      await startDaemon(['--world', 'sumo.json', '--no-state'], { env }),
      await start('--lockstep'),
    ];
    for (const { api } of daemons) await api('POST', '/api/stop');
    assert.deepEqual([readdirSync(env.XDG_STATE_HOME), readdirSync(env.STATE_DIRECTORY)], [[], []]);
  });

  it('costs only a warning if it cannot be made', async () => {
    const env = { ...process.env, XDG_STATE_HOME: worldFile([]) };
    const { stderr } = await startDaemon(['--world', 'sumo.json'], { env });
    assert.match(stderr, /state folder cannot be used .* a restart lifts the emergency stop/);
  });
});
