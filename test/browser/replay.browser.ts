import assert from 'node:assert/strict';
import { StagedArena, stagedPlayback } from '../servers/web/stage.js';
import { eventually } from '../support/processes.js';
import {
  catchUp,
  drag,
  isInFullView,
  itInChromium,
  openPanel,
  PHONE,
  showsColor,
  showsText,
  stage,
} from './pages.js';

async function stageReplay(changes = {}, context = {}) {
  const arena = new StagedArena();
  const playback = Object.assign(stagedPlayback(arena), changes);
  return { ...(await stage({ arena, playback, controls: undefined, context })), playback };
}

describe('a replay in the viewer', () => {
  it('pauses, seeks and speeds up, and changes nothing else', async () => {
    const { page, spot, arena, playback } = await stageReplay();
    await showsText(page, '#status', 'Replay');
    assert.equal(await page.isVisible('#stop'), false);
    await page.click('#play');
    await showsText(page, '#play', 'Play');
    await page.getByText('trial 1').click();
    await showsText(page, '#clock', '0:20.0');
    await page.click('#seek');
    await eventually(() => Math.abs(arena.time - 30) < 1);
    await page.selectOption('#replay-speed', '4');
    await page.keyboard.press('Space');
    await eventually(() => playback.speed === 4 && !playback.paused);
    await drag(page, spot(50, 60), spot(30, 60));
    await showsColor(page, spot(34, 62), [255, 0, 0]);
    assert.equal(await page.isVisible('#message'), false);
  });

  it('flags marks and safety stops, and no flag covers another', async () => {
    const marks = [10, 10.1, 10.2, 14, 18, 59.9].map((time) => ({ time, label: `a long label for ${time}` }));
    const stops = [{ time: 30, seenAt: 30.05, robot: 'real', reason: 'table edge' }];
    const { page, arena } = await stageReplay({ marks, stops });
    await eventually(async () => (await page.locator('#marks button').count()) === 4);
    const flags = await page.locator('#marks button').all();
    const boxes = await Promise.all(flags.map((flag) => flag.boundingBox()));
    boxes.slice(1).forEach((box, at) => assert.ok(box.x >= boxes[at].x + boxes[at].width));
    for (const time of ['0:10.0', '0:10.1', '0:10.2']) {
      await flags[0].click();
      await showsText(page, '#clock', time);
    }
    await page.getByText('real: table edge').click();
    await eventually(() => arena.time === 30.05);
  });

  itInChromium(
    'gives a mark’s whole label, its events, and what the file lacks, on a phone too',
    async () => {
      const label = 'Group 3 tries the narrow passage again, with the threshold at 2500';
      const stop = { kind: 'safety', time: 30, seenAt: 30.05, robot: 'real', reason: 'table edge' };
      const changes = {
        marks: [{ time: 59.5, label }],
        events: [stop, { kind: 'mark', time: 59.5, seenAt: 59.55, label }],
        notes: ['This recording was cut off.'],
      };
      const { page } = await stageReplay(changes, PHONE);
      await showsText(page, '#replay-notes', 'This recording was cut off.');
      await page.click('#marks button');
      await showsText(page, '#replay-mark', label);
      assert.ok(await isInFullView(page, '#replay-mark'));
      await openPanel(page, 'Events');
      await showsText(page, '#events', /^real was stopped0:30.0table edgeMark0:59.5Group 3/);
      const sought = page.waitForRequest((request) => request.postData() === '{"time":30.05}');
      await page.getByRole('button', { name: '0:30.0' }).click();
      await sought;
    },
  );

  it('draws no trail across a seek', async () => {
    const { page, spot, arena, playback } = await stageReplay();
    await page.click('#show-rays');
    for (const [paused, seconds, x] of [
      [false, 20, 33],
      [true, 0.9, 46],
    ]) {
      playback.paused = paused;
      await catchUp(page, arena);
      arena.time += seconds;
      arena.robot('virtual').pos = [x, 20];
      await showsColor(page, spot(x, 24.7), [72, 79, 91]);
      await showsColor(page, spot(x - 4.5, 19.95), [255, 255, 255]);
    }
  });
});
