import assert from 'node:assert/strict';
import { systemClock } from '../../src/support/clock.js';
import { assertNear } from '../support/assertions.js';
import { eventually } from '../support/processes.js';
import { select, showsText, useChromium } from './browser.js';

/** Never times a page out, so that each way of stopping has to work by itself. */
const patientClock = {
  now: systemClock.now,
  after: (seconds, action) => systemClock.after(seconds === 0.4 ? 600 : seconds, action),
};

describe('driving in the viewer', () => {
  const { stage } = useChromium();

  async function driving(clock = patientClock) {
    const staged = await stage({ clock });
    const robot = staged.arena.robot('real');
    await select(staged.page, 'real');
    await staged.page.keyboard.down('ArrowUp');
    await eventually(() => robot.command[0] > 0);
    return { ...staged, robot };
  }

  it('steers with the arrows, and keeps speaking while one is down', async () => {
    const { page, robot, arena } = await driving();
    assertNear(robot.command, [9.96, 9.96], 1e-6);
    await page.keyboard.down('ArrowLeft');
    await eventually(() => robot.command[1] > robot.command[0]);
    let renewals = 0;
    arena.holders.get('real').lease.renew = () => renewals++;
    await eventually(() => renewals > 3);
  });

  const ENDINGS = {
    'the key is released': ({ page }) => page.keyboard.up('ArrowUp'),
    'the page loses the focus': ({ page }) => page.evaluate('dispatchEvent(new Event("blur"))'),
    'the connection is lost': ({ page }) => page.close(),
    'another robot is selected': ({ page }) => select(page, 'virtual'),
    'the space bar is pressed': ({ page }) => page.keyboard.press('Space'),
  };
  for (const [ending, end] of Object.entries(ENDINGS)) {
    it(`stops and frees the robot when ${ending}`, async () => {
      const staged = await driving();
      await end(staged);
      await eventually(() => staged.robot.free);
      assert.deepEqual(staged.robot.command, [0, 0]);
    });
  }

  it('stops when the page hangs, and a key that is still down does not start again', async () => {
    const { page, robot } = await driving(systemClock);
    await page.evaluate('for (const end = Date.now() + 1000; Date.now() < end; );');
    await showsText(page, '#message', 'nothing came from here');
    await page.keyboard.down('ArrowUp');
    await select(page, 'virtual');
    await showsText(page, '#selected-name', 'virtual');
    assert.deepEqual([robot.free, robot.command], [true, [0, 0]]);
  });

  it('drives with the arrows on the page', async () => {
    const { page, arena } = await stage({ clock: patientClock });
    await select(page, 'virtual');
    await page.getByLabel('Backwards').hover();
    await page.mouse.down();
    await eventually(() => arena.robot('virtual').command[0] < 0);
    await page.mouse.up();
    await eventually(() => arena.robot('virtual').free);
  });

  it('says who holds a robot that is not free', async () => {
    const { page, arena } = await stage();
    Object.assign(arena.robot('real'), { free: false, controller: 'a student' });
    await select(page, 'real');
    await page.keyboard.down('ArrowUp');
    await showsText(page, '#message', 'held by a student');
    assert.deepEqual(arena.robot('real').command, [0, 0]);
  });
});
