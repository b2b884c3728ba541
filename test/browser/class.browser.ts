import assert from 'node:assert/strict';
import { encode } from 'uqr';
import { PNG } from 'pngjs';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually } from '../support/processes.js';
import { thymio } from '../support/worlds.js';
import { drag, hides, open, openPanel, select, showsText, spotsOn } from './pages.js';

const ARENA = { width: 100, height: 80 };
const start = (...flags) =>
  startDaemon(['--world', worldFile([thymio('a', 20, 20), thymio('b', 20, 60)], ARENA), ...flags]);
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const visible = (page, selector) => page.locator(`${selector}:visible`).allTextContents();

async function lesson() {
  const daemon = await start('--class-code', 'Owl7', '--web-token', 'chalk');
  const teacher = await open(`${daemon.url}/#token=chalk`);
  await openPanel(teacher, 'Class');
  const link = await teacher.locator('#class-link').textContent();
  const pupil = await open(link);
  await pupil.fill('#join [name=name]', '<b>Lena');
  await pupil.keyboard.press('Enter');
  await showsText(pupil, '#me', '<b>Lena');
  await select(pupil, 'a');
  await press(pupil, 'Take');
  await showsText(pupil, '#group', 'your robot');
  return { daemon, teacher, pupil, link };
}

describe('the pages of a class', () => {
  it('let a pupil join by the link, keep her through a reload, and show her only what she may do', async () => {
    const { daemon, pupil } = await lesson();
    const headers = { Authorization: 'Bearer chalk' };
    await fetch(`${daemon.url}/api/robots/b/group`, { method: 'PUT', headers, body: '{"group": "Ben"}' });
    await pupil.reload();
    await showsText(pupil, '#me', 'Lena');
    assert.deepEqual(await visible(pupil, 'nav button'), ['Robots', 'Program', 'Events']);
    await hides(pupil, '#reset');
    await select(pupil, 'b');
    await showsText(pupil, '#group', 'belongs to Ben');
    assert.deepEqual(await visible(pupil, '#inspector :is(button, #pad)'), ['Follow', '×']);
    await select(pupil, 'a');
    await eventually(async () => {
      await pupil.keyboard.press('ArrowUp', { delay: 300 });
      return (await daemon.robot('a')).pos[0] > 21;
    });
    await press(pupil, 'Put back');
    await eventually(async () => (await daemon.robot('a')).pos[0] === 20);
  });

  it('name who set the emergency stop, which only the teacher lifts, with the programs', async () => {
    const { daemon, teacher, pupil } = await lesson();
    const token = await pupil.evaluate(() => localStorage['robobridge.pupil-token']);
    const body = JSON.stringify({ text: 'motor.left.target = 50' });
    await fetch(`${daemon.url}/api/robots/a/program`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}` },
      body,
    });
    await pupil.click('#stop');
    await showsText(pupil, '#stopped', 'The teacher can lift it');
    assert.deepEqual(await visible(pupil, '#stopped button'), []);
    await showsText(teacher, '#stopped', 'set by <b>Lena');
    await press(teacher, 'Resume with 1 program');
    await eventually(async () => (await daemon.robot('a')).command[0] > 0);
  });

  it('let the teacher see who is there, change the code and remove a pupil', async () => {
    const { teacher, pupil, link } = await lesson();
    const { size, data } = encode(link, { ecc: 'M', border: 4 });
    const shot = PNG.sync.read(await teacher.locator('#qr svg').screenshot());
    const middle = (index) => Math.floor(((index + 0.5) * shot.width) / size);
    const isDark = (x, y) => shot.data[4 * (middle(y) * shot.width + middle(x))] < 128;
    const inner = (list) => list.slice(2, -2);
    assert.deepEqual(
      inner(data.map((row, y) => inner(row.map((_, x) => isDark(x, y))))),
      inner(data.map(inner)),
    );
    await showsText(teacher, '#pupils li', /<b>Lena a · 127.0.0.1here/);
    await teacher.fill('#class-code', 'Fox8');
    await press(teacher, 'Change');
    await showsText(teacher, '#class-link', '#code=Fox8');
    await press(teacher, 'Remove <b>Lena');
    await press(teacher, 'Remove');
    await showsText(pupil, '#join', 'no longer in the class');
    await pupil.fill('#join [name=name]', 'Lena');
    await pupil.fill('#join [name=code]', 'Owl7');
    await press(pupil.locator('#join'), 'Join');
    await showsText(pupil, '#join', 'not the class code');
  });
});

describe('the page without a class', () => {
  it('asks before it moves or stops another group’s robot', async () => {
    const daemon = await start();
    await daemon.api('PUT', '/api/robots/a/group', { group: 'Red' });
    await daemon.api('POST', '/api/robots/a/program', { text: 'var x', group: 'Red' });
    const page = await open(daemon.url);
    const spot = await spotsOn(page, ARENA);
    await drag(page, spot(20, 20), spot(60, 20));
    await showsText(page, '#question', 'Move a? It is reserved for Red.');
    await press(page, 'Cancel');
    await page.click('#release');
    await showsText(page, '#question', 'Stop a?');
    const { pos, free } = await daemon.robot('a');
    assert.deepEqual([pos, free], [[20, 20], false]);
    await press(page, 'Go ahead');
    await eventually(async () => (await daemon.robot('a')).free);
  });
});
