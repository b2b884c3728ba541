import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { diagnose } from '../../src/daemon/doctor/diagnose.js';
import { afterTest, runRobobridge, temporaryFolder } from '../support/processes.js';

const file = (path, changes = {}) => ({
  path,
  access: { isOpenToUser: true, group: 'dialout', holders: [], ...changes },
});
const port = (changes) => ({ serialPorts: [file('/dev/ttyACM0', changes)] });
const user = (groups, grantedGroups = groups) => ({ user: { name: 'ada', groups, grantedGroups } });
const VIEWER = { name: 'the viewer', host: '127.0.0.1', port: 44480, option: '--web-port' };
const SERVICE = { service: { groups: ['dialout', 'video'], isRunning: true }, isForService: true };
const HEALTHY = {
  ...user(['dialout', 'video']),
  ...port(),
  isForService: false,
  hasPerl: true,
  modemManager: { isRunning: true, hasOurRules: true },
  bluetooth: { isNeeded: true, hasAdapter: true, isBlocked: false, hasRawSockets: true },
  listeners: [VIEWER],
  camera: {
    label: '/dev/video0',
    file: file('/dev/video0', { group: 'video' }),
    frame: { size: '1280 x 720' },
  },
  folders: [{ option: 'record', path: '/var/lib/robobridge/runs', isWritable: true, freeBytes: 1e10 }],
};
const bluetooth = (changes) => ({ bluetooth: { ...HEALTHY.bluetooth, ...changes } });
const camera = (changes) => ({ camera: { ...HEALTHY.camera, ...changes } });
const folder = (changes) => ({ folders: [{ ...HEALTHY.folders[0], ...changes }] });
const TAKEN = { listeners: [{ ...VIEWER, fault: 'the port is taken.' }] };
const CLOSED = port({ isOpenToUser: false });

describe('the doctor', () => {
  const remarksOn = (changes) =>
    diagnose({ ...HEALTHY, ...changes })
      .filter(({ verdict }) => verdict !== 'ok')
      .map(({ verdict, text }) => `${verdict}: ${text}`)
      .join('\n');

  it('has nothing to say of a healthy machine, nor of a service that has rights which the user lacks', () => {
    assert.equal(remarksOn({}), '');
    assert.equal(
      remarksOn({ ...SERVICE, ...user([]), ...CLOSED, ...bluetooth({ hasRawSockets: false }) }),
      '',
    );
  });

  for (const [machine, changes, expected] of [
    ['no group', { ...user([]), ...CLOSED }, /problem: ada may not open .*usermod -aG dialout ada/],
    ['a group since login', { ...user([], ['dialout']), ...CLOSED }, /problem: .*after this login: log out/],
    ['root’s port', port({ isOpenToUser: false, group: 'root' }), /^problem: .*Install the udev rules/],
    [
      'a port closed to the service',
      { ...SERVICE, ...port({ group: 'uucp' }) },
      /^problem: The service may not/,
    ],
    ['an old service', { ...SERVICE, service: { groups: ['dialout'] } }, /not in video[^]*problem: .*video0/],
    ['an unplugged robot', { serialPorts: [{ path: '/dev/x' }] }, /^problem: \/dev\/x does not exist/],
    [
      'a held port',
      port({ holders: ['thymio-device-m (process 7)'] }),
      /^problem: .*held by thymio-device-m/,
    ],
    ['a port that we hold', port({ holders: ['robobridge (process 7)'] }), /^note: /],
    ['no perl', { hasPerl: false }, /^note: .*apt install perl-base/],
    ['ModemManager', { modemManager: { isRunning: true } }, /^problem: .*disable --now ModemManager/],
    ['no Bluetooth right', bluetooth({ hasRawSockets: false }), /^problem: .*setcap cap_net_raw/],
    ['blocked Bluetooth', bluetooth({ isBlocked: true }), /^problem: .*rfkill unblock/],
    ['no adapter and no need', bluetooth({ hasAdapter: false, isNeeded: false }), /^note: .*no Bluetooth/],
    ['a taken port', TAKEN, /^problem: For the viewer: the port is taken/],
    ['the service’s own port', { ...TAKEN, ...SERVICE }, /^note: .*The service is running/],
    ['no ffmpeg', { ffmpegFault: 'Get it.', ...camera({ frame: undefined }) }, /^problem: Get it.$/],
    ['no ffmpeg and no camera', { ffmpegFault: 'Get it.', camera: undefined }, /^note: Get it.$/],
    [
      'a closed webcam',
      {
        ...user(['dialout']),
        ...camera({ file: file('/dev/video0', { isOpenToUser: false, group: 'video' }) }),
      },
      /^problem: .*usermod -aG video ada/,
    ],
    ['a silent camera', camera({ frame: { fault: 'I/O error' } }), /^problem: .*no frame: I\/O error/],
    ['a closed folder', folder({ isWritable: false }), /^problem: ada may not write/],
    ['a full disk', folder({ freeBytes: 2 ** 21 }), /^note: .*has 2 MB free/],
    [
      'a folder outside the service’s',
      { ...SERVICE, ...folder({ path: '/etc/runs' }) },
      /^problem: .*ReadWritePaths=\/etc\/runs/,
    ],
    [
      'a full folder that was given to the service',
      {
        ...SERVICE,
        service: { ...SERVICE.service, writableFolders: ['/srv'] },
        ...folder({ path: '/srv/runs', freeBytes: 0 }),
      },
      /^note: \/srv\/runs has 0 MB free/,
    ],
  ]) {
    it(`gives the cure for ${machine}`, () => assert.match(remarksOn(changes), expected));
  }

  it('finds what the daemon would refuse in the settings', async () => {
    const flags = [
      '--world=sumo.json',
      '--port=0',
      '--web-port=0',
      '--device=Nobody=emulated',
      '--advertise',
    ];
    const { status, stdout } = await runRobobridge(['doctor', ...flags]);
    assert.match(stdout, /^PROBLEM +Settings .*"Nobody".*\nPROBLEM +Settings +--advertise has nothing/);
    assert.equal(status, 1);
  });

  it('finds a taken port, a held file and unusable folders on this machine, and calls no robot', async () => {
    let calls = 0;
    const server = createServer((socket) => (calls++, socket.destroy()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => server.close());
    const taken = String(server.address().port);
    const tty = join(temporaryFolder(), 'tty');
    const held = openSync(tty, 'w');
    afterTest(() => closeSync(held));
    const devices = ['--device', `tcp://127.0.0.1:${taken}`, '--device', tty];

    const { status, stdout, stderr } = await runRobobridge([
      'doctor',
      '--port',
      '0',
      '--web-port',
      taken,
      ...devices,
      ...['--record', `${tty}-none/run.mcap`, '--state-dir', `${tty}/state`],
    ]);
    assert.match(stdout, /^PROBLEM +Network ports +For the viewer: .*the port is taken.*--web-port/m);
    assert.match(stdout, new RegExp(`^PROBLEM +Serial ports .*tty is held by .*process ${process.pid}`, 'm'));
    assert.match(stdout, /^PROBLEM +Folders .*tty-none does not exist.*\nPROBLEM +Folders .*tty is a file/m);
    assert.match(stderr, /^Found \d problems\.\n$/);
    assert.deepEqual([status, calls], [1, 0]);
  });
});
