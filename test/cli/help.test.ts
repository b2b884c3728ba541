import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { OPTION_NAMES } from '../../src/daemon/config/options.js';
import { projectPath, ROBOBRIDGE, runRobobridge, start, temporaryFolder } from '../support/processes.js';

describe('the command line', () => {
  it('has help with examples and every option', async () => {
    const { status, stdout } = await runRobobridge(['--help']);
    assert.equal(status, 0);
    assert.match(stdout, /Examples:\n +robobridge --world sumo.json/);
    for (const name of OPTION_NAMES) assert.ok(stdout.includes(`--${name} `), name);
  });

  it('prints its version', async () => {
    const { version } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
    assert.deepEqual(await runRobobridge(['--version']), { status: 0, stdout: `${version}\n`, stderr: '' });
  });

  it('completes commands and options in bash, from any folder', async () => {
    const folder = temporaryFolder();
    symlinkSync(ROBOBRIDGE, join(folder, 'robobridge'));
    const script = `
      source <(robobridge completion)
      handler=$(complete -p robobridge | sed 's/.*-F \\([^ ]*\\).*/\\1/')
      offer() { COMP_WORDS=(robobridge "$@"); COMP_CWORD=$#; $handler; echo "\${COMPREPLY[*]}"; }
      cd /; offer sto; offer --web-p; offer install-service --r; offer --world ''`;
    const env = { ...process.env, SHELL: '/bin/bash', PATH: `${folder}:${process.env.PATH}` };
    const shell = start('bash', ['-c', script], { env, cwd: folder });
    await shell.ended;
    assert.equal(shell.stdout + shell.stderr, 'stop stop-devices\n--web-port\n--root\n\n');
  });
});
