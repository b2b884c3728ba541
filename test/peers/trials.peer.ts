import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath, ROBOBRIDGE, temporaryFolder } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';

const RUN = 'robobridge run --world sumo.json --program examples/sumo.aesl';

describeWithPeers('trials on a cluster', () => {
  it('give the rows of one run, split by GNU parallel or by the Slurm script', () => {
    const cwd = temporaryFolder();
    symlinkSync(ROBOBRIDGE, join(cwd, 'robobridge'));
    symlinkSync(projectPath('examples'), join(cwd, 'examples'));
    const env = { ...process.env, HOME: cwd, PATH: `${cwd}:${process.env.PATH}` };
    const shell = (script) =>
      execFileSync('sh', ['-c', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' });

    const whole = shell(`${RUN} --seeds 1-10`);
    assert.equal(whole.split('\n').length, 22);
    assert.equal(
      shell(`parallel --keep-order ${RUN} --jobs 1 --seeds {} ::: 1-5 6-10 | awk 'NR == 1 || !/^seed,/'`),
      whole,
    );
    const task = (id) => `SEEDS_PER_TASK=5 SLURM_ARRAY_TASK_ID=${id} sh examples/trials.slurm`;
    assert.equal(shell(`${task(1)} && ${task(0)} && cat trials-*.csv`), whole);
  });
});
