import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StateFolder } from '../../src/daemon/state/folder.js';
import { PoseNote } from '../../src/daemon/state/pose-note.js';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually, runRobobridge, temporaryFolder } from '../support/processes.js';
import { recordingLog, startRig } from '../support/rig.js';
import { box, thymio, worldOf } from '../support/worlds.js';

const ELEMENTS = [thymio('R', 50, 100), box(150, 0, 5, 200)];
const MINUTE = 60_000;

/** A run in which the robot drives 20 cm, and which then ends without a word. */
async function firstRun({ stops = true } = {}) {
  const folder = new StateFolder(temporaryFolder(), recordingLog());
  const rig = await startRig(ELEMENTS, { real: { R: {} } });
  const note = new PoseNote(folder, worldOf(ELEMENTS), rig.log, () => 0);
  note.keep(rig.bridge);
  rig.drive('R', 10);
  await rig.clock.advance(2);
  if (stops) rig.drive('R', 0);
  await rig.clock.advance(stops ? 1 : 0);
  await folder.untilWritten();
  return { folder, x: rig.twin('R').x };
}

async function secondRun(folder, { after = MINUTE, elements = ELEMENTS, query = '' } = {}) {
  const log = recordingLog();
  const { savedPoses } = new PoseNote(folder, worldOf(elements), log, () => after);
  const rig = await startRig(elements, { real: { R: { query } }, savedPoses });
  const { pos, device } = rig.state('R');
  return { rig, x: pos[0], device, said: [...log.lines, ...rig.log.lines].join('\n') };
}

describe('a real robot’s pose after a restart', () => {
  it('is where the last run left it', async () => {
    const first = await firstRun();
    const { x, device, said } = await secondRun(first.folder, { after: 4.9 * MINUTE });
    assertNear([first.x, x], [70, first.x], 0.6);
    assert.deepEqual([device.poseFrom, device.poseUncertain], ['last run', false]);
    assert.match(said, /R is .* assumed to be where the last run left it/);
  });

  it('is uncertain if the robot was moving, until it is put on its mark', async () => {
    const { rig, device, said } = await secondRun((await firstRun({ stops: false })).folder);
    assert.equal(said.match(/may have moved unseen/g).length, 1);
    assert.deepEqual([device.poseFrom, device.poseUncertain], ['last run', true]);
    assert.deepEqual(rig.bridge.placeOnMark(), ['R']);
    const placed = rig.state('R');
    assert.deepEqual(
      [placed.pos, placed.device.poseFrom, placed.device.poseUncertain],
      [[50, 100], 'placed', false],
    );
  });

  for (const [title, options, reason] of [
    ['over five minutes later', { after: 5.1 * MINUTE }, /over 5 minutes old/],
    ['in another world', { elements: [ELEMENTS[0], box(140, 0, 5, 200)] }, /another world/],
    ['with another device', { query: '?node=1' }, /start mark/],
  ]) {
    it(`is its start mark ${title}`, async () => {
      const { x, device, said } = await secondRun((await firstRun()).folder, options);
      assert.deepEqual([x, device.poseFrom], [50, 'start mark']);
      assert.match(said, reason);
      assert.match(said, /R is .* assumed to be on its start mark/);
    });
  }

  for (const [title, meanwhile, x] of [
    ['is where the last run left it for a robot that is reached soon', (rig) => rig.clock.advance(3), 70],
    ['is its start mark for a robot that is reached too late', (rig) => rig.clock.advance(8), 50],
    [
      'is its start mark once another world has been loaded',
      (rig) => rig.bridge.load(worldOf([ELEMENTS[0]])),
      50,
    ],
    [
      'is its start mark for a robot that gets its device a second time',
      async (rig, reach) => rig.clock.settle(rig.fleet.remove(reach())),
      50,
    ],
  ]) {
    it(title, async () => {
      const note = new PoseNote(
        (await firstRun()).folder,
        worldOf(ELEMENTS),
        recordingLog(),
        () => 4.9 * MINUTE,
      );
      const rig = await startRig(ELEMENTS, { savedPoses: note.savedPoses });
      const reach = () => rig.fleet.add([parseDeviceSpec('R=emulated')])[0];
      await meanwhile(rig, reach);
      reach();
      assertNear(rig.twin('R').x, x, 0.6);
    });
  }

  it('is not handed on to a third run under another world’s name', async () => {
    const { folder } = await firstRun();
    const elements = [...ELEMENTS, thymio('S', 50, 50)];
    const rig = await startRig(ELEMENTS);
    const close = new PoseNote(folder, worldOf(ELEMENTS), rig.log, () => 0).keep(rig.bridge);
    rig.bridge.load(worldOf(elements));
    rig.fleet.add([parseDeviceSpec('S=emulated')]);
    await rig.clock.advance(0.2);
    await close();
    assert.equal((await secondRun(folder, { elements })).device.poseFrom, 'start mark');
  });

  it('is its start mark, with a warning, if the file is damaged', async () => {
    const { folder } = await firstRun();
    writeFileSync(join(folder.path, 'poses.json'), '{"version":1,"wor');
    const { x, said } = await secondRun(folder);
    assert.equal(x, 50);
    assert.match(said, /warn: .*poses.json is damaged/);
  });

  it('outlives kill -9 of the daemon, and status and place speak of it', async () => {
    const folder = temporaryFolder();
    const flags = ['--world', worldFile(ELEMENTS), '--device', 'emulated', '--state-dir', folder];
    const first = await startDaemon(flags);
    await first.linkIs('R', 'online');
    await first.api('PUT', '/api/robots/R/pose', { pos: [130, 60], angle: 90 });
    await eventually(() => readFileSync(join(folder, 'poses.json'), { flag: 'a+' }).includes('[130,60]'));
    await first.stop('SIGKILL');

    const second = await startDaemon(flags);
    await second.linkIs('R', 'online');
    const command = async (...args) =>
      (await runRobobridge([...args, '--web-port', String(second.webPort)])).stdout;
    assert.deepEqual((await second.robot('R')).pos, [130, 60]);
    assert.match(await command('status'), /from where the last run left it/);
    assert.equal(await command('place'), 'R is on its start mark.\n');
    assert.deepEqual((await second.robot('R')).pos, [50, 100]);
    assert.doesNotMatch(second.stderr, /Without a state folder/);
  });

  it('is said to be lost without a state folder', async () => {
    const daemon = await startDaemon(['--world', worldFile(ELEMENTS), '--device', 'emulated', '--no-state']);
    assert.equal(daemon.stderr.match(/neither the robots’ poses nor the emergency stop outlive/g).length, 1);
  });
});
