import assert from 'node:assert/strict';
import { systemClock } from '../../src/support/clock.js';
import { serve, StagedArena, stagedPlayback } from '../servers/web/stage.js';
import { robotState } from '../support/states.js';
import { eventually } from '../support/processes.js';
import { drag, select, showsColor, showsText, useChromium } from './browser.js';

describe("the viewer's connection", () => {
  const { stage } = useChromium();

  it('says that the daemon is gone, and shows the one that comes back', async () => {
    const { page, server, port } = await stage();
    await server.close();
    await showsText(page, '#lost', 'No connection');
    await page.keyboard.press('Space');
    await showsText(page, '#message', 'did not confirm');

    const arena = new StagedArena();
    arena.robots = [robotState('newcomer')];
    await serve({ arena, port, clock: systemClock });
    await showsText(page, '.row', 'newcomer');
    assert.equal(await page.isVisible('#lost'), false);
  });

  it('notices a daemon that falls silent without closing', async () => {
    let frozen = false;
    const after = (seconds, action) => systemClock.after(frozen ? 600 : seconds, action);
    const { page } = await stage({ clock: { now: systemClock.now, after } });
    frozen = true;
    await showsText(page, '#lost', 'No connection');
  });

  it('shows another world once it is loaded, and keeps the selection', async () => {
    const { page, spot, arena } = await stage();
    await select(page, 'real');
    arena.world = { ...arena.world, color: [0, 0, 255, 255] };
    arena.emit('world');
    await showsColor(page, spot(5, 75), [0, 0, 255]);
    await page.locator('#inspector').waitFor();
  });

  it('pauses, seeks and speeds up a replay, and changes nothing else', async () => {
    const arena = new StagedArena();
    const playback = stagedPlayback(arena);
    const { page, spot } = await stage({ arena, playback, controls: undefined });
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
});
