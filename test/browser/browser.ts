import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { PNG } from 'pngjs';
import { systemClock } from '../../src/support/clock.js';
import { Viewport } from '../../src/viewer/viewport.js';
import { serve } from '../servers/web/stage.js';
import { afterTest, eventually } from '../support/processes.js';

export function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      '--no-first-run',
    ],
  });
}

/** Gives a suite its Chromium. A test fails if its page throws or asks another server for anything. */
export function useChromium() {
  let browser;
  before(async () => void (browser = await launchChromium()));
  after(() => browser.close());

  async function open(url, contextOptions = {}) {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...contextOptions });
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.stack));
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
    });
    afterTest(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(url);
    await page.locator('.row').first().waitFor({ state: 'attached' });
    return page;
  }

  /** The viewer on a staged arena. */
  async function stage({ address = '', context, ...options } = {}) {
    const served = await serve({ clock: systemClock, ...options });
    const page = await open(`http://127.0.0.1:${served.port}/${address}`, context);
    return { ...served, page, spot: await spotsOn(page, served.arena.world) };
  }

  return { open, stage };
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

export const select = (page, name) => page.locator('.name').getByText(name, { exact: true }).click();

export const showsText = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();
