import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { parseProgramFile } from '../../src/aseba/compiler/program-file.js';
import { StagedArena } from '../servers/web/stage.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually } from '../support/processes.js';
import { thymio } from '../support/worlds.js';
import { catchUp, hides, itInChromium, open, openPanel, showsText, spotsOn, stage } from './pages.js';
import { download, drop } from './program-files.js';

const COUNTER = `var presses = 0
onevent button.forward
presses += button.forward
call leds.buttons(32, 0, 0, 0)
motor.left.target = SPEED
if presses > 2 then presses /= button.left end`;

const aesl = (...nodes) =>
  `\uFEFF<!DOCTYPE aesl-source>\r\n<network><constant name="SPEED" value="100"/><event name="hello" size="1"/>${nodes
    .map((source, at) => `<node nodeId="${at + 1}" name="thymio-II">${source.replace('>', '&gt;')}</node>`)
    .join('')}</network>`;

describe('the program panel', () => {
  it('is fetched only when it is opened, and so are Blockly and the world editor', async () => {
    const { page } = await stage();
    const scripts = () => page.requested.filter(({ pathname }) => pathname.endsWith('.js'));
    const code = async () =>
      (await Promise.all(scripts().map(async (url) => (await fetch(url)).text()))).join();
    assert.doesNotMatch(await code(), /cm-content|blocklyFlyout|onevent|world\/elements/);
    await openPanel(page, 'Program');
    await showsText(page, '.cm-content', 'onevent');
    assert.match(await code(), /cm-content/);
    assert.doesNotMatch(await code(), /blocklyFlyout/);
    await page.getByRole('button', { name: 'Blocks' }).click();
    await showsText(page, '.blocklyText', 'started');
    assert.match(await code(), /blocklyFlyout/);
  });

  it('shows errors in place, takes spaces, and keeps the text through a reload', async () => {
    const { page, arena } = await stage();
    await openPanel(page, 'Program');
    await page.getByText('New', { exact: true }).click();
    await page.click('.cm-content');
    await page.keyboard.type('var a = 1\nmotor.left.targt = a');
    await showsText(page, '#program-status', /Line 2, column 1: .*motor.left.target/);
    assert.equal(await page.textContent('.cm-lintRange-error'), 'motor.left.targt');
    const colorOf = (text) =>
      page.getByText(text, { exact: true }).evaluate((word) => getComputedStyle(word).color);
    assert.equal(await colorOf('var'), 'rgb(122, 185, 255)');
    assert.deepEqual(arena.calls, []);
    await page.keyboard.press('Control+Space');
    await eventually(() => arena.calls.length > 0);

    await page.reload();
    await showsText(page, '.cm-content', 'motor.left.targt = a');
  });

  it('indents on Tab, so that the next space stops nothing, and is left by Esc and Tab', async () => {
    const { page, arena } = await stage();
    await openPanel(page, 'Program');
    await page.getByText('New', { exact: true }).click();
    await page.click('.cm-content');
    await page.keyboard.press('Tab');
    await page.keyboard.type('var a');
    assert.equal(await page.textContent('.cm-line'), '  var a');
    await page.locator('#way-out').waitFor();
    for (const key of ['Escape', 'Tab']) await page.keyboard.press(key);
    assert.equal(await page.evaluate('document.activeElement.id'), 'programmed');
    await catchUp(page, arena);
    assert.deepEqual(arena.calls, []);
  });

  it('breaks no security policy when coloured text is typed over or deleted', async () => {
    const { page } = await stage();
    await openPanel(page, 'Program');
    await page.getByText('onevent', { exact: true }).dblclick();
    await page.keyboard.type('sub');
    for (const key of ['Home', 'Shift+ArrowDown', 'Shift+ArrowRight', 'Shift+ArrowRight', 'x'])
      await page.keyboard.press(key);
    await showsText(page, '.cm-line', /^xif prox/);
    for (const key of ['End', ...Array(4).fill('Shift+ArrowLeft'), 'Backspace'])
      await page.keyboard.press(key);
    await page.keyboard.type('do');
    await showsText(page, '.cm-line', /1000 do$/);
    await page.keyboard.press('Control+a');
    await page.keyboard.type('var a');
    await page.keyboard.press('Control+a');
    await page.keyboard.insertText('var é');
    await showsText(page, '.cm-content', /^var é$/);
  });

  itInChromium(
    'asks before Open or New replaces what is in no file, and a double click loses nothing',
    async () => {
      const { page } = await stage();
      // As the first release stored it.
      const stored = '{"fileName":"mine.aesl","source":"var mine","events":[],"constants":[["A",1]]}';
      await page.evaluate((text) => localStorage.setItem('robobridge.program.v1', text), stored);
      await page.reload();
      await openPanel(page, 'Program');
      await showsText(page, '.cm-content', 'var mine');
      await drop(page, 'other.aesl', aesl('var other'));
      await page.getByText('Keep them').click();
      const fresh = page.getByText('New', { exact: true });
      await fresh.dblclick();
      await page.locator('#replacing').waitFor();
      await showsText(page, '.cm-content', 'var mine');
      await page.getByText('Replace them').click();
      await showsText(page, '.cm-content', /^$/);
      await page.getByRole('button', { name: 'Undo' }).click();
      await showsText(page, '#program', /var mine.*A = 1/);

      await download(page);
      await fresh.dblclick();
      await showsText(page, '.cm-content', /^$/);
      await page.getByRole('button', { name: 'Undo' }).click();
      await showsText(page, '.cm-content', 'var mine');

      await fresh.click();
      await showsText(page, '#message', 'emptied');
      await page.click('.cm-content');
      await page.keyboard.type('var fresh');
      await hides(page, '#message');
    },
  );

  itInChromium(
    'opens files, asks which node, gives the old text back, and saves what opens the same',
    async () => {
      const { page } = await stage();
      await drop(page, 'two.aesl', aesl('var first', COUNTER));
      await page.getByText('thymio-II 2').click();
      await showsText(page, '.cm-content', 'presses > 2');
      const { nodes, constants, events } = parseProgramFile(await download(page));
      assert.deepEqual(
        [nodes.map(({ source }) => source), [...constants], events],
        [['var first', COUNTER], [['SPEED', 100]], [{ name: 'hello', size: 1 }]],
      );

      const pick = (name, text) =>
        page.setInputFiles('[type=file]', { name, mimeType: '', buffer: Buffer.from(text) });
      await pick('broken.aesl', '<network><node>');
      await showsText(page, '#message', /broken.aesl:1:.*not valid XML/);
      await pick('latin.txt', Buffer.from('# Grüße', 'latin1'));
      await showsText(page, '#message', /latin.txt.*not UTF-8 text/);
      await pick('sumo.json', readFileSync('worlds/sumo.json'));
      await showsText(page, '#message', /sumo.json.*world/);
      await pick('plain.txt', 'var plain\r\nvar simple');
      await showsText(page, '.cm-content', 'var simple');
      await page.getByRole('button', { name: 'Undo' }).click();
      await showsText(page, '.cm-content', 'presses > 2');
      await showsText(page, '#program', 'SPEED = 100');
    },
  );

  itInChromium('downloads all that the opened file held, with only the source changed', async () => {
    const blocks =
      '<toolsPlugins><ThymioVisualProgramming><set name="é"/></ThymioVisualProgramming></toolsPlugins>';
    const file = (source) =>
      `<!DOCTYPE aesl-source><network><!--Ada's--><keywords flag="true"/><node nodeId="7" name="thymio-II">${source}${blocks}</node></network>`;
    const { page } = await stage();
    await drop(page, 'blocks.aesl', file('<![CDATA[var a]]>'));
    await showsText(page, '.cm-content', 'var a');
    assert.equal(await download(page), file('<![CDATA[var a]]>'));
    await page.press('.cm-content', 'End');
    await page.keyboard.type(' # < 1');
    await page.reload();
    await showsText(page, '.cm-content', '< 1');
    assert.equal(await download(page), file('var a # &lt; 1'));
    await showsText(page, '#message', 'blocks');
  });

  it('works in a browser that keeps nothing or has kept rubbish, and says that it keeps nothing', async () => {
    const { page, arena } = await stage();
    await page.evaluate(`localStorage['robobridge.program.v1'] = '{"source'`);
    await page.reload();
    await openPanel(page, 'Program');
    await showsText(page, '.cm-content', 'onevent');
    await page.evaluate(`localStorage['robobridge.program.v1'] = '{"source":7,"events":null}'`);
    await page.reload();
    await showsText(page, '.cm-content', 'onevent');

    await page.addInitScript(`for (const name of ['localStorage', 'sessionStorage'])
      Object.defineProperty(globalThis, name, { get() { throw new Error('Access is denied.'); } });`);
    await page.reload();
    await openPanel(page, 'Program');
    await page.getByText('New', { exact: true }).click();
    await showsText(page, '#program', 'Download it before you reload');
    await page.click('#stop');
    await eventually(() => arena.calls.length > 0);
    await page.click('#open-projector');
    await page.locator('.corner').first().press('ArrowRight');
  });

  it('says why a dropped file or a pressed button does nothing, and presses for the page’s group', async () => {
    const arena = new StagedArena();
    arena.robots = [];
    const staged = await stage({ arena });
    await drop(staged.page, 'a.aesl', aesl(COUNTER));
    await showsText(staged.page, '#message', 'a.aesl was not opened');

    const daemon = await startDaemon(['--world', worldFile([thymio('a', 20, 20)])]);
    const page = await open(daemon.url);
    await page.evaluate(`localStorage['robobridge.group'] = 'Red'`);
    await page.reload();
    await openPanel(page, 'Program');
    await page.getByLabel('forward button').click();
    await showsText(page, '#message', 'No program is running');
    await daemon.api('PUT', '/api/robots/a/group', { group: 'Blue' });
    await page.getByLabel('forward button').click();
    await showsText(page, '#message', 'reserved for the group "Blue"');
  });

  it('lets go of a button even if the network drops while it is held', async () => {
    const daemon = await startDaemon(['--world', worldFile([thymio('a', 20, 20)])]);
    const page = await open(daemon.url);
    await drop(page, 'hold.aesl', aesl('onevent buttons\nmotor.left.target = 100 * button.forward'));
    await page.click('#run');
    await showsText(page, '#program-status', 'Running.');
    const isDriven = async () => (await daemon.robot('a')).command[0] > 0;
    await page.getByLabel('forward button').hover();
    await page.mouse.down();
    await eventually(isDriven);
    await page.route('**/buttons', (route) => route.abort(), { times: 2 });
    await page.mouse.up();
    await eventually(async () => !(await isDriven()));
  });

  it('runs the program on the robot that was chosen a moment before', async () => {
    const daemon = await startDaemon(['--world', worldFile([thymio('a', 20, 20), thymio('b', 60, 60)])]);
    const page = await open(daemon.url);
    await openPanel(page, 'Program');
    for (const name of ['b', 'a', 'b']) {
      const asked = page.waitForRequest('**/program');
      await page.locator('#programmed').evaluate((list, name) => {
        list.value = name;
        list.dispatchEvent(new Event('change', { bubbles: true }));
        setTimeout(() => list.ownerDocument.querySelector('#run').click());
      }, name);
      assert.equal(new URL((await asked).url()).pathname, `/api/robots/${name}/program`);
    }
  });

  it('chooses no real robot by itself, and keeps to its robot through a click and a reload', async () => {
    const elements = [thymio('real', 20, 20), thymio('b', 60, 60), thymio('c', 80, 20)];
    const arena = { width: 100, height: 80 };
    const daemon = await startDaemon(['--world', worldFile(elements, arena), '--device', 'emulated']);
    const page = await open(daemon.url);
    await openPanel(page, 'Program');
    assert.equal(await page.inputValue('#programmed'), 'b');
    await page.selectOption('#programmed', 'c');
    await page.mouse.click(...(await spotsOn(page, arena))(22, 20));
    await page.waitForTimeout(300);
    assert.equal(await page.inputValue('#programmed'), 'c');
    await page.reload();
    assert.equal(await page.inputValue('#programmed'), 'c');

    const { revision, elements: all } = await (await daemon.api('GET', '/api/world/elements')).json();
    await daemon.api('PUT', '/api/world/elements', { revision, elements: all.slice(0, -2) });
    await eventually(async () => (await page.inputValue('#programmed')) === '');
    await page.click('#run');
    await showsText(page, '#message', 'Choose a robot');
    assert.equal((await daemon.robot('real')).controller, null);
  });

  it('says "Running." only of its own text, and only while that has the wheels', async () => {
    const goal = { type: 'zone', name: 'goal', x: 80, y: 60, radius: 10 };
    const match = { type: 'match', rule: 'reach', zone: 'goal', seconds: 0.1 };
    const daemon = await startDaemon(['--world', worldFile([thymio('a', 20, 20), goal, match])]);
    const page = await open(daemon.url);
    await openPanel(page, 'Program');
    await page.click('#run');
    await showsText(page, '#program-status', 'Running.');
    await page.reload();
    await showsText(page, '#program-status', 'Running.');
    await daemon.api('POST', '/api/robots/a/program', { text: 'var other' });
    await showsText(page, '#program-status', 'another program');
    await page.click('#run');
    await showsText(page, '#program-status', 'Running.');
    await daemon.api('POST', '/api/match/ready');
    await daemon.api('POST', '/api/match/start');
    await showsText(page, '#program-status', 'has ended');
    await page.click('#run');
    await showsText(page, '#program-status', 'do not follow it: the match is over');
  });

  it('runs a program, presses its buttons, watches it, and shows the line at which it fails', async () => {
    const daemon = await startDaemon(['--world', worldFile([thymio('a', 20, 20), thymio('b', 60, 60)])]);
    const page = await open(daemon.url);
    await drop(page, 'counter.aesl', aesl(COUNTER));
    await showsText(page, '#file-name', 'counter.aesl');
    await page.selectOption('#programmed', 'b');
    const pressesAre = (count) => showsText(page, '#variables dl div', new RegExp(`^presses${count}$`));
    await page.click('#run');
    await showsText(page, '#program-status', 'Running.');
    await page.getByLabel('forward button').click();
    await pressesAre(1);
    await page.locator('[data-button=forward].lit').waitFor();
    assert.ok((await daemon.robot('b')).command[0] > 0);
    await page.click('#stop-program');
    await eventually(async () => (await daemon.robot('b')).free);
    assert.deepEqual((await daemon.robot('b')).command, [0, 0]);

    await page.press('.cm-content', 'Control+Enter');
    await pressesAre(0);
    for (const count of [1, 2, 3]) {
      await page.getByLabel('forward button').click();
      await pressesAre(count);
    }
    await showsText(page, '#program-status', /has ended.*zero/);
    await page.reload();
    await showsText(page, '#program-status', /has ended.*zero/);
    await showsText(page, '.cm-line:has(.cm-lintRange-error)', 'presses /= button.left');
  });
});
