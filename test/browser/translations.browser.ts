import assert from 'node:assert/strict';
import { startDaemon, worldFile } from '../support/daemon.js';
import { thymio } from '../support/worlds.js';
import { isInFullView, itInChromium, open, PHONE, select, showsText } from './pages.js';
import { drop } from './program-files.js';

/** Names, units, and words that French shares with English. */
const SAME = new Set(['robobridge', 'Lena', 'Robots', 'Robot', 'Zoom', 'Python', 'Aseba', 'Variables']);
for (const text of ['Thymio II', 'English', 'Français', 'Deutsch', 'Español', 'Angle, °']) SAME.add(text);

const start = () =>
  startDaemon(['--world', worldFile([thymio('a', 20, 20)]), '--class-code', 'Owl7', '--web-token', 'chalk']);

/** All that is written or read aloud, but for programs, and for Blockly's spoken labels, which it has in English only. */
const wordsOn = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('#page *:not(#file-name, #variables dl *)')]
      .filter((element) => element.checkVisibility())
      .flatMap((element) => [
        ...[...element.childNodes].map((node) => (node instanceof Text ? node.data : '')),
        ...(element.closest('#blocks .workspace') ? [] : ['title', 'aria-label', 'placeholder']).map(
          (name) => element.getAttribute(name) ?? '',
        ),
      ])
      .map((text) => text.trim())
      .filter((text) => /\p{L}{3}/u.test(text)),
  );

async function join(page, name = 'Lena') {
  await page.fill('#join [name=name]', name);
  await page.fill('#join [name=code]', 'Owl7');
  await page.keyboard.press('Enter');
  await showsText(page, '#me', 'Lena');
}

/** What a pupil reads on her way from joining to the emergency stop. */
async function lessonIn(locale) {
  const page = await open(`${(await start()).url}/#code=Wren`, { locale });
  const words = [];
  const readWith = async (selector) => {
    await page.locator(selector).first().waitFor();
    words.push(...(await wordsOn(page)));
  };
  await page.fill('#join [name=name]', 'Lena');
  await page.keyboard.press('Enter');
  await readWith('#join .callout:not(:empty)');
  await join(page);
  await readWith('#help');
  await select(page, 'a');
  await page.click('#group .primary');
  await page.locator('#put-back').waitFor();
  await readWith('#sensors');
  await page.locator('nav button').nth(1).click();
  await page.locator('#languages button').first().click();
  await page.locator('.blocklyToolboxCategory').nth(3).click();
  await readWith('.blocklyFlyout .controls_repeat_ext');
  await drop(page, 'slip.aesl', 'motor.left.targt = 1');
  await readWith('#program-status[data-tone=bad]');
  await drop(page, 'slip.py', 'print(1 / 0)');
  await showsText(page, '.cm-content', 'print');
  await page.click('#run');
  await showsText(page, '#program-status', /z[eé]ro/);
  await page.click('#stop');
  await showsText(page, '#stopped', 'Lena');
  await readWith('#stopped');
  await page.locator('nav button').nth(2).click();
  await readWith('#events li');
  return { page, words: new Set(words) };
}

describe('a pupil’s page in her own language', () => {
  it('has no English left in French, and fetches no other language', async () => {
    const english = await lessonIn('en-GB');
    const french = await lessonIn('fr-CH');
    assert.deepEqual(
      [...french.words].filter((text) => english.words.has(text) && !SAME.has(text)),
      [],
    );
    for (const text of [
      'Ce n’est pas le code de la classe. Demande à ton professeur.',
      'répéter',
      'Il n’y a pas de variable "motor.left.targt". Voulais-tu dire "motor.left.target" ?',
      'Le programme s’est terminé : erreur à la ligne 1 (Un nombre a été divisé par zéro.).',
    ])
      assert.ok(
        [...french.words].some((shown) => shown.replace(/\s/g, ' ').includes(text)),
        text,
      );
    assert.ok(!french.page.requested.some(({ pathname }) => /\/(de|es)-/.test(pathname)));
  }).timeout(120_000);

  itInChromium(
    'is switched by hand, keeps her in the class, and leaves the stop in view on any screen',
    async () => {
      const page = await open(`${(await start()).url}/#code=Owl7`, { ...PHONE, locale: 'de' });
      await join(page, 'Lena-Marie Oberhuber');
      await showsText(page, '#stop', 'Not-Halt');
      await page.selectOption('#language select', 'es');
      await showsText(page, '#to-practice', 'Practicar');
      assert.equal(await page.getAttribute('html', 'lang'), 'es');
      for (const width of [360, 640, 720, 900, 1060, 1280]) {
        await page.setViewportSize({ width, height: width === 640 ? 360 : 640 });
        for (const selector of ['#stop', '#language']) {
          const { x, width: own } = await page.locator(selector).boundingBox();
          assert.ok(x + own <= width && (await isInFullView(page, selector)), `${selector} at ${width}`);
        }
      }
    },
  );
});
