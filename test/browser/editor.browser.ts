import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PNG } from 'pngjs';
import { loadWorld } from '../../src/world/load.js';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually, temporaryFolder } from '../support/processes.js';
import { box, thymio } from '../support/worlds.js';
import { drag, hides, open, openPanel, showsColor, showsText, spotsOn, typeOver } from './pages.js';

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
  const type = async (label, text) => {
    await typeOver(page.locator('#properties').getByLabel(label), text);
    await page.keyboard.press('Enter');
  };
  return { daemon, page, file, served, lastIs, choose, type, spot: await spotsOn(page, ARENA) };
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

  it('knows after a reload what is not saved, brings back what the daemon has put aside, and goes back to the file', async () => {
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
    await page.locator('#set-aside').waitFor();
    await page.reload();
    await page.getByText('Bring them back').click();
    await lastIs({ type: 'cylinder' });
    await hides(page, '#set-aside');

    await page.getByText('Back to the file').click();
    await page.getByText('Discard them').click();
    await lastIs({ name: 'a' });
    await page.click('#undo');
    await lastIs({ type: 'cylinder' });
  });

  it('keeps a wall in place when its length is typed, and inside the arena', async () => {
    const { daemon, page, spot, served, lastIs, choose, type } = await openEditor([thymio('a', 20, 20)]);
    const wallIsAt = async (pos) => assertNear((await daemon.state()).bodies.at(-1).pos, pos, 0.01);
    await choose('Wall');
    await drag(page, spot(60, 20), spot(60, 60));
    await lastIs({ sizex: 40, angle: 90 });
    assert.equal(await page.getByLabel('x, cm').inputValue(), '60');
    await type('Length', '20');
    await lastIs({ sizex: 20 });
    await wallIsAt([60, 40]);

    const { revision } = await served();
    await type('x, cm', '500');
    await showsText(page, '#message', 'Wall at 500, 40 would reach outside the arena of 100 x 80 cm');
    await type('Length', '0');
    await showsText(page, '#message', /^That change was not made.\sLength is 0, but/);
    await type('Length', '90');
    await showsText(page, '#message', 'Wall at 60, 40 would reach outside');
    await page.selectOption('#elements', '');
    await type('Width', '50');
    await showsText(page, '#message', 'outside the arena of 50 x 80 cm');
    assert.equal((await served()).revision, revision);

    await choose('Wall');
    await drag(page, spot(70, 10), spot(102, 10));
    await lastIs({ x: 70, sizex: 30 });
    await wallIsAt([85, 10]);
  });

  it('takes back the last point of a line that is being drawn, and nothing else', async () => {
    const { page, spot, served, lastIs, choose } = await openEditor([thymio('a', 20, 20)]);
    await choose('Cylinder');
    await page.mouse.click(...spot(80, 10));
    await lastIs({ type: 'cylinder' });
    await choose('Line');
    for (const x of [40, 50, 60, 70]) await page.mouse.click(...spot(x, 50));
    await page.keyboard.press('Control+z');
    await page.click('#undo');
    await page.mouse.dblclick(...spot(50, 70));
    await lastIs({ points: [40, 50, 50, 50, 50, 70] });
    assert.equal((await served()).elements.at(-2).type, 'cylinder');
  });

  it('starts an empty world that keeps the real robot, and asks first if changes are not saved', async () => {
    const elements = [thymio('real', 20, 20), thymio('b', 60, 60), box(80, 10, 5, 5)];
    const { page, served, lastIs, type } = await openEditor(elements, ['--device', 'emulated']);
    await page.getByText('New empty world').click();
    await lastIs({ name: 'real', x: 20, y: 20 });
    const [world, ...others] = (await served()).elements;
    assert.deepEqual([world.contacts, world.width, others.length], ['grip', 100, 1]);
    assert.equal(await page.getByLabel('File').inputValue(), 'new-world.json');
    await page.click('#undo');
    await lastIs({ type: 'box' });

    await type('Width', '120');
    await page.locator('#unsaved').waitFor();
    await page.getByText('New empty world').dblclick();
    await page.getByText('Keep them').click();
    await lastIs({ type: 'box' });
  });

  it('takes a ground image from this computer, removes it, and undoes that', async () => {
    const { page, spot } = await openEditor([thymio('a', 20, 20)]);
    const pick = (name, buffer) => page.setInputFiles('#ground input', { name, mimeType: '', buffer });
    await pick('mat.png', Buffer.from('no picture'));
    await showsText(page, '#message', 'mat.png: cannot be used');
    await pick('my mat.png', PNG.sync.write({ width: 1, height: 1, data: Buffer.from([0, 200, 0, 255]) }));
    await showsColor(page, spot(62, 62), [0, 200, 0]);
    await showsText(page, '#ground', 'my mat.png');
    await page.getByText('Remove').click();
    await showsColor(page, spot(62, 62), [255, 255, 255]);
    await page.click('#undo');
    await showsColor(page, spot(62, 62), [0, 200, 0]);
  });

  it('adds a scatter and a match, and changes what they hold', async () => {
    const { daemon, page, spot, lastIs, choose, type } = await openEditor([thymio('a', 20, 20)]);
    const { state } = daemon;
    await choose('Match');
    await lastIs({ type: 'match', rule: 'reach', zone: 'zone-1' });
    await page.getByLabel('Rule').selectOption('laps');
    await showsText(page, '#message', 'at least two zones');
    await choose('Zone');
    await page.mouse.click(...spot(30, 60));
    await lastIs({ name: 'zone-2' });
    await choose('Match');
    await page.getByLabel('Rule').selectOption('laps');
    await showsText(page, '#lap', '1. zone-12. zone-2');
    await page.getByLabel('Rule').selectOption('collect');
    await page.getByLabel('Zone', { exact: true }).selectOption('zone-2');
    await eventually(async () => (await state()).match.rule === 'collect');

    await choose('Scatter');
    await lastIs({ type: 'scatter' });
    await type('Radius', '1');
    await type('Count', '4');
    await lastIs({ count: 4 });
    await page.getByLabel('Zone', { exact: true }).selectOption('zone-1');
    await lastIs({ zone: 'zone-1' });
    const { bodies } = await (await daemon.api('GET', '/api/world')).json();
    assert.deepEqual(
      bodies.map(({ radius }) => radius),
      [1, 1, 1, 1],
    );
    await page.getByLabel('Of', { exact: true }).selectOption('epuck');
    await eventually(async () => (await state()).robots.length === 5);
  });

  it('keeps a group, a program and the standings through a new name and other seconds', async () => {
    const goal = { type: 'zone', name: 'goal', x: 80, y: 60, radius: 10 };
    const match = { type: 'match', rule: 'reach', zone: 'goal', seconds: 0.1 };
    const { daemon, page, lastIs, type } = await openEditor([
      thymio('b', 20, 60),
      goal,
      match,
      thymio('a', 20, 20),
    ]);
    const matchState = async () => (await daemon.state()).match;
    await daemon.api('POST', '/api/match/ready');
    await daemon.api('POST', '/api/match/start');
    await eventually(async () => (await matchState()).phase === 'finished');
    const { series } = await matchState();
    assert.equal(series.played, 1);
    await page.selectOption('#elements', { label: 'Match' });
    await type('Seconds', '30');
    await eventually(async () => (await (await daemon.api('GET', '/api/world')).json()).match.seconds === 30);
    assert.deepEqual((await matchState()).series, series);

    await daemon.api('POST', '/api/robots/a/program', { text: 'var a' });
    await daemon.api('PUT', '/api/robots/a/group', { group: 'Red' });
    await page.selectOption('#elements', { label: 'a' });
    for (const name of ['B', '..']) {
      await type('Name', name);
      await showsText(page, '#message', `"${name}"`);
    }
    const hasKeptAll = async (name) => {
      await lastIs({ name });
      const { group, controller } = await daemon.robot(name);
      assert.deepEqual([group, controller], ['Red', 'an Aseba program']);
    };
    await type('Name', 'Ada');
    await hasKeptAll('Ada');
    await page.click('#undo');
    await hasKeptAll('a');
  });

  it('has the unsaved changes to a copy of a shipped world again after a restart with that copy', async () => {
    const env = { ...process.env, XDG_STATE_HOME: temporaryFolder() };
    const first = await startDaemon(['--world', 'sumo.json'], { env, cwd: temporaryFolder() });
    const page = await open(first.url);
    await openPanel(page, 'World');
    await page.getByLabel('File').fill('ours');
    await page.keyboard.press('Enter');
    const [, file] = /Saved as (.*)/.exec(await page.textContent('#message'));
    await page.getByText('Scatter').click();
    await page.locator('#unsaved').waitFor();
    first.child.kill();
    await once(first.child, 'exit');

    const again = await open((await startDaemon(['--world', file], { env })).url);
    await openPanel(again, 'World');
    await again.locator('#unsaved').waitFor();
    await showsText(again, '#elements', 'Scatter');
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
    await typeOver(page.getByLabel('Radius'), '-3');
    await page.keyboard.press('Enter');
    await showsText(page, '#message', /^That change was not made.\sRadius is -3/);
    await typeOver(page.getByLabel('Name'), 'home base');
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
