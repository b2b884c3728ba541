import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import axe from 'axe-core';
import { THYMIO } from '../../src/models/built-in.js';
import { parseBlocks } from '../../src/programs/blocks/file.js';
import { fitted, toPython } from '../../src/programs/blocks/python.js';
import { block, drive, get, print, program, sum } from '../programs/blocks/build.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually } from '../support/processes.js';
import { epuck, thymio } from '../support/worlds.js';
import {
  drag,
  finger,
  hides,
  isInFullView,
  itInChromium,
  open,
  openPanel,
  PHONE,
  showsText,
} from './pages.js';
import { download, drop } from './program-files.js';

const CHROMEBOOK = { viewport: { width: 1366, height: 768 } };
const TABLET = { viewport: { width: 820, height: 1180 }, isMobile: true, hasTouch: true };
const FIXTURE = 'test/programs/blocks/fixtures/version-1';

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const category = (page, name) => page.locator('.blocklyToolboxCategory', { hasText: name });
const offered = (page, type) => page.locator(`.blocklyFlyout .${type} > .blocklyPath`);
const showsPython = (page, text) => showsText(page, '#blocks-python .cm-content', text);

async function panel(language, context = CHROMEBOOK) {
  const daemon = await startDaemon(['--world', worldFile([thymio('a', 50, 50), epuck('puck', 150, 150)])]);
  const page = await open(daemon.url, context);
  await openPanel(page, 'Program');
  await press(page, language);
  await page.locator(language === 'Blocks' ? '.blocklyBlock.start' : '.cm-content').waitFor();
  return { daemon, page };
}

/** From a block's top left corner in the toolbox to just under the last block of the first draft. */
async function wayToTheEnd(page, type) {
  await offered(page, type).waitFor();
  const [from, last] = await Promise.all(
    [offered(page, type), page.locator('[data-id=turn] > .blocklyPath')].map((each) => each.boundingBox()),
  );
  return [
    [from.x + 12, from.y + 15],
    [last.x + 12, last.y + last.height + 12],
  ];
}

describe('blocks in the page', () => {
  it('are dragged together, shown as Python, kept through a reload, and carried on as text', async () => {
    const { page } = await panel('Blocks');
    await category(page, 'Control').click();
    const [from, to] = await wayToTheEnd(page, 'wait');
    await drag(page, from, [to[0] + 350, to[1] + 150]);
    const loose = await page
      .locator('.blocklySvg .wait.blocklyDisabled > .blocklyPath')
      .first()
      .boundingBox();
    assert.doesNotMatch(await page.textContent('#blocks-python .cm-content'), /wait/);
    await drag(page, [loose.x + 12, loose.y + 15], to);
    await showsPython(page, /turn\(90\)robot.wait\(1\)/);
    await page.reload();
    await showsPython(page, 'robot.wait(1)');

    await press(page, 'Edit as text');
    await showsText(page, '#code .cm-content', 'robot.wait(1)');
    await showsText(page, '#file-name', 'program.py');
    await page.press('#code .cm-content', '#');
    await press(page, 'Blocks');
    await press(page, 'Edit as text');
    await showsText(page, '#replacing', 'Your changes in Python are not downloaded.');
  });

  itInChromium('are put together by a finger on a tablet', async () => {
    const { page } = await panel('Blocks', TABLET);
    await category(page, 'Drive').tap();
    const [from, to] = await wayToTheEnd(page, 'stop');
    const touch = await finger(page);
    await touch.down(from);
    for (const spot of [[from[0] + 40, from[1]], [from[0] + 200, from[1]], [to[0] + 5, to[1]], to])
      await touch.slide(spot);
    await touch.up();
    await showsPython(page, /turn\(90\)robot.stop\(\)/);
    for (const id of ['#run', '#stop', '#blocks']) assert.ok(await isInFullView(page, id), id);
  });

  it('are put together by keyboard, where arrows drive nothing and only a space outside text stops', async () => {
    const { page, daemon } = await panel('Blocks');
    const keys = async (...all) => {
      for (const key of all) await page.keyboard.press(key, { delay: 50 });
    };
    const isStopped = async () => (await (await daemon.api('GET', '/api/state')).json()).stopped;
    await page.selectOption('#programmed', 'puck');
    await page.getByText('Download', { exact: true }).focus();
    await keys('Tab', 't', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'ArrowDown');
    await keys('Enter', 'ArrowDown', 'Enter');
    await showsPython(page, 'print("value", 0)');
    await keys('ArrowRight', 'Enter');
    await page.keyboard.type('my word');
    await keys('Enter');
    await showsPython(page, 'print("my word", 0)');
    await page.getByRole('button', { name: 'dropdown: left' }).click({ force: true });
    await page.getByRole('option', { name: 'right' }).waitFor();
    await page.keyboard.down('ArrowLeft');
    await page.waitForTimeout(300);
    assert.deepEqual([(await daemon.robot('puck')).controller, await isStopped()], [null, false]);
    await page.keyboard.up('ArrowLeft');
    await keys('Escape', 'Space');
    await eventually(isStopped);
    await keys('Tab', 'Tab');
    assert.ok(await page.evaluate(`document.activeElement.matches('#blocks .tools button')`));
  });

  it('offer only what the robot has, and mark a block that it cannot run', async () => {
    const { page } = await panel('Blocks');
    const senses = async () => {
      await category(page, 'Sense').click();
      await offered(page, 'time').waitFor();
      return Promise.all(['obstacle', 'dark', 'pressed'].map((type) => offered(page, type).count()));
    };
    assert.deepEqual(await senses(), [1, 1, 1]);
    await drop(page, 'front.blocks', program([print(block('distance', { SENSOR: 'FRONT' }))]));
    await showsPython(page, 'FRONT = 2');
    await page.selectOption('#programmed', 'puck');
    await showsText(page, '#program-status', 'The e-puck has no such sensor');
    await page.locator('.distance.faulty .blocklyDropdownText').click({ force: true });
    assert.equal(await page.getByRole('option', { name: 'front', exact: true }).count(), 0);
    await page.getByRole('option', { name: 'front left' }).click();
    await showsPython(page, 'FRONT_LEFT = 7');
    await hides(page, '.faulty');
    assert.deepEqual(await senses(), [1, 0, 0]);
  });

  it('run, with the running block lit, and then the one that failed', async () => {
    const { page, daemon } = await panel('Blocks');
    const until = block('wait_until', {}, { BOOL: block('pressed', { BUTTON: 'center' }) });
    await drop(
      page,
      'a.blocks',
      program([drive(1, 1), print(7, 'seven'), until, print(sum(1, 'DIVIDE', get('n')))], [], ['n']),
    );
    await showsPython(page, 'pressed');
    await page.click('#run');
    await page.locator('.wait_until.running').waitFor();
    await showsText(page, '#output', 'seven 7');
    assert.deepEqual((await daemon.robot('a')).command, [1, 1]);
    await press(page, 'Buttons');
    await page.getByLabel('center button').click();
    await page.locator('.print.faulty').waitFor();
    await showsText(page, '#program-status', 'divided by zero');
    await hides(page, '.wait_until.running');
  });

  it('make a variable without a dialogue that would block the emergency stop', async () => {
    const { page } = await panel('Blocks');
    await category(page, 'Variables').click();
    await page.locator('.blocklyFlyoutButton').click();
    await page.locator('#blocks form input').fill('top speed');
    assert.ok(await isInFullView(page, '#stop'));
    await page.keyboard.press('Enter');
    await offered(page, 'variables_set').waitFor();
  });

  itInChromium(
    'open from a file of version 1, and mean the same once Blockly has saved them again',
    async () => {
      const { page } = await panel('Blocks');
      await drop(page, 'all.blocks', readFileSync(`${FIXTURE}.blocks`, 'utf8'));
      await page.getByRole('button', { name: 'dropdown: back' }).click({ force: true });
      await page.getByRole('option', { name: 'ahead' }).click();
      await showsPython(page, 'move(5)');
      const saved = await download(page);
      const { text } = fitted(toPython(parseBlocks(saved)), THYMIO);
      assert.equal(text, readFileSync(`${FIXTURE}.txt`, 'utf8').replace('move(-5)', 'move(5)'));

      await drop(page, 'cut.blocks', saved.slice(0, 99));
      await showsText(page, '#message', /cut.blocks.*no whole file/);
      await drop(page, 'odd.blocks', program([block('teleport')]));
      await showsText(page, '#blocks', 'cannot be shown');
      await press(page, 'New');
      await page.locator('.blocklyBlock.start').waitFor();
    },
  );

  itInChromium('fit a phone, and pass axe-core', async () => {
    const { page } = await panel('Blocks', PHONE);
    assert.equal(await page.evaluate('document.documentElement.scrollWidth'), PHONE.viewport.width);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false })`);
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id} ${html}`)),
      [],
    );
  });
});

describe('Python in the page', () => {
  it('completes what the robot has with its help, and shows an error in place', async () => {
    const { page } = await panel('Python');
    await page.selectOption('#programmed', 'puck');
    await press(page, 'New');
    await page.click('.cm-content');
    await page.keyboard.type('import robot\nrobot.');
    await showsText(page, '.cm-completionLabel', 'camera');
    assert.equal(await page.locator('.cm-completionLabel', { hasText: 'ground' }).count(), 0);
    await page.keyboard.type('dr');
    await showsText(page, '.cm-completionInfo', 'speeds of the wheels in cm/s');
    await page.waitForTimeout(200);
    await page.keyboard.press('Tab');
    for (const speed of ['1', '2']) for (const key of [speed, 'Tab']) await page.keyboard.press(key);
    await page.keyboard.type('\nif True');
    await showsText(page, '.cm-content', 'robot.drive(1, 2)if True');
    await showsText(page, '#program-status', /Line 3.*must end with a colon/);
    assert.equal(await page.textContent('.cm-lintRange-error'), 'if');
    await page.getByText('drive', { exact: true }).hover();
    await showsText(page, '.help', 'drive(left, right)');

    await press(page, 'Aseba');
    await showsText(page, '#program-status', 'The e-puck does not run Aseba');
    await press(page, 'Python');
    await showsText(page, '.cm-content', 'robot.drive(1, 2)');
  });

  it('runs on an e-puck, with its output, variables, plots and the line at which it fails', async () => {
    const { page } = await panel('Python');
    await page.selectOption('#programmed', 'puck');
    const source =
      'import robot\r\nfor n in range(3):\r\n    print("<b>square", n * n)\r\n    robot.wait(0.1)\r\n';
    await drop(page, 'squares.py', `${source}robot.wait(1000)`);
    await showsText(page, '#file-name', 'squares.py');
    await page.click('#run');
    await showsText(page, '#output', '0.2 s<b>square 4');
    await showsText(page, '.cm-line.running', 'wait(1000)');
    await press(page, 'Variables');
    await showsText(page, '#variables dl', /^n2$/);
    await press(page, 'Plot');
    await showsText(page, '#plot', 'square: 4');
    assert.equal(await page.locator('#plot path').last().getAttribute('d'), 'M0,1 0.5,0.75 1,0h0');
    await page.getByLabel('What to plot').selectOption('proximity 5 (left)');
    await showsText(page, '#plot', /proximity: \d+/);

    await drop(page, 'fails.py', `${source}print(1 / 0)`);
    await showsText(page, '#file-name', 'fails.py');
    await page.click('#run');
    await showsText(page, '.cm-lintRange-error', 'print');
    await press(page, 'Output');
    assert.equal(await page.locator('#output p').count(), 3);
  });
});
