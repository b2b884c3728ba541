import assert from 'node:assert/strict';
import { PNG } from 'pngjs';
import { systemClock } from '../../src/support/clock.js';
import { Viewport } from '../../src/viewer/stage/viewport.js';
import { serve, StagedArena } from '../servers/web/stage.js';
import { afterTest, eventually } from '../support/processes.js';
import { launchChromium } from './chromium.js';
import { isFirefoxRemark, launchFirefox } from './firefox.js';

export const PHONE = { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true };
export const PHONE_ON_ITS_SIDE = { ...PHONE, viewport: { width: 640, height: 360 } };

const IS_FIREFOX = process.env.TEST_BROWSER === 'firefox';
/** Playwright cannot make Firefox a phone, and does not hear of its downloads from blobs. */
export const itInChromium = IS_FIREFOX ? it.skip : it;

// One browser serves every file.
let browser;
before(async () => void (browser = await (IS_FIREFOX ? launchFirefox() : launchChromium())));
after(() => browser.close());

/** A test fails if its page throws, breaks its security policy, or asks another server for anything. */
export async function open(url, contextOptions = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...contextOptions });
  const page = await context.newPage();
  const faults = [];
  const requested = [];
  page.on('pageerror', (error) => isFirefoxRemark(error) || faults.push(error.stack));
  page.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
  page.on('request', (request) => requested.push(new URL(request.url())));
  afterTest(async () => {
    await context.close();
    assert.deepEqual([...faults, ...requested.filter(({ origin }) => origin !== new URL(url).origin)], []);
  });
  await page.goto(url);
  await page.locator('#zoom, #fitting, #pattern, #practice').waitFor({ state: 'attached' });
  return Object.assign(page, { requested });
}

/** A staged arena whose state has these fields too. */
export function arenaWith(fields) {
  const arena = new StagedArena();
  const state = arena.state.bind(arena);
  return Object.assign(arena, { state: () => ({ ...state(), ...fields }) });
}

/** The viewer on a staged arena. */
export async function stage({ address = '', context, ...options } = {}) {
  const served = await serve({ clock: systemClock, ...options });
  const page = await open(`http://127.0.0.1:${served.port}/${address}`, context);
  return { ...served, page, spot: await spotsOn(page, served.arena.world) };
}

/** A function that gives the page's pixel for a point of the world, while all of the arena is shown. */
export async function spotsOn(page, world) {
  const box = await page.locator('#arena').boundingBox();
  const viewport = new Viewport();
  viewport.layOut(box, world, false);
  return (x, y) => {
    const spot = viewport.toScreen({ x, y });
    return [box.x + spot.x, box.y + spot.y];
  };
}

/** Waits until a pixel of the screen has this colour, or one near it. */
export async function showsColor(page, [x, y], expected) {
  let found;
  await eventually(
    async () => {
      const shot = await page.screenshot({
        clip: { x: Math.floor(x), y: Math.floor(y), width: 1, height: 1 },
      });
      found = [...PNG.sync.read(shot).data.subarray(0, 3)];
      return found.every((channel, index) => Math.abs(channel - expected[index]) < 12);
    },
    () => `${expected} at ${[x, y]}, which has ${found}`,
  );
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 5 });
  await page.mouse.up();
}

/** In Firefox, Playwright's `fill` adds to a number field and does not replace it. */
export async function typeOver(field, text) {
  await field.press('ControlOrMeta+a');
  await field.pressSequentially(text);
}

export const select = (page, name) => page.locator('.name').getByText(name, { exact: true }).click();

export const showsText = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();

export const hides = (page, selector) => page.locator(selector).waitFor({ state: 'hidden', timeout: 5000 });

export const openPanel = (page, name) => page.locator('nav').getByText(name).click();

/** Resolves once the page has shown all that the arena held when it was called. */
export async function catchUp(page, arena) {
  const made = arena.statesMade;
  await eventually(() => arena.statesMade > made + 2);
  await page.evaluate('new Promise((resolve) => setTimeout(resolve, 120))');
}

/** One finger that goes down, slides and is lifted. */
export async function finger(page) {
  const devTools = await page.context().newCDPSession(page);
  const touch = (type, ...spots) =>
    devTools.send('Input.dispatchTouchEvent', { type, touchPoints: spots.map(([x, y]) => ({ x, y })) });
  return {
    down: (spot) => touch('touchStart', spot),
    slide: (spot) => touch('touchMove', spot),
    up: () => touch('touchEnd'),
  };
}

/** Whether all of it is on the screen, with nothing in front. */
export const isInFullView = (page, selector) =>
  page.locator(selector).evaluate((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const edges = [
      [left + 2, y],
      [right - 2, y],
      [x, top + 2],
      [x, bottom - 2],
    ];
    return edges.every((edge) => element.contains(document.elementFromPoint(...edge)));
  });

/** The projector's four. */
export async function cornersOnScreen(page) {
  await page.locator('.corner').first().waitFor();
  const boxes = await Promise.all(
    (await page.locator('.corner').all()).map((handle) => handle.boundingBox()),
  );
  return boxes.map(({ x, y, width, height }) => [x + width / 2, y + height / 2]);
}

/** Waits until what `act` sets off has had each of these texts drawn. */
export async function writesOnCanvas(page, texts, act) {
  await page.evaluate(`{
    globalThis.written = new Set();
    CanvasRenderingContext2D.prototype.fillText = (text) => written.add(text.replace(/\\p{Cf}/gu, ''));
  }`);
  await act();
  await page.waitForFunction((wanted) => wanted.every((text) => globalThis.written.has(text)), texts);
}
