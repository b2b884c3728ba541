import assert from 'node:assert/strict';
import { THYMIO } from '../../src/models/built-in.js';
import { StagedArena } from '../servers/web/stage.js';
import { assertNear } from '../support/assertions.js';
import { eventually } from '../support/processes.js';
import { cornersOnScreen, drag, hides, itInChromium, showsColor, showsText, stage } from './pages.js';

/** On a slow machine the controls may have faded meanwhile. */
async function wake(page) {
  await page.keyboard.press('Shift');
  await page.locator('.controls-shown').waitFor();
}

async function dragCorner(page, from, to) {
  await wake(page);
  await drag(page, from, to);
}

describe("the projector's view", () => {
  const cornerIsAt = (page, index, [x, y]) =>
    eventually(async () => {
      const corner = (await cornersOnScreen(page))[index];
      return Math.hypot(corner[0] - x, corner[1] - y) < 0.5;
    });

  it('fits the arena to four corners, marks the physical robot, and remembers', async () => {
    const arena = new StagedArena();
    arena.bodies[0].pos = [54, 42];
    const { page } = await stage({ arena, address: '?projector' });
    assert.equal(await page.isVisible('aside'), false);
    const first = await cornersOnScreen(page);
    const table = [
      [400, 100],
      [800, 100],
      [1100, 600],
      [100, 600],
    ];
    for (const [index, corner] of table.entries()) await dragCorner(page, first[index], corner);
    await page.locator('.corner').first().press('ArrowRight');
    await cornerIsAt(page, 0, [401, 100]);

    await page.reload();
    await cornerIsAt(page, 0, [401, 100]);
    assertNear((await cornersOnScreen(page)).slice(1), table.slice(1), 0.5);
    // The arena's middle lies where the diagonals cross, and not halfway down.
    await showsColor(page, [602, 241], [255, 0, 0]);
    await showsColor(page, [380, 110], [0, 0, 0]);
    await showsColor(page, [830, 200], [255, 255, 255]);
    // The back of the physical robot's outline, at (67, 20).
    await showsColor(page, [724, 373], [11, 148, 132]);

    await wake(page);
    await page.click('#reset-corners');
    await cornerIsAt(page, 0, first[0]);
    await page.keyboard.press('Escape');
    await page.locator('aside').waitFor();
  });

  it('keeps a corner from folding the picture over', async () => {
    const { page } = await stage({ address: '?projector' });
    const [topLeft, , bottomRight] = await cornersOnScreen(page);
    await dragCorner(page, topLeft, [bottomRight[0] - 30, bottomRight[1] - 30]);
    await eventually(async () => (await cornersOnScreen(page))[0][0] > topLeft[0] + 100);
    assert.ok((await cornersOnScreen(page))[0][0] < 640);
  });

  it('moves a corner by as much as the pointer, wherever it was grabbed', async () => {
    const { page } = await stage({ address: '?projector' });
    const [[x, y]] = await cornersOnScreen(page);
    await dragCorner(page, [x + 15, y + 10], [x + 18, y + 10]);
    await cornerIsAt(page, 0, [x + 3, y]);
  });

  it('says when the fit was made for another window, as after a reload in full screen', async () => {
    const { page } = await stage({ address: '?projector' });
    await page.locator('.corner').first().press('ArrowRight');
    const fitted = await cornersOnScreen(page);
    await page.setViewportSize({ width: 1280, height: 700 });
    await page.reload();
    await showsText(page, '#other-window', 'Full screen');
    await page.setViewportSize({ width: 1280, height: 800 });
    await hides(page, '#other-window');
    await cornerIsAt(page, 3, fitted[3]);
  });

  it('keeps the warning the right way round after a nudge or a turn, until all four corners are moved', async () => {
    const { page } = await stage({ address: '?projector' });
    const nudge = (index) => page.locator('.corner').nth(index).press('ArrowRight');
    await nudge(0);
    await page.setViewportSize({ width: 1280, height: 700 });
    await page.locator('#other-window').waitFor();
    await nudge(1);
    await wake(page);
    await page.getByText('Turn').click();
    await page.reload();
    await page.locator('#other-window').waitFor();
    await page.setViewportSize({ width: 1280, height: 800 });
    await hides(page, '#other-window');

    await page.setViewportSize({ width: 1000, height: 700 });
    await page.locator('#other-window').waitFor();
    for (const index of [0, 1, 2, 3]) await nudge(index);
    await hides(page, '#other-window');
  });

  it('gives the fit back after a double click on "Reset corners"', async () => {
    const { page } = await stage({ address: '?projector' });
    await page.locator('.corner').first().press('Shift+ArrowRight');
    await cornerIsAt(page, 0, [190, 32]);
    await wake(page);
    await page.dblclick('#reset-corners');
    await cornerIsAt(page, 0, [180, 32]);
    await page.getByRole('button', { name: 'Undo' }).click();
    await cornerIsAt(page, 0, [190, 32]);
  });

  it('opens the fit that the first release stored', async () => {
    const { page } = await stage({ address: '?projector' });
    const stored = '[{"x":0.25,"y":0.1},{"x":0.9,"y":0.1},{"x":0.9,"y":0.9},{"x":0.1,"y":0.9}]';
    await page.evaluate((text) => localStorage.setItem('robobridge.corners.v1.100x80', text), stored);
    await page.reload();
    await cornerIsAt(page, 0, [320, 80]);
  });

  itInChromium('takes no click on a button that has faded, and undoes a reset of the corners', async () => {
    const { page } = await stage({ address: '?projector', context: { hasTouch: true } });
    await page.locator('.corner').first().press('Shift+ArrowRight');
    const [fitted] = await cornersOnScreen(page);
    const { x, y } = await page.locator('#reset-corners').boundingBox();
    await page.evaluate(
      '{ const now = performance.now.bind(performance); performance.now = () => now() + 5000; }',
    );
    await page.locator('.controls-hidden').waitFor();
    await page.touchscreen.tap(x + 9, y + 9);
    await page.locator('.controls-shown').waitFor();
    assert.deepEqual((await cornersOnScreen(page))[0], fitted);

    await page.touchscreen.tap(x + 9, y + 9);
    await cornerIsAt(page, 0, [fitted[0] - 10, fitted[1]]);
    await page.getByRole('button', { name: 'Undo' }).tap();
    await cornerIsAt(page, 0, fitted);
  });

  it('keeps a start mark on the floor that its robot has left, and paints zones', async () => {
    const arena = new StagedArena();
    arena.world.robots = [{ name: 'real', model: THYMIO, pose: { x: 48, y: 40, angle: 0 } }];
    const centre = { x: 20, y: 60 };
    arena.world.zones = [
      { index: 1, id: 'a', name: 'a', shape: 'circle', centre, radius: 9, color: [0, 255, 0] },
    ];
    const { page } = await stage({ arena, address: '?projector' });
    const spot = (x, y) => [640 + 9.2 * (x - 50), 400 - 9.2 * (y - 40)];
    await showsColor(page, spot(51.95, 40), [37, 131, 240]);
    await showsColor(page, spot(20, 60), [0, 255, 0]);
  });
});
