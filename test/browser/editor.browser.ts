import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadWorld } from '../../src/world/load.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually, temporaryFolder } from '../support/processes.js';
import { box, thymio } from '../support/worlds.js';
import { drag, hides, open, openPanel, showsColor, showsText, spotsOn } from './pages.js';

const ARENA = { width: 100, height: 80 };

async function openEditor(elements, args = []) {
  const file = worldFile(elements, ARENA);
  const daemon = await startDaemon(['--world', file, ...args]);
  const page = await open(daemon.url);
  await openPanel(page, 'World');
  await page.locator('#templates').waitFor();
  const served = async () => (await daemon.api('GET', '/api/world/elements')).json();
  let found;
  /** Waits until the page shows that the world's last element has these fields. */
  const lastIs = async (fields) => {
    await eventually(
      async () => {
        found = (await served()).elements.at(-1);
        return Object.entries(fields).every(([key, value]) => String(found[key]) === String(value));
      },
      () => `${JSON.stringify(fields)}, but it is ${JSON.stringify(found)}`,
    );
    await page.locator('#toolbox[aria-busy=false]').waitFor();
  };
  const choose = (title) => page.locator('#templates').getByText(title, { exact: true }).click();
  return { daemon, page, file, served, lastIs, choose, spot: await spotsOn(page, ARENA) };
}

describe('the world editor', () => {
  it('adds, moves, resizes, turns, colours and deletes, and undoes each, while a client keeps its robot', async () => {
    const { daemon, page, spot, lastIs, choose } = await openEditor([thymio('a', 20, 20)]);
    await daemon.client('a');
    await page.getByText('5 cm', { exact: true }).click();
    await choose('Box');
    await drag(page, spot(41, 39), spot(59, 51));
    await lastIs({ type: 'box', x: 40, y: 40, sizex: 20, sizey: 10 });
    await drag(page, spot(50, 45), spot(61, 54));
    await lastIs({ x: 50, y: 50 });
    await drag(page, spot(50, 50), spot(41, 41));
    await lastIs({ x: 40, y: 40, sizex: 30, sizey: 20 });
    const [edge, level] = spot(70, 50);
    await drag(page, [edge + 30, level], spot(56, 75));
    await lastIs({ angle: 90 });
    await page.getByLabel('blue', { exact: true }).click();
    await showsColor(page, spot(48, 62), [37, 131, 240]);
    await page.keyboard.press('Delete');
    await lastIs({ name: 'a' });

    for (let count = 0; count < 3; count++) await page.keyboard.press('Control+z');
    await lastIs({ type: 'box', angle: 0, sizex: 30, color: '#f59e0b' });
    await page.click('#redo');
    await lastIs({ angle: 90 });
    assert.match((await daemon.robot('a')).controller, /RobWorld client/);
  });

  it('draws walls, lines, zones and robots, and saves a file that opens the same', async () => {
    const { page, spot, file, served, lastIs, choose } = await openEditor([thymio('Thymio-01', 20, 20)]);
    await choose('Wall');
    await drag(page, spot(5, 30), spot(5, 70));
    await lastIs({ x: 5, y: 50, l1: 40, l2: 2, angle: 90, mass: -1 });
    await drag(page, spot(5, 70), spot(45, 30));
    await lastIs({ x: 5, y: 29, sizex: 40, angle: 0 });
    await choose('Line');
    for (const [x, y] of [
      [50, 50],
      [90, 50],
      [70, 70],
      [50, 50],
    ])
      await page.mouse.click(...spot(x, y));
    await lastIs({ points: [50, 50, 90, 50, 70, 70], closed: true });
    await drag(page, spot(70, 50), spot(70, 40));
    await lastIs({ points: [50, 50, 70, 40, 90, 50, 70, 70] });
    await choose('Round zone');
    await drag(page, spot(25, 60), spot(33, 60));
    await lastIs({ type: 'zone', name: 'zone-1', x: 25, y: 60, radius: 8 });
    await choose('Thymio II');
    await drag(page, spot(80, 15), spot(60, 15));
    await lastIs({ name: 'Thymio-02', x: 80, y: 15, angle: 180 });

    const before = readFileSync(file, 'utf8');
    await page.locator('#unsaved').waitFor();
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByText('Keep it').click();
    await page.getByLabel('File').fill('maze');
    await page.keyboard.press('Enter');
    await hides(page, '#unsaved');
    assert.equal(readFileSync(file, 'utf8'), before);
    const { elements } = await served();
    assert.deepEqual(
      JSON.parse(JSON.stringify(loadWorld(join(dirname(file), 'maze.json')).elements)),
      elements,
    );

    await page.getByLabel('File').fill('world.json');
    await page.keyboard.press('Enter');
    await page.getByText('Replace it').click();
    await eventually(() => readFileSync(file, 'utf8').includes('Thymio-02'));
  });

  it('knows after a reload what is not saved, and offers that again once the daemon has dropped it', async () => {
    const config = join(temporaryFolder(), 'config.json');
    writeFileSync(config, '{}');
    const { daemon, page, spot, lastIs, choose } = await openEditor(
      [thymio('a', 20, 20)],
      ['--config', config],
    );
    await choose('Cylinder');
    await page.mouse.click(...spot(60, 60));
    await lastIs({ type: 'cylinder' });
    await page.reload();
    await page.locator('#unsaved').waitFor();
    daemon.child.kill('SIGHUP');
    await page.locator('#message').getByText('Bring them back').click();
    await lastIs({ type: 'cylinder' });
  });

  it('names the files that a download leaves out', async () => {
    const page = await open((await startDaemon(['--world', 'sumo.json'])).url);
    await openPanel(page, 'World');
    await page.getByText('Download').click();
    await showsText(page, '#message', 'sumo.ppm');
  });

  it('puts nothing on a real robot, works by keyboard, and does not undo what someone else did', async () => {
    const match = { type: 'match', rule: 'reach', zone: 'goal' };
    const goal = { type: 'zone', name: 'goal', x: 80, y: 60, radius: 10 };
    const { daemon, page, spot, served, lastIs, choose } = await openEditor(
      [thymio('a', 20, 20), goal, match],
      ['--device', 'emulated'],
    );
    await choose('Cylinder');
    await page.mouse.click(...spot(22, 20));
    await showsText(page, '#message', '"a"');
    assert.equal((await served()).revision, 0);

    await page.selectOption('#elements', { label: 'goal' });
    await page.getByLabel('Radius').fill('-3');
    await page.keyboard.press('Enter');
    await showsText(page, '#message', /^That change was not made.\sZone: "radius" is -3/);
    await page.getByLabel('Name').fill('home base');
    await page.keyboard.press('Enter');
    await lastIs({ type: 'match', zone: 'home base' });
    await page.locator('#templates').getByText('Cylinder').press('Enter');
    await lastIs({ type: 'cylinder', x: 50, y: 40 });
    for (const key of ['ArrowUp', 'ArrowUp', 'ArrowLeft']) await page.keyboard.press(key);
    await lastIs({ x: 49, y: 42 });

    const { revision, elements } = await served();
    await daemon.api('PUT', '/api/world/elements', { revision, elements: [...elements, box(80, 10, 5, 5)] });
    await page.locator('#undo[aria-disabled=true]').waitFor();
  });
});
