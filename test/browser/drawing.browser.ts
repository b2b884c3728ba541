import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { deviceState, robotState } from '../support/states.js';
import { eventually } from '../support/processes.js';
import { drag, hides, select, showsColor, showsText, stage } from './pages.js';

const RED = [255, 0, 0];
const WHITE = [255, 255, 255];
const EPUCK_GREEN = [0, 178, 0];

describe('what the viewer shows', () => {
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
    arena.time += 0.9;
    arena.robots[0].pos = [37, 35];
    await showsColor(page, spot(39.6, 35), EPUCK_GREEN);
    await showsColor(page, spot(27, 34.95), [179, 212, 250]);
    const onRay = spot(37, 47);
    await showsColor(page, onRay, [254, 240, 237]);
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
    await showsText(page, '#runaways', 'real may be rolling away');
    arena.stopped = true;
    await showsText(page, '#stopped', 'Every robot within reach');
    arena.robot('real').device = deviceState();
    await hides(page, '#runaways');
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
    for (const row of ['0 outer left01', '2 front22533', '6 rear right07', '1 right809'])
      await showsText(page, '#sensors tr', new RegExp(`^${row}$`));
    await select(page, 'puck');
    await page.locator('#camera').scrollIntoViewIfNeeded();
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

  it("writes the selected robot's readings on its rays", async () => {
    const { page, spot } = await stage();
    await select(page, 'virtual');
    const [x, y] = spot(41.95, 20);
    await showsColor(page, [x, y - 7], [184, 50, 26]);
  });

  it('writes a reading beyond a robot that stands at the end of the ray', async () => {
    const arena = new StagedArena();
    arena.robots.push(robotState('puck', { type: 'epuck', pos: [41.95, 20] }));
    const { page, spot } = await stage({ arena });
    await select(page, 'virtual');
    await page.locator('#sensors').waitFor();
    await page.evaluate(`CanvasRenderingContext2D.prototype.fillText = function (text) {
      if (text.startsWith('2: ')) globalThis.labelX = this.getTransform().e;
    }`);
    await page.click('#show-names');
    const labelX = await (await page.waitForFunction('globalThis.labelX')).jsonValue();
    assert.ok(labelX > spot(45.7, 20)[0] + 20);
  });

  it('paints zones and lines in their order, and moves a door', async () => {
    const arena = new StagedArena();
    const corners = [
      [5, 35],
      [45, 35],
      [45, 55],
      [5, 55],
    ].map(([x, y]) => ({ x, y }));
    const line = (index, x, color) => ({
      index,
      points: [
        { x, y: 30 },
        { x, y: 60 },
      ],
      width: 4,
      color,
    });
    Object.assign(arena.world.bodies[0], { mass: Infinity, pose: { x: 50, y: 60, angle: 0 } });
    Object.assign(arena.world, {
      zones: [
        { index: 1, id: 'z', name: 'z', shape: 'polygon', corners, centre: corners[0], color: EPUCK_GREEN },
      ],
      lines: [line(0, 15, RED), line(2, 35, [0, 0, 0])],
      doors: [{ index: 3, opened: { x: 62, y: 60 } }],
    });
    const { page, spot } = await stage({ arena });
    await showsColor(page, spot(15, 45), EPUCK_GREEN);
    await showsColor(page, spot(15, 58), RED);
    await showsColor(page, spot(36.7, 45), [0, 0, 0]);
    await showsColor(page, spot(37.3, 45), EPUCK_GREEN);
    arena.bodies[0].pos = [62, 60];
    await showsColor(page, spot(65, 62), RED);
  });

  it("draws and states a twin's uncertainty", async () => {
    const arena = new StagedArena();
    arena.robot('real').device.uncertainty = { distance: 6, angle: 12 };
    const { page, spot } = await stage({ arena });
    await page.click('#show-rays');
    await showsColor(page, spot(62, 20.5), [252, 231, 194]);
    await showsColor(page, spot(60.5, 20.5), WHITE);
    await select(page, 'real');
    await showsText(page, '#uncertainty', 'within 6.0 cm and 12°');
  });
});
