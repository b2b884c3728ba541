import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvOf, record } from '../recording/stage.js';
import { driveByExample, fixture } from '../release/release.js';
import { start, temporaryFolder } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';

/** Debian's Python, which sees Debian's python3-matplotlib. */
const PYTHON = '/usr/bin/python3';

describeWithPeers("the first release's Python examples", () => {
  it('sumo.py drives its robot', () => driveByExample(PYTHON, 'sumo.py', ['--world', 'sumo']));

  it("plot.py draws today's export", async () => {
    const picture = join(temporaryFolder(), 'plot.svg');
    const csv = await csvOf(await record((stage) => stage.run(1)));
    const running = start(PYTHON, [fixture('examples/plot.py'), picture]);
    running.child.stdin.end(csv);
    assert.equal(await running.ended, 0, running.stderr);
    assert.match(readFileSync(picture, 'utf8'), />Real \(physical\)</);
  });
});
