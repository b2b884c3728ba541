import assert from 'node:assert/strict';
import { join } from 'node:path';
import { build } from 'esbuild';
import { eventually, projectPath, start, temporaryFolder } from '../../support/processes.js';
import { serve } from './client.js';

describe('Mobsya’s own JavaScript client', () => {
  it('lists, locks, loads and runs, sets variables and exchanges events, on both kinds of robot', async () => {
    // Node cannot import the package as it is shipped.
    const outfile = join(temporaryFolder(), 'client.cjs');
    const entryPoints = [projectPath('test/servers/tdm/mobsya-client.js')];
    await build({ entryPoints, outfile, bundle: true, platform: 'node', logLevel: 'error' });
    const lab = await serve({ password: 'ROBOT7' });
    const client = start(process.execPath, [outfile, `ws://127.0.0.1:${lab.server.webSocketPort}`]);
    // Time passes slowly, so that a loaded machine does not make the client look silent.
    const [, seen] = await eventually(
      async () => /^saw (.*)\n/m.exec(client.stdout) ?? (await lab.clock.advance(0.003)),
      () => client.stdout + client.stderr,
    );

    const refusal = 'There is no variable "sped". Declare it at the top, with "var sped".';
    const both = { status: 'available', isMine: true, refusal, pong: [42, -300], speed: 150, last: -7 };
    assert.deepEqual(JSON.parse(seen), [
      { name: 'Virtual', type: 'Simulated Thymio 2', ...both },
      { name: 'Real', type: 'Thymio 2', ...both },
    ]);
    assert.ok(lab.drives('Real'));
    await client.stop('SIGKILL');
    await lab.until(() => !lab.drives('Real'));
  });
});
