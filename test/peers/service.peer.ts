import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { AT_REST } from '../../src/geometry/wheels.js';
import { startDaemon } from '../support/daemon.js';
import { serveEpuck } from '../support/epuck-server.js';
import { bootSystemd } from '../support/private-systemd.js';
import { startPlayground } from '../support/playground.js';
import {
  afterTest,
  eventually,
  runRobobridge,
  start,
  startRobobridge,
  temporaryFolder,
} from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import { epuck, worldText } from '../support/worlds.js';

const PRINT_DATAGRAMS = `
import socket, sys
server = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
server.bind(sys.argv[1])
while True: print(server.recv(4096).decode())`;

describeWithPeers('the service, to systemd’s own tools', () => {
  async function installedUnit(name = 'robobridge.service') {
    const root = temporaryFolder();
    assert.equal((await runRobobridge(['install-service', '--root', root])).status, 0);
    return { root, unit: join(root, 'etc/systemd/system', name) };
  }
  const analyze = (...args) => spawnSync('systemd-analyze', args, { encoding: 'utf8' });

  for (const name of ['robobridge.service', 'robobridge-rfcomm@.service']) {
    it(`verifies ${name} without a remark`, async () => {
      const { status, stdout, stderr } = analyze('verify', (await installedUnit(name)).unit);
      assert.deepEqual([status, stdout + stderr], [0, '']);
    });
  }

  it('is rated 3.0 or lower', async () => {
    const { stdout } = analyze('security', '--offline=true', (await installedUnit()).unit);
    assert.ok(Number(/Overall exposure level.*: ([\d.]+)/.exec(stdout)[1]) <= 3, stdout);
  });

  it('gets a user in dialout and video', async () => {
    const { root } = await installedUnit();
    assert.equal(spawnSync('systemd-sysusers', ['--root', root]).status, 0);
    assert.match(readFileSync(join(root, 'etc/passwd'), 'utf8'), /^robobridge:.*nologin$/m);
    assert.match(readFileSync(join(root, 'etc/group'), 'utf8'), /^dialout:.*:robobridge$/m);
    assert.match(readFileSync(join(root, 'etc/group'), 'utf8'), /^video:.*:robobridge$/m);
  });

  it('says that it is ready, and feeds the watchdog only while it runs', async () => {
    const path = join(temporaryFolder(), 'notify');
    const socket = start('python3', ['-uc', PRINT_DATAGRAMS, path]);
    await eventually(() => existsSync(path));
    const env = { ...process.env, NOTIFY_SOCKET: path, WATCHDOG_USEC: '400000' };
    const daemon = await startDaemon(['--world', 'sumo.json'], { env });
    const feeds = () => socket.stdout.split('WATCHDOG=1').length - 1;
    await socket.printed(/READY=1/);
    await eventually(() => feeds() >= 3);

    const { pid } = daemon.child;
    const stateOf = (id) => /\) (\S)/.exec(readFileSync(`/proc/${id}/stat`, 'utf8'))[1];
    const children = () => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    daemon.child.kill('SIGSTOP');
    await eventually(() => stateOf(pid) === 'T' && children().every((child) => stateOf(child) === 'Z'));
    const before = feeds();
    await sleep(1000);
    // The last one may still have been on its way through the socket.
    assert.ok(feeds() <= before + 1);
    daemon.child.kill('SIGCONT');
    await eventually(() => feeds() > before + 3);
    assert.doesNotMatch(daemon.stderr, /systemd-notify failed/);
  });
});

describeWithPeers('robobridge stop-devices', () => {
  it('stops Aseba’s own Thymio at once, and gives up on an e-puck that stays silent', async () => {
    const thymio = await startPlayground();
    const silent = createServer((socket) => socket.on('error', () => undefined).resume());
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => silent.close());
    const folder = temporaryFolder();
    const spec = parseDeviceSpec(`tcp://127.0.0.1:${silent.address().port}`);
    writeFileSync(
      join(folder, 'devices.json'),
      JSON.stringify({ version: 1, devices: [{ spec, type: 'epuck' }] }),
    );
    writeFileSync(join(folder, 'config.json'), JSON.stringify({ device: thymio.path, 'state-dir': '.' }));

    const stopping = startRobobridge(['stop-devices', '--config', join(folder, 'config.json')]);
    await stopping.printed(/thymio: stopped\./);
    assert.equal(stopping.stderr, '');
    assert.equal(await stopping.ended, 1);
    assert.match(stopping.stderr, /error: tcp:.* may still be moving.*\n1 of 2 devices/);
  });
});

describeWithPeers('the service, under a real systemd', function () {
  this.timeout(300_000);
  const ROBOBRIDGE = [process.execPath, '/opt/robo bridge/bin/robobridge.js'];
  let system;
  const show = async (name) => (await system.run('systemctl', 'show', 'robobridge', '-P', name)).stdout;
  const journal = async (...args) =>
    (await system.run('journalctl', '-t', 'robobridge', '-o', 'cat', ...args)).stdout;
  const write = (name, text) => writeFileSync(join(system.root, 'etc/robobridge', name), text);
  const state = async () =>
    JSON.parse((await system.run(...ROBOBRIDGE, 'status', '--json')).stdout || 'null');

  async function succeed(...command) {
    const { status, stdout, stderr } = await system.run(...command);
    assert.equal(status, 0, `${stdout}\n${stderr}\n${await journal()}`);
  }

  beforeEach(async () => {
    system = await bootSystemd();
    await succeed(...ROBOBRIDGE, 'install-service');
  });

  it('runs with no robot, confined, and keeps its stop through a reload and a restart', async () => {
    const status = (await system.run('cat', `/proc/${await show('MainPID')}/status`)).stdout;
    for (const line of [/^Uid:\s+[1-9]/m, /^Groups:.*\b20\b/m, /^CapEff:\s+0+2000$/m, /^Seccomp:\s+2$/m]) {
      assert.match(status, line);
    }
    assert.equal(await show('UnitFileState'), 'enabled');
    await succeed(...ROBOBRIDGE, 'stop');
    await succeed('systemctl', 'reload', 'robobridge');
    await eventually(async () => /Reloaded/.test(await journal()));
    await succeed('systemctl', 'restart', 'robobridge');
    assert.equal((await state()).stopped, true);
    assert.match(await journal('-p', 'warning..warning'), /^(Emergency stop: .*\n?)+$/);
    assert.match(await journal('-p', 'info..info'), /^Viewer and web API: /m);

    write('config.json', '{"wrold": "sumo.json"}');
    assert.notEqual((await system.run('systemctl', 'reload', 'robobridge')).status, 0);
    assert.equal(await show('SubState'), 'running');
    await system.run('systemctl', 'restart', 'robobridge');
    await eventually(async () => (await show('ActiveState')) === 'failed');
    assert.match(await journal('-p', 'err'), /config.json:1:2: .*Did you mean "world"/);
  });

  it('reads a camera through ffmpeg, announces itself and records, all confined', async () => {
    const stream = ['-f', 'lavfi', '-i', 'color=white:size=320x240:rate=5', '-f', 'mpjpeg', '-listen', '1'];
    // It serves one client only, and on a busy machine the daemon may open it again.
    const again = ['-pRestart=always', '-pStartLimitIntervalSec=0'];
    await succeed('systemd-run', ...again, 'ffmpeg', '-re', ...stream, 'http://127.0.0.1:8000');
    const camera = { camera: 'http://127.0.0.1:8000', 'camera-height': 150 };
    const zeroconf = { host: '127.0.0.1', 'aseba-port': 33333, advertise: true };
    write(
      'config.json',
      JSON.stringify({ world: 'sumo.json', record: '/var/lib/robobridge/runs', ...camera, ...zeroconf }),
    );
    const multicast = 'UDP4-RECV:5353,reuseaddr,ip-add-membership=224.0.0.251:127.0.0.1';
    await succeed('systemd-run', 'socat', '-u', multicast, 'CREATE:/heard');
    await succeed('systemctl', 'restart', 'robobridge');

    await eventually(async () => (await state()).camera.size?.[0] === 320);
    await eventually(() => readFileSync(join(system.root, 'heard')).includes('_aseba'));
    assert.equal((await state()).recording.state, 'recording');
    const video = (await system.run('getent', 'group', 'video')).stdout.split(':')[2];
    const status = (await system.run('cat', `/proc/${await show('MainPID')}/status`)).stdout;
    assert.match(status, new RegExp(`^Groups:.*\\b${video}\\b`, 'm'));
    assert.match(
      (await system.run(...ROBOBRIDGE, 'doctor')).stdout,
      /^ok +Groups +The service is in dialout and video/m,
    );
  });

  it('keeps trying while its port is taken', async () => {
    await succeed('systemctl', 'stop', 'robobridge');
    const squatter = system.start('socat', '-dd', 'TCP-LISTEN:44480,bind=127.0.0.1,reuseaddr', '-');
    await squatter.printed(/listening/);
    await system.run('systemctl', 'start', 'robobridge');
    assert.equal(await show('StartLimitIntervalUSec'), '0');
    assert.match(await journal('-p', 'err'), /the port is taken/);
    await succeed('socat', '/dev/null', 'TCP:127.0.0.1:44480');
    await eventually(async () => (await show('SubState')) === 'running');
  });

  it('is not installed from a Node in a home folder, nor from a closed one', async () => {
    for (const [folder, reason] of [
      ['/home/pi', /\/home is hidden/],
      ['/opt/closed', /may not open \/opt\/closed\./],
    ]) {
      await succeed('install', '-d', '-m', '750', folder);
      await succeed('cp', process.execPath, folder);
      const { status, stderr } = await system.run(`${folder}/node`, ROBOBRIDGE[1], 'install-service');
      assert.equal(status, 1);
      assert.match(stderr, reason);
    }
    assert.doesNotMatch(await show('ExecStart'), /home|closed/);
  });

  it('stops an e-puck on a serial port after a kill and after a hang, and comes back', async () => {
    const { robot, port } = await serveEpuck();
    start('socat', [`UNIX-LISTEN:${system.root}/cable`, `TCP:127.0.0.1:${port},nodelay`]);
    await eventually(() => existsSync(`${system.root}/cable`));
    system.start('systemd-run', 'socat', 'PTY,link=/dev/ttyACM0,rawer,group=dialout,mode=660', 'UNIX:/cable');
    write('lab.json', worldText([epuck('E', 100, 100)]));
    write('config.json', JSON.stringify({ world: 'lab.json', device: '/dev/ttyACM0', 'command-timeout': 0 }));
    await succeed('systemctl', 'restart', 'robobridge');

    for (const [restarts, signal] of ['KILL', 'STOP'].entries()) {
      await eventually(async () => (await state())?.robots[0].device?.state === 'online');
      await eventually(async () => (await show('SubState')) === 'running');
      const client = system.start('socat', '-', 'TCP:127.0.0.1:44444');
      client.child.stdin.write('{"connect":"E"}\n{"cmd":"setSpeed","leftSpeed":5,"rightSpeed":-5}\n');
      await eventually(() => robot.board.speeds.left > 0);

      const stops = async () => (await journal()).split('/dev/ttyACM0: stopped.').length;
      const before = await stops();
      // To its children too, so that none of them can tidy up.
      await succeed('systemctl', 'kill', `--signal=${signal}`, 'robobridge');
      await eventually(async () => (await stops()) > before);
      assert.deepEqual(robot.board.speeds, AT_REST);
      await eventually(async () => (await show('NRestarts')) === String(restarts + 1));
      client.child.stdin.destroy();
    }
    assert.match((await system.run('journalctl', '-o', 'cat')).stdout, /Watchdog timeout/);
  });
});
