import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readDeviceNote } from '../../src/daemon/state/device-note.js';
import { StateFolder } from '../../src/daemon/state/folder.js';
import { findKnownDevices } from '../../src/daemon/stop-devices.js';
import { AT_REST } from '../../src/geometry/wheels.js';
import { startDaemon } from '../support/daemon.js';
import { serveEpuck } from '../support/epuck-server.js';
import { eventually, runRobobridge, startRobobridge, temporaryFolder } from '../support/processes.js';
import { epuck, thymio, worldText } from '../support/worlds.js';

function lab(config, files = {}) {
  const folder = temporaryFolder();
  const path = (name) => join(folder, name);
  const world = worldText([epuck('E', 50, 100), thymio('T', 150, 100)]);
  const text = typeof config === 'string' ? config : JSON.stringify({ world: 'lab.json', ...config });
  for (const [name, content] of Object.entries({ 'config.json': text, 'lab.json': world, ...files })) {
    writeFileSync(path(name), content);
  }
  return { config: path('config.json'), path };
}

describe('robobridge stop-devices', () => {
  it('stops the e-puck of a killed daemon whose files are gone, as soon as it is back in reach', async () => {
    const { robot, address, cutOff, restore } = await serveEpuck({ protocol: 'epuck2-wifi' });
    const other = await serveEpuck();
    const { config, path } = lab(
      { device: `${address}?profile=mine.json`, 'command-timeout': 0 },
      { 'mine.json': '{"version": 1, "extends": "epuck2-wifi"}' },
    );
    const env = { ...process.env, STATE_DIRECTORY: path('state'), SERVICE_RESULT: 'signal' };
    const daemon = await startDaemon(['--config', config], { env });
    await eventually(async () => (await daemon.robot('E')).device?.state === 'online');
    await (await daemon.client('E')).setSpeed(5, -5);
    await eventually(() => robot.board.speeds.left > 0);
    await eventually(() => readDeviceNote(new StateFolder(path('state'))).length > 0);
    // Not even its watchdog reaches it.
    cutOff();
    await daemon.stop('SIGKILL');
    for (const name of ['lab.json', 'mine.json']) rmSync(path(name));
    writeFileSync(config, `{"device": "${other.address}", "seed": oops`);

    const stopping = startRobobridge(['stop-devices', '--config', config], { env });
    await stopping.printed(/stopped/);
    assert.ok(robot.board.speeds.left > 0);
    restore();
    assert.equal(await stopping.ended, 0, stopping.stderr);
    assert.deepEqual(robot.board.speeds, AT_REST);
  });

  it('reaches every robot that is there, and names the one that is not', async () => {
    const epucks = [await serveEpuck(), await serveEpuck()];
    for (const { robot } of epucks) robot.board.speeds = { left: 300, right: 300 };
    const { config } = lab({ device: ['unplugged', 'emulated', ...epucks.map(({ address }) => address)] });
    const { status, stdout, stderr } = await runRobobridge(['stop-devices', '--config', config]);
    for (const { robot, address } of epucks) {
      assert.deepEqual(robot.board.speeds, AT_REST);
      assert.ok(stdout.includes(`${address}: stopped.`));
    }
    assert.equal(status, 1);
    assert.match(stderr, /unplugged: there is no such device.*\n1 of 3 devices could not be reached.\n$/);
  });

  it('does not claim success without a list of robots', async () => {
    const { status, stderr } = await runRobobridge(['stop-devices', '--config', lab({}).path('gone.json')]);
    assert.equal(status, 2);
    assert.match(stderr, /gone.json: cannot be read/);
  });

  it('stops what it can with a damaged note, names the file, and does not claim success', async () => {
    const { robot, address } = await serveEpuck();
    robot.board.speeds = { left: 300, right: 300 };
    const { config } = lab({ device: address, 'state-dir': '.' }, { 'devices.json': '{"version": 1}' });
    const { status, stderr } = await runRobobridge(['stop-devices', '--config', config]);
    assert.deepEqual([status, robot.board.speeds], [2, AT_REST]);
    assert.match(stderr, /devices.json is damaged.*\n.*Look at them.\n$/);
  });

  it('says when it had nothing to do, or was given a state folder that is not there', async () => {
    const { config, path } = lab({});
    const stop = (...flags) => runRobobridge(['stop-devices', '--config', config, ...flags]);
    const [idle, mistyped] = await Promise.all([stop(), stop('--state-dir', path('sate'))]);
    assert.deepEqual([idle.status, idle.stdout], [0, 'There is no real robot to stop.\n']);
    assert.equal(mistyped.status, 2);
    assert.match(mistyped.stderr, /There is no state folder .*sate/);
  });

  describe('without a note from the daemon', () => {
    function find({ config }) {
      const warnings = [];
      const { others, doubt } = findKnownDevices(config, undefined, {
        warn: (line) => warnings.push(line),
      });
      const found = others.map(({ spec, type }) =>
        [spec.label, type, spec.profile?.name].filter(Boolean).join(' '),
      );
      return { found, complete: doubt === undefined, warnings: warnings.length };
    }

    it('takes each type from the world, so that a silent Thymio gets no e-puck’s bytes', () => {
      const expected = { found: ['/dev/a thymio2', '/dev/b epuck'], complete: true, warnings: 0 };
      assert.deepEqual(find(lab({ device: ['T=/dev/a', 'E=/dev/b'] })), expected);
    });

    it('goes on without the world, a profile, a setting or a garbled note', () => {
      const device = ['T=/dev/a?profile=bad.json&node=7', 'tcp://127.0.0.1:1?profile=epuck2-wifi&egde=on'];
      const files = { 'lab.json': '[', 'bad.json': '{', 'devices.json': '{"version": 1, "devices": [3]}' };
      assert.deepEqual(find(lab({ device, port: 'x', colour: 1, 'state-dir': '.' }, files)), {
        found: ['/dev/a?node=7', 'tcp://127.0.0.1:1 epuck2-wifi'],
        complete: false,
        warnings: 4,
      });
    });

    for (const text of [
      '{"seed": 1 "device": ["/dev/a" "/dev/b"]}',
      '{"device": ["/dev/a", "/dev/b"',
      '{"device": ["/dev/a", 7, "/dev/b"]}',
      '{"device": ["/dev/a", "tcp:", "/dev/b"]}',
    ]) {
      it(`makes out what it can in ${text}`, () => {
        const { found, complete } = find(lab(text));
        assert.deepEqual([found, complete], [['/dev/a', '/dev/b'], false]);
      });
    }
  });
});
