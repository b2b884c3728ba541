import assert from 'node:assert/strict';
import { join } from 'node:path';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually, startRobobridge, temporaryFolder } from '../support/processes.js';
import { thymio } from '../support/worlds.js';
import { drag, select, showsColor, showsText, spotsOn, open, openPanel } from './pages.js';

const ARENA = { width: 100, height: 80 };

describe('the viewer of the built command', () => {
  it('drives an emulated physical robot until the emergency stop', async () => {
    const daemon = await startDaemon([
      '--world',
      worldFile([thymio('a', 20, 20)], ARENA),
      '--device',
      'emulated',
    ]);
    const page = await open(daemon.url);
    await showsText(page, '.row', 'physical · online');
    await select(page, 'a');
    // A loaded machine may stop the robot for safety, after which it needs a fresh press.
    await eventually(async () => {
      await page.keyboard.press('ArrowUp', { delay: 300 });
      return (await daemon.robot('a')).pos[0] > 22;
    });
    await page.keyboard.down('ArrowUp');
    await page.keyboard.press('Space');
    await showsText(page, '#limit', 'emergency stop');
    await page.click('#resume');
    await showsText(page, '#status', 'Live');
    await page.keyboard.down('ArrowUp');
    const { command, device } = await daemon.robot('a');
    assert.deepEqual([...command, ...device.sent], [0, 0, 0, 0]);
  });

  it('replays a recording in which a robot was dragged', async () => {
    const file = join(temporaryFolder(), 'run.mcap');
    const daemon = await startDaemon(['--world', worldFile([thymio('a', 20, 20)], ARENA), '--record', file]);
    const live = await open(daemon.url);
    const liveSpot = await spotsOn(live, ARENA);
    await drag(live, liveSpot(20, 20), liveSpot(65, 55));
    await eventually(async () => (await daemon.robot('a')).pos[0] > 64);
    assertNear((await daemon.robot('a')).pos, [65, 55], 0.3);
    const { time } = await daemon.state();
    await eventually(async () => (await daemon.state()).time > time + 0.5);
    await daemon.stop();

    const replay = startRobobridge(['replay', file, '--web-port', '0']);
    const page = await open((await replay.printed(/http:\/\/127\.0\.0\.1:\d+/))[0]);
    await page.locator('#seek').waitFor();
    await page.press('#seek', 'End');
    await showsText(page, '#play', 'Play');
    const spot = await spotsOn(page, ARENA);
    const wheel = (x, y) => spot(x, y + 4.7);
    await showsColor(page, wheel(65, 55), [72, 79, 91]);
    await page.press('#seek', 'Home');
    await showsColor(page, wheel(20, 20), [72, 79, 91]);
  });

  it('shows that it records, takes marks, lists events, and flags them in the replay', async () => {
    const file = join(temporaryFolder(), 'run.mcap');
    const world = worldFile([thymio('a', 20, 20)], ARENA);
    const daemon = await startDaemon(['--world', world, '--device', 'emulated', '--record', file]);
    const page = await open(daemon.url);
    await showsText(page, '#recording', 'Recording');
    await daemon.client('a');
    await select(page, 'a');
    await page.keyboard.press('ArrowUp');
    await openPanel(page, 'Events');
    await page.getByLabel('A mark in the recording').fill('first try');
    await page.keyboard.press('Enter');
    await showsText(page, '#message', 'Marked: first try');
    await page.click('#stop');
    await showsText(page, '#events', /^Emergency stop.*first try.*a was refused.*is busy.*a is online/);
    await page.click('#mark');
    await showsText(page, '#events li', /^Mark.*at 0:/);
    await daemon.stop();

    const replay = startRobobridge(['replay', file, '--web-port', '0']);
    const played = await open((await replay.printed(/http:\/\/127\.0\.0\.1:\d+/))[0]);
    await played.locator('#marks [title*="first try"]').waitFor();
    await played.locator('#stops [title*="emergency stop"]').waitFor();
  });
});
