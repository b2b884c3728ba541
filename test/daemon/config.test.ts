import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readConfiguration } from '../../src/daemon/config/configuration.js';
import { makePlan } from '../../src/daemon/plan.js';
import { readSettings } from '../../src/daemon/config/settings.js';
import { InputError } from '../../src/support/errors.js';
import { loadWorld } from '../../src/world/load.js';
import { projectPath, temporaryFolder } from '../support/processes.js';

function configFile(content, neighbours = {}) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(neighbours)) writeFileSync(join(folder, name), text);
  const path = join(folder, 'config.json');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

describe('the configuration', () => {
  it('opens a version 1 file and its profile whole', () => {
    const folder = projectPath('test/cli/fixtures/version-1');
    const expected = {
      world: projectPath('worlds/classroom.json'),
      host: '0.0.0.0',
      port: 44445,
      'web-host': '0.0.0.0',
      'web-port': 8080,
      'web-token': 's3cret',
      'aseba-port': 33333,
      advertise: true,
      sensors: 'merged',
      'command-timeout': 2.5,
      'fix-timeout': 3,
      margin: 4,
      'edge-stop': false,
      allow: ['192.168.1.0/24'],
      'allow-origin': ['https://lab.example'],
      seed: 7,
      noise: false,
      record: `${folder}/runs/`,
      duration: 3600,
      demo: true,
      'state-dir': `${folder}/state`,
      'log-level': 'debug',
    };
    const config = readConfiguration({ config: `${folder}/config.json` });
    for (const [name, value] of Object.entries(expected)) assert.deepEqual(config[name], value, name);
    const [epuck, thymio] = config.devices;
    assert.deepEqual([thymio.address.path, thymio.node, thymio.edgeStop], ['/dev/ttyACM0', 1234, true]);
    assert.deepEqual(
      [epuck.robot, epuck.address.addressOrName, epuck.sensors],
      ['Epuck-01', '24:0a:c4:81:10:2e', 'real'],
    );
    assert.deepEqual(epuck.profile, {
      name: `${folder}/profile.json`,
      family: 'epuck',
      description: 'e-puck 3012, with a serial module',
      robot: 'epuck',
      protocol: 'asercom',
      wheelScale: 0.01257,
      trim: -0.004,
      axle: 5.3,
      topSpeed: 900,
      motorLag: 0.05,
      pollRate: 25,
      deadManTimeout: 0.6,
      edgeBelow: 120,
      usb: [{ vendor: '0403', product: '6001' }],
      ble: { service: 'fff0', write: 'fff2', notify: 'fff1' },
    });
  });

  it('puts flags over the file, and the file over the defaults', () => {
    const config = configFile({
      world: 'gone.json',
      seed: 5,
      port: 1,
      noise: false,
      device: ['/dev/a', 'tcp:'],
    });
    const flags = { config, world: 'maze', port: ['2', '0'], noise: true, device: ['emulated'] };
    const { world, seed, port, noise, devices, 'web-port': webPort } = readConfiguration(flags);
    assert.deepEqual([world, seed, port, noise, webPort], ['maze', 5, 0, true, 44480]);
    assert.deepEqual(
      devices.map(({ label }) => label),
      ['emulated'],
    );
  });

  it('counts its paths from its own folder, and those of flags from the current one', () => {
    const config = configFile({ world: 'lab.json', device: 'tty', record: 'a.mcap' }, { 'lab.json': '' });
    const { world, devices, record } = readConfiguration({ config });
    assert.deepEqual(
      [world, devices[0].address.path, record],
      ['lab.json', 'tty', 'a.mcap'].map((name) => join(dirname(config), name)),
    );
    assert.equal(
      readConfiguration({ config, device: ['tty'] }).devices[0].address.path,
      join(process.cwd(), 'tty'),
    );
  });

  for (const world of ['maze.json', 'maze']) {
    it(`takes "${world}" from beside the file before the shipped one`, () => {
      const config = configFile({ world }, { 'maze.json': '' });
      assert.equal(readSettings({ config }).world, join(dirname(config), 'maze.json'));
      assert.equal(readSettings({ config: configFile({ world }) }).world, projectPath('worlds/maze.json'));
    });
  }

  it('reads a file from Windows, with comments, camel case and quoted numbers', () => {
    const config = configFile('\ufeff{\r\n  // the viewer\r\n  "webPort": "8080",\r\n}\r\n');
    assert.equal(readSettings({ config })['web-port'], 8080);
  });

  for (const [line, expected] of [
    ['"devices": []', /:3:1: .*unknown field "devices". Did you mean "device"\?/],
    ['"sensors": "merge"', /:3:12: .*Did you mean "merged"\?/],
    ['"port": 70000', /:3:9: .*70000, but it must be at most 65535/],
    ['"margin": "1,5"', /:3:11: .*must be a finite number, such as 12.5/],
    ['"noise": "no"', /:3:10: .*must be true or false/],
    ['"web-token": "sésame"', /:3:14: .*only ASCII/],
    ['"no-noise": true', /:3:13: .*must be written "noise": false/],
    ['"version": 2', /:3:12: .*must be 1/],
    ['"seed": 1, "seed": 2', /:3:12: .*"seed" is given twice/],
    ['"web-port": 1, "webPort": 2', /:3:27: .*"web-port" is given twice/],
    ['"seed": 1 "port": 2', /:3:11: .*a comma is missing/],
    ['"device": ["emulated",\n"emulted"]', /:4:1: .*Did you mean "emulated"\?/],
    ['"device": "/dev/a?profile=epuk"', /:3:11: There is no profile/],
    ['"device": "/dev/a?profile=bad.json"', /:3:11: .*bad.json:1:16: .*Did you mean "axle"\?/],
    ['"allow": ["192.168.1"]', /:3:11: .*192.168.1/],
    ['"allowOrigin": ["a b"]', /:3:17: .*a b/],
  ]) {
    it(`points at the mistake in ${JSON.stringify(line)}`, () => {
      const config = configFile(`{\n"world": "sumo.json",\n${line}\n}`, {
        'bad.json': '{"version": 1, "axel": 5}',
      });
      assert.throws(
        () => readConfiguration({ config }),
        (error) =>
          error instanceof InputError && error.message.startsWith(config) && expected.test(error.message),
      );
    });
  }

  it('points at a world that is missing or mistyped', () => {
    const read = (text) => () => readConfiguration({ config: configFile(text, { 'room-12.json': '' }) });
    assert.throws(read('{}'), /config.json:1:1: .*"world" is missing/);
    assert.throws(read('{\n"world": "room12.json"}'), /config.json:2:10: .*Did you mean "room-12.json"\?/);
    assert.throws(read('{"world": "summo"}'), /Did you mean "sumo.json"\?/);
    assert.throws(read('{"world": "summo.json"}'), /Did you mean "sumo.json"\?/);
  });

  it('points at a device that the world has no robot for', () => {
    const config = configFile('{"world": "sumo.json", "device": [\n"emulated",\n"Thymio-2=emulated"]}');
    const read = readConfiguration({ config });
    assert.throws(
      () => makePlan(read, loadWorld(read.world).world),
      /config.json:3:1: .*Did you mean "Thymio-02"/,
    );
  });

  it('names a bad flag as a flag', () => {
    assert.throws(() => readSettings({ port: 'x' }), /"--port" is "x"/);
  });

  it('never shows a token or a password in a refusal', () => {
    for (const flags of [
      { 'web-token': 'my s3cret' },
      { 'tdm-password': 's3crét' },
      { device: ['rtsp://admin:s3cret@127.0.0.1/'] },
      ...[
        '{"web-token": "my s3cret"}',
        '{"webToken": ["s3cret"]}',
        '{"tdm-password": 35353}',
        '{"camera": {"url": "rtsp://127.0.0.1/password=s3cret"}}',
        '{"web-token": s3cret}',
        '{"web-token":\n\'s3cret\'}',
        '{"web-token" "s3cret"}',
        '{"web-token": "s3cret}',
        '{"web-token: s3cret"\n, "camera": "rtsp://a\\s3cret"}',
        '{"camera": "rtsp://a\\s3cret"}',
        '[{"web-token": "s3cret"}]',
      ].map((text) => ({ config: configFile(text) })),
    ]) {
      assert.throws(
        () => readConfiguration({ world: 'sumo.json', ...flags }),
        ({ message }) => !/s3cr|35353/.test(message) || assert.fail(message),
      );
    }
    assert.throws(() => readSettings({ 'web-token': 'a b' }), /"--web-token" must have only ASCII/);
  });
});
