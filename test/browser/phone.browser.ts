import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { eventually } from '../support/processes.js';
import { isInFullView, openPanel, PHONE, PHONE_ON_ITS_SIDE, showsText, stage } from './pages.js';

describe('the viewer on a phone', () => {
  for (const [way, context] of Object.entries({ upright: PHONE, 'on its side': PHONE_ON_ITS_SIDE })) {
    it(`has the pad, the stop and the token form in view, ${way}`, async () => {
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
});
