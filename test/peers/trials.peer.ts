import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { projectPath, ROBOBRIDGE, start, temporaryFolder } from '../support/processes.js';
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

  it('fail with the reason alone where the disk takes no recording', async () => {
    const sumo = ['--world', 'sumo.json', '--program', projectPath('examples/sumo.aesl')];
    const folder = temporaryFolder();
    for (const [option, reason] of [
      ['ro', /that place is read-only/],
      ['size=8k', /seed-\d.mcap could not be written: the disk is full/],
    ]) {
      const script = `mount -t tmpfs -o ${option} none "$0" && exec "$@" --record "$0"`;
      const command = [process.execPath, ROBOBRIDGE, 'run', ...sumo, '--seeds', '1-3', '--jobs', '1'];
      const running = start('unshare', [
        '--mount',
        '--map-root-user',
        'sh',
        '-c',
        script,
        folder,
        ...command,
      ]);
      assert.notEqual(await running.ended, 0);
      assert.match(running.stderr, reason);
      assert.doesNotMatch(running.stderr, /^ +at /m);
    }
  });
});
