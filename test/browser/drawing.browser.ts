import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { deviceState, robotState } from '../support/states.js';
import { eventually } from '../support/processes.js';
import { drag, select, showsColor, showsText, useChromium } from './browser.js';

const RED = [255, 0, 0];
const WHITE = [255, 255, 255];
const EPUCK_GREEN = [0, 178, 0];

describe('what the viewer shows', () => {
  const { stage } = useChromium();

  it('draws the ground the right way up, and bodies and robots to scale', async () => {
    const arena = new StagedArena();
    const pixels = [...Array(8).fill([0, 0, 255, 0]), ...Array(8).fill([0, 0, 0, 0])];
    arena.world.ground = { width: 1, height: 16, data: Uint8Array.from(pixels.flat()) };
    const { page, spot } = await stage({ arena });
    await page.click('#show-rays');
    await showsColor(page, spot(5, 75), [0, 0, 255]);
    await showsColor(page, spot(54.5, 62.5), RED);
    await showsColor(page, spot(55.6, 62.5), [0, 0, 255]);
    // A Thymio reaches 8 cm ahead of its axle, but only 3 cm behind it.
    await showsColor(page, spot(27.2, 21.2), [249, 249, 249]);
    await showsColor(page, spot(17.7, 21), [249, 249, 249]);
    await showsColor(page, spot(16.2, 21), [0, 0, 0]);
  });

  it('follows a robot, with its trail, its rays and its LEDs', async () => {
    const arena = new StagedArena();
    arena.robots = [robotState('puck', { type: 'epuck', pos: [25, 35] })];
    const { page, spot } = await stage({ arena });
    await showsColor(page, spot(27.6, 35), EPUCK_GREEN);
    arena.robots[0].pos = [37, 35];
    await showsColor(page, spot(39.6, 35), EPUCK_GREEN);
    await showsColor(page, spot(27, 34.95), [179, 212, 250]);
    const onRay = spot(37, 47);
    await showsColor(page, onRay, [253, 236, 233]);
    await page.click('#show-rays');
    await showsColor(page, onRay, WHITE);
    arena.robots[0].leds = [1];
    await showsColor(page, spot(40.3, 35), [255, 42, 42]);
  });

  it('tells physical and offline robots apart, and lists their links', async () => {
    const { page, spot, arena } = await stage();
    await showsColor(page, spot(67, 20), [11, 148, 132]);
    await showsText(page, '.row', /real.*physical · online.*No controller.*12 ms · 3.9 V/);
    await showsText(page, '.row', /virtual.*Thymio II.*virtual/);
    arena.robot('real').device = deviceState({ state: 'offline', fault: 'Plug it in.', mayBeMoving: true });
    await showsText(page, '.row', 'physical · offline');
    await showsColor(page, spot(69, 22.5), [204, 209, 217]);
    await select(page, 'real');
    await showsText(page, '#warnings', /may still be moving.*Plug it in\./s);
    arena.stopped = true;
    await showsText(page, '#stopped', 'perhaps still moving: real');
  });

  it('shows sensors, speeds, the reason for a limit and the camera', async () => {
    const arena = new StagedArena();
    Object.assign(arena.robot('real'), { command: [10, 9], speed: [1, 2], limit: 'held by an obstacle' });
    arena.robots.push(robotState('puck', { type: 'epuck', pos: [50, 40] }));
    arena.camera = (name) =>
      name === 'puck'
        ? Array(60)
            .fill([...WHITE, 255])
            .fill([...RED, 255], 0, 30)
        : [];
    const { page } = await stage({ arena });
    await select(page, 'real');
    await showsText(page, '#speeds', /Commanded10.09.0.*Measured1.02.0/);
    await showsText(page, '#limit', 'held by an obstacle');
    await showsText(page, '.gauge', /^22533$/);
    await select(page, 'puck');
    await page.locator('#camera').waitFor();
    const { x, y, width } = await page.locator('#camera').boundingBox();
    await showsColor(page, [x + 0.75 * width, y + 10], RED);
    await showsColor(page, [x + 0.25 * width, y + 10], WHITE);
  });

  it('pans and zooms, and fits the arena again', async () => {
    const { page, spot } = await stage();
    await drag(page, spot(45, 40), spot(25, 40));
    await showsColor(page, spot(34, 62), RED);
    await page.keyboard.press('0');
    await showsColor(page, spot(54, 62), RED);
    await page.mouse.move(...spot(50, 60));
    await page.mouse.wheel(0, -150);
    await showsColor(page, spot(56, 62), RED);
  });

  it('keeps hostile names as text', async () => {
    const arena = new StagedArena();
    const name = '<img src=x onerror="document.title=1">/../?#%"';
    arena.robots = [
      robotState(name, { controller: name, limit: name, device: deviceState({ fault: name }) }),
    ];
    const { page } = await stage({ arena });
    await select(page, name);
    await page.click('#release');
    await eventually(() => arena.calls.length > 0);
    assert.deepEqual(arena.calls, [['release', name]]);
    assert.equal(await page.textContent('#selected-name'), name);
    assert.equal(await page.locator('aside img, main img').count(), 0);
  });

  it('finds one robot among 1,000', async () => {
    const arena = new StagedArena();
    arena.robots = Array.from({ length: 1000 }, (_, index) => robotState(`r${index}`));
    const { page } = await stage({ arena });
    await showsText(page, '#more', '951 more');
    await page.fill('#search', 'R987');
    await select(page, 'r987');
    await showsText(page, '#selected-name', 'r987');
  });

  it('fits a phone, with the emergency stop in view', async () => {
    const context = { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true };
    const { page, spot, arena } = await stage({ context });
    await page.touchscreen.tap(...spot(72, 20));
    await showsText(page, '#selected-name', 'real');
    assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);
    await page.touchscreen.tap(180, 605);
    await eventually(() => arena.calls.some(([call]) => call === 'stop'));
  });

  it('keeps room for the arena and the panel on a phone that lies on its side', async () => {
    const { page } = await stage({ context: { viewport: { width: 667, height: 375 }, isMobile: true } });
    for (const selector of ['#arena', 'aside']) {
      assert.ok((await page.locator(selector).boundingBox()).height > 300, selector);
    }
    assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 667);
  });
});
