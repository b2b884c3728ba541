import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { eventually } from '../support/processes.js';
import {
  arenaWith,
  isInFullView,
  itInChromium,
  openPanel,
  PHONE,
  PHONE_ON_ITS_SIDE,
  select,
  showsText,
  stage,
} from './pages.js';

describe('the viewer on a phone', () => {
  for (const [way, context] of Object.entries({ upright: PHONE, 'on its side': PHONE_ON_ITS_SIDE })) {
    itInChromium(`has the pad, the stop and the token form in view, ${way}`, async () => {
      const arena = new StagedArena();
      arena.robot('real').device.poseUncertain = true;
      const { page, spot } = await stage({ arena, context, token: 'sesame' });
      await page.touchscreen.tap(...spot(72, 20));
      await showsText(page, '#selected-name', 'real');
      await page.tap('#reset');
      for (const selector of ['#token-form', '#token', '#token-form [type=button]', '#pad', '#stop'])
        assert.ok(await isInFullView(page, selector), selector);
      assert.ok((await page.locator('#token').boundingBox()).width > 70);
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), context.viewport.width);
      await openPanel(page, 'Program');
      await page.locator('.cm-content').waitFor();
      for (const selector of ['#run', '#stop-program'])
        assert.ok(await isInFullView(page, selector), selector);
      await page.tap('#stop');
      await eventually(() => arena.calls.some(([call]) => call === 'stop'));
    });
  }

  for (const [width, height] of [
    [320, 568],
    [568, 320],
  ]) {
    itInChromium(
      `keeps the arena, Resume and the token form clear of stacked notices, at ${width} x ${height}`,
      async () => {
        const recording = { state: 'failed', file: 'run.mcap', bytes: 1, fault: 'the disk is full' };
        const arena = Object.assign(arenaWith({ recording }), { stopped: true });
        arena.robot('real').device.mayBeMoving = true;
        const { page } = await stage({
          arena,
          context: { ...PHONE, viewport: { width, height } },
          token: 'sesame',
        });
        await page.locator('#recording-failed').waitFor();
        for (const selector of ['#arena', '#runaways', '#resume'])
          assert.ok(await isInFullView(page, selector), selector);
        assert.ok((await page.locator('#arena').boundingBox()).height > 110);
        assert.ok((await page.locator('#resume').boundingBox()).height >= 44);
        assert.equal(await page.evaluate('document.documentElement.scrollWidth'), width);
        Object.assign(recording, { state: 'recording', fault: null });
        await page.locator('#mark').waitFor();
        assert.equal(await page.evaluate('document.documentElement.scrollWidth'), width);
        await page.tap('#resume');
        await page.locator('#token').waitFor();
        for (const selector of ['#token-form', '#token-form .primary', '#resume', '#stop'])
          assert.ok(await isInFullView(page, selector), selector);
      },
    );
  }

  itInChromium('speaks of no keys', async () => {
    const { page } = await stage({ context: PHONE });
    const keys = /key|Ctrl|Esc|Space|click|scroll/i;
    assert.doesNotMatch(await page.innerText('#page'), keys);
    await select(page, 'real');
    await page.locator('#pad').waitFor();
    assert.doesNotMatch(await page.innerText('#page'), keys);
  });
});
