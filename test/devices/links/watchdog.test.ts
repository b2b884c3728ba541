import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveEpuck } from '../../support/epuck-server.js';
import { eventually, projectPath, start, temporaryFolder } from '../../support/processes.js';
import { epuck, worldText } from '../../support/worlds.js';

const WORLD = worldText([epuck('E', 20, 50)], { width: 1000 });

async function overPseudoTerminal() {
  const { robot, port } = await serveEpuck();
  const address = join(temporaryFolder(), 'port');
  start('socat', [`pty,raw,echo=0,link=${address}`, `tcp:127.0.0.1:${port},nodelay`]);
  await eventually(() => existsSync(address));
  return { robot, address };
}

async function overWifi() {
  const { robot, address } = await serveEpuck({ protocol: 'epuck2-wifi' });
  return { robot, address: `${address}?profile=epuck2-wifi` };
}

/** A script that drives an e-puck of this process, and then runs each line that it is sent. */
async function drivingScript(serve = serveEpuck) {
  const { robot, address } = await serve();
  const source = `
    import { createInterface } from 'node:readline';
    import { openSession } from 'robobridge';
    const open = () => openSession({ world: ${WORLD}, devices: ['${address}'], commandTimeout: 0 });
    let session = await open();
    const drive = (speed) => session.robot('E').setSpeed(speed, speed);
    const compute = (seconds) => { for (const end = Date.now() + 1000 * seconds; Date.now() < end; ); };
    for await (const line of createInterface({ input: process.stdin })) await eval('(async () => {' + line + '})()');`;
  const script = start(process.execPath, ['--input-type=module', '-e', source], { cwd: projectPath('') });
  let steps = 0;
  const isTurning = () => robot.chassis.targets.left !== 0;
  /** Resolves when the code has begun. */
  function begin(code) {
    script.child.stdin.write(`console.log('step ${++steps}.'); ${code}\n`);
    return script.printed(new RegExp(`step ${steps}\\.`));
  }
  const drive = () => eventually(() => isTurning() || begin('drive(5)').then(() => false));
  await drive();
  return Object.assign(script, { begin, drive, isTurning, stopped: () => eventually(() => !isTurning()) });
}

async function assertStaysStill({ isTurning }) {
  for (let look = 0; look < 50; look++) assert.ok(!(await sleep(10).then(isTurning)));
}

describe('an e-puck’s watchdog', () => {
  for (const [link, serve] of Object.entries({
    TCP: serveEpuck,
    WiFi: overWifi,
    serial: overPseudoTerminal,
  })) {
    it(`stops it over ${link} while the process is suspended, until a new command`, async function () {
      if (link === 'serial' && spawnSync('socat', ['-V']).error) this.skip();
      const script = await drivingScript(serve);
      script.child.kill('SIGSTOP');
      await script.stopped();
      script.child.kill('SIGCONT');
      await assertStaysStill(script);
      await script.drive();
    });
  }

  it('stops it during a calculation of under a second, and says so', async () => {
    const script = await drivingScript();
    await script.begin('compute(0.7); drive(6)');
    await script.stopped();
    await script.printed(/E .*(so the watchdog stopped it|cannot keep up)/);
    await assertStaysStill(script);
  });

  it('stops it when the process is killed, and then ends', async () => {
    const script = await drivingScript();
    const watchdog = childOf(script);
    await script.stop('SIGKILL');
    await script.stopped();
    await eventually(() => !existsSync(`/proc/${watchdog}/fd/3`));
  });

  it('is replaced if it dies, with the robot stopped', async () => {
    const script = await drivingScript();
    process.kill(childOf(script), 'SIGKILL');
    await script.printed(/its watchdog process has ended/);
    await script.stopped();
    await script.drive();
    await script.stop('SIGKILL');
    await script.stopped();
  });

  const childOf = ({ child: { pid } }) => parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
});

describe('Ctrl-C', () => {
  it('ends a script that hangs, whose robot has stopped by then', async () => {
    const script = await drivingScript();
    await script.begin('for (;;) drive(5);');
    await script.stopped();
    assert.equal(await script.stop('SIGINT'), 'SIGINT');
  });

  it('ends a script that hangs in its second session', async () => {
    const script = await drivingScript();
    await script.begin('await session.close(); session = await open()');
    await script.begin('for (;;);');
    assert.equal(await script.stop('SIGINT'), 'SIGINT');
  });

  it('is left to a script’s own listener, however late, and also after its session', async () => {
    const script = await drivingScript();
    await script.begin(`let count = 0; process.on('SIGINT', () => console.log('heard', ++count))`);
    await script.begin('compute(2.5)');
    script.child.kill('SIGINT');
    await script.printed(/heard 1/);
    await script.begin('await session.close()');
    await script.begin('');
    script.child.kill('SIGINT');
    await script.printed(/heard 2/);
  });
});
