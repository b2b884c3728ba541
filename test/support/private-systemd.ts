import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterTest, eventually, projectPath, start, temporaryFolder } from './processes.js';

function removeCgroup(path) {
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) removeCgroup(join(path, entry.name));
  }
  rmdirSync(path);
}

/** A real systemd with its own files, processes and network, which ends with the test. It needs root. */
export async function bootSystemd() {
  const root = temporaryFolder();
  const [hierarchy] = execFileSync('findmnt', ['-nt', 'cgroup2', '-o', 'TARGET'], { encoding: 'utf8' }).split(
    '\n',
  );
  const [, ours] = /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'));
  const cgroup = mkdtempSync(join(hierarchy, ours, 'robobridge-'));
  afterTest(async () => {
    await eventually(() => readFileSync(join(cgroup, 'cgroup.events'), 'utf8').includes('populated 0'));
    removeCgroup(cgroup);
  });
  const boot = start('sh', [projectPath('test/support/boot-systemd.sh'), root, cgroup, projectPath('.')]);
  afterTest(() => boot.stop('SIGKILL'));

  const firstProcess = join(cgroup, 'init.scope/cgroup.procs');
  const pid = await eventually(
    () =>
      existsSync(firstProcess) &&
      readFileSync(firstProcess, 'utf8')
        .split('\n')
        .find((id) => id && Number(id) !== boot.child.pid),
    () => `systemd to start:\n${boot.stderr}`,
  );
  const inside = (...command) =>
    start('nsenter', ['--target', pid, '--all', ...command], { env: { PATH: '/usr/sbin:/usr/bin' } });
  const run = async (...command) => {
    const running = inside(...command);
    return { status: await running.ended, stdout: running.stdout.trim(), stderr: running.stderr };
  };
  await eventually(async () => (await run('systemctl', 'is-active', 'multi-user.target')).status === 0);
  return { root, start: inside, run };
}
