import assert from 'node:assert/strict';
import { chmodSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, projectPath, start, temporaryFolder } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';

async function pseudoTerminal() {
  const path = join(temporaryFolder(), 'port');
  chmodSync(dirname(path), 0o755);
  start('socat', [`pty,raw,echo=0,mode=666,link=${path}`, 'pipe']);
  await eventually(() => existsSync(path));
  return path;
}

function holder(path, PATH = '/usr/bin:/bin') {
  const script = projectPath('test/support/serial-holder.ts');
  const running = start(process.execPath, ['--import=tsx', script, path], { env: { ...process.env, PATH } });
  const answers = () => running.stdout.split('\n').slice(0, -1);
  async function ask(step) {
    const before = answers().length;
    running.child.stdin.write(`${step}\n`);
    await eventually(
      () => answers().length > before,
      () => running.stderr,
    );
    return answers().at(-1);
  }
  return Object.assign(running, { ask });
}

describeWithPeers('a serial port on a pseudo-terminal', () => {
  it('is barred to a program that ignores flock, until it is closed or its holder is killed', async () => {
    const path = await pseudoTerminal();
    const [first, second] = [holder(path), holder(path)];
    for (let round = 0; round < 3; round++) {
      assert.equal(await first.ask('open'), 'done');
      await eventually(async () => (await second.ask('intrude')).includes('EBUSY'));
      assert.match(await second.ask('open'), /the port is busy/);
      if (round < 2) assert.equal(await first.ask('close'), 'done');
    }
    await first.stop('SIGKILL');
    await eventually(async () => (await second.ask('open')) === 'done');
    assert.equal(first.stderr, '');
  });

  it('is opened with a warning where there is no Perl', async () => {
    const alone = holder(await pseudoTerminal(), '/nowhere');
    assert.equal(await alone.ask('open'), 'done');
    await alone.printed(/other programs cannot be kept from opening this port/);
    assert.equal(await alone.ask('close'), 'done');
  });
});
