import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { EmulatedEpuck } from '../../src/devices/epuck/emulator/epuck.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { afterTest, eventually, runRobobridge, startRobobridge } from '../support/processes.js';
import { epuck, thymio } from '../support/worlds.js';

/** An e-puck never stops by itself, so whatever stops it was the daemon. */
async function rollingEpuck(options) {
  const robot = new EmulatedEpuck();
  const server = createServer((socket) => {
    robot.connect((bytes) => socket.write(bytes));
    socket.on('data', (bytes) => robot.receive(bytes)).on('error', () => undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  const device = `E=tcp://127.0.0.1:${server.address().port}`;
  const daemon = await startDaemon(
    ['--world', worldFile([epuck('E', 100, 100)]), '--device', device, '--command-timeout', '0'],
    options,
  );
  const client = await daemon.client('E');
  await eventually(async () => (await client.setSpeed(5, -5)) && robot.chassis.targets.left > 0);
  return { daemon, isAtRest: () => robot.chassis.targets.left === 0 && robot.chassis.targets.right === 0 };
}

describe('the daemon', () => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    it(`stops the wheels before it ends on ${signal}`, async () => {
      const { daemon, isAtRest } = await rollingEpuck();
      assert.equal(await daemon.stop(signal), 0);
      await eventually(isAtRest);
    });
  }

  it('stops the wheels before Ctrl-Z suspends it, and keeps them stopped', async function () {
    if (process.platform !== 'linux') this.skip();
    const { daemon, isAtRest } = await rollingEpuck();
    const { pid } = daemon.child;
    process.kill(pid, 'SIGTSTP');
    await eventually(() => readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') T '));
    await eventually(isAtRest);
    process.kill(pid, 'SIGCONT');
    assert.equal((await daemon.state()).stopped, true);
  });

  for (const fault of ['throw new Error("planted")', 'Promise.reject(new Error("planted"))']) {
    it(`stops the wheels before it ends on ${fault}`, async () => {
      const plant = `data:text/javascript,${encodeURIComponent(`process.on('SIGUSR2', () => { ${fault}; })`)}`;
      const { daemon, isAtRest } = await rollingEpuck({
        env: { ...process.env, NODE_OPTIONS: `--import=${plant}` },
      });
      assert.equal(await daemon.stop('SIGUSR2'), 1);
      assert.match(daemon.stderr, /planted/);
      await eventually(isAtRest);
    });
  }

  it('counts every device when there are too many', async () => {
    const devices = Array(4).fill(['--device', 'emulated']).flat();
    const { status, stderr } = await runRobobridge([
      '--world',
      'sumo',
      '--port',
      '0',
      '--web-port',
      '0',
      ...devices,
    ]);
    assert.equal(status, 2);
    assert.match(stderr, /more devices than robots: 4 against 2/);
  });

  it('is stopped, resumed, asked and freed from the command line', async () => {
    const { daemon, isAtRest } = await rollingEpuck();
    const command = (...args) => runRobobridge([...args, '--web-port', String(daemon.webPort)]);
    assert.equal((await command('stop')).status, 0);
    await eventually(isAtRest);
    assert.match(
      (await command('status')).stdout,
      /^EMERGENCY STOP.*\nROBOT .*\nE +epuck +tcp:\S+ +online +[\d.]+ ms +RobWorld client/,
    );
    await command('resume');
    await command('release', 'E');
    const { stopped, robots } = await daemon.state();
    assert.deepEqual([stopped, robots[0].controller], [false, null]);
    const unknown = await command('identify', 'e');
    assert.deepEqual([unknown.status, unknown.stderr], [1, 'There is no robot "e". Did you mean "E"?\n']);

    await daemon.stop();
    const unanswered = await command('stop');
    assert.equal(unanswered.status, 1);
    assert.match(unanswered.stderr, /^No robobridge answers on [^\n]*\n$/);
  });

  it('drives what "robobridge emulate" serves, and goes on without an absent device', async () => {
    const [, address] = await startRobobridge(['emulate', 'thymio2', '--listen', '0']).printed(
      /--device (\S+)/,
    );
    const world = worldFile([thymio('A', 50, 50), thymio('B', 50, 150)]);
    const daemon = await startDaemon(['--world', world, '--device', '/nonexistent/tty', '--device', address]);
    await daemon.linkIs('A', 'online');
    const client = await daemon.client('A');
    await eventually(async () => (await client.setSpeed(10, 10)) && (await client.getSensors()).pos[0] > 52);
    assert.equal((await daemon.robot('B')).device, null);
    assert.equal(daemon.stderr.match(/nonexistent.*--device emulated/g).length, 1);
  });

  it('ends by itself after --duration', async () => {
    const daemon = await startDaemon(['--world', 'sumo.json', '--duration', '0.3']);
    assert.deepEqual([await daemon.ended, JSON.parse(daemon.stdout).ready], [0, true]);
  });

  it('gives a taken port a cure in one line', async () => {
    const { port } = await startDaemon(['--world', 'sumo.json']);
    const { status, stderr } = await runRobobridge([
      '--world',
      'sumo.json',
      '--port',
      String(port),
      '--web-port',
      '0',
    ]);
    assert.equal(status, 1);
    assert.match(stderr, /^Cannot listen on 127.0.0.1:\d+: the port is taken.*--port.\n$/);
  });

  for (const [args, message] of [
    [[], /No world is given/],
    [['stpo'], /Did you mean "stop"/],
    [['--world', 'sumo.json', '--prot', '1'], /Unknown argument: prot/],
    [
      ['--world', 'sumo.json', '--command-timeout', 'soon'],
      /"--command-timeout" is "soon", but it must be a finite number/,
    ],
    [['--world', 'sumo.json', '--device', 'Thymio-1=emulated'], /Did you mean "Thymio-01"/],
    [['--world', 'nowhere.json'], /nowhere.json: cannot be read/],
  ]) {
    it(`refuses "${args.join(' ')}" with status 2 and one line`, async () => {
      const { status, stdout, stderr } = await runRobobridge(args);
      assert.deepEqual([status, stdout, stderr.split('\n').length], [2, '', 2]);
      assert.match(stderr, message);
    });
  }
});
