import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { robotState } from '../support/states.js';
import { catchUp, drag, showsColor, showsText, stage } from './pages.js';

const EPUCK_GREEN = [0, 178, 0];

/** 1,000 Thymios in rows, and an e-puck in a corner. */
function stageSwarm() {
  const arena = new StagedArena();
  arena.world = { ...arena.world, width: 900, height: 600 };
  arena.robots = Array.from({ length: 1000 }, (_, index) => {
    const pos = [80 + 20 * (index % 40), 80 + 20 * Math.floor(index / 40)];
    return robotState(`Thymio-${String(1000 - index).padStart(4, '0')}`, { pos });
  });
  arena.robots.push(robotState('puck', { type: 'epuck', pos: [30, 30] }));
  return stage({ arena });
}

describe('a swarm in the viewer', () => {
  it('finds a robot however its name is typed, and takes a space for no stop', async () => {
    const { page, arena, spot } = await stageSwarm();
    await showsText(page, '#more', '952 more');
    await showsColor(page, spot(83, 82.5), [100, 116, 139]);
    for (const [typed, name] of [
      ['thymio-7', 'Thymio-0007'],
      ['THYMIO 70', 'Thymio-0070'],
      ['987', 'Thymio-0987'],
    ]) {
      await page.fill('#search', '');
      await page.keyboard.type(typed);
      await page.keyboard.press('Enter');
      await showsText(page, '#selected-name', name);
    }
    assert.deepEqual(arena.calls, []);
  });

  it('zooms in on the selected robot, and follows it until the view is dragged', async () => {
    const { page, arena, spot } = await stageSwarm();
    const [x, y] = spot(30, 30);
    await page.mouse.click(x, y);
    for (let count = 0; count < 6; count++) await page.keyboard.press('+');
    await showsColor(page, [x + 22, y], EPUCK_GREEN);

    const box = await page.locator('#arena').boundingBox();
    const [middle, level] = [box.x + box.width / 2, box.y + box.height / 2];
    await page.click('#follow');
    arena.robot('puck').pos = [500, 30];
    await catchUp(page, arena);
    await showsColor(page, [middle + 26, level], EPUCK_GREEN);
    await drag(page, [middle, level + 200], [middle + 100, level + 200]);
    await showsColor(page, [middle + 126, level], EPUCK_GREEN);
    await page.locator('#follow[aria-pressed=false]').waitFor();
  });
});
