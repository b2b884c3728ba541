import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvOf, record, Stage, worldOf } from '../recording/stage.js';
import { projectPath, start, temporaryFolder } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';

/** Debian's Python, which sees Debian's python3-matplotlib. */
const PYTHON = '/usr/bin/python3';

async function plot(input, pythonFlags = []) {
  const picture = join(temporaryFolder(), 'plot.svg');
  const running = start(PYTHON, [...pythonFlags, projectPath('examples/plot.py'), picture]);
  running.child.stdin.on('error', () => undefined).end(input);
  return { picture, status: await running.ended, stderr: running.stderr };
}

describeWithPeers('examples/plot.py', () => {
  it('draws each trial of an export, with names as text', async () => {
    const act = (stage) => {
      for (const label of ['slow, first', 'fast']) {
        stage.tell({ kind: 'mark', label });
        stage.run(1);
      }
    };
    const csv = await csvOf(await record(act, new Stage(worldOf(['Real', 'Zoé $\\x$']))));
    const { picture, status, stderr } = await plot(csv);
    assert.equal(status, 0, stderr);
    const svg = readFileSync(picture, 'utf8');
    for (const text of ['slow, first', 'fast', 'Real (physical)', 'Zoé $\\x$', 'forward speed (cm/s)']) {
      assert.ok(svg.includes(`>${text}<`), text);
    }
  });

  it('says what it needs', async () => {
    assert.match((await plot('', ['-S'])).stderr, /^This needs Matplotlib: .*\n$/);
    assert.match((await plot('a,b\n1,2\n')).stderr, /^The input is not a table from `robobridge export/m);
  });
});
