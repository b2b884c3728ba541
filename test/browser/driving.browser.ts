import assert from 'node:assert/strict';
import { systemClock } from '../../src/support/clock.js';
import { StagedArena } from '../servers/web/stage.js';
import { assertNear } from '../support/assertions.js';
import { eventually } from '../support/processes.js';
import { robotState } from '../support/states.js';
import { catchUp, finger, hides, itInChromium, openPanel, PHONE, select, showsText, stage } from './pages.js';

/** Never times a page out, so that each way of stopping has to work by itself. */
const patientClock = {
  now: systemClock.now,
  after: (seconds, action) => systemClock.after(seconds === 0.4 ? 600 : seconds, action),
};

/** The pad moves up when the first readings come, so nothing aims at it before. */
async function settledPad(page) {
  await page.locator('#sensors').waitFor();
  return page.locator('#pad');
}

describe('driving in the viewer', () => {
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
    'Reset is pressed': ({ page }) => page.click('#reset'),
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
    await (await settledPad(page)).hover({ position: { x: 52, y: 90 } });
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
    Object.assign(arena.robot('real'), { free: true, controller: null });
    await hides(page, '#message');
  });

  it('does not drive on after a reset or a halt from elsewhere, whichever key is let go first', async () => {
    const { page, arena, robot } = await driving();
    for (const event of [{ kind: 'reset' }, { kind: 'safety', robot: 'real', reason: 'table edge' }]) {
      for (const key of ['ArrowUp', 'ArrowLeft']) await page.keyboard.down(key);
      await eventually(() => robot.command[1] > robot.command[0]);
      robot.command = [0, 0];
      arena.emit('event', event);
      await showsText(page, '#message', event.reason ?? 'the arena was reset');
      await page.keyboard.up('ArrowLeft');
      await catchUp(page, arena);
      assert.deepEqual([robot.free, robot.command], [true, [0, 0]]);
      await page.keyboard.up('ArrowUp');
    }
  });

  it('asks for Resume only while the arena is stopped', async () => {
    const { page, arena } = await stage();
    await select(page, 'real');
    arena.stopped = true;
    await page.locator('#stopped').waitFor();
    await page.keyboard.press('ArrowUp');
    await showsText(page, '#message', 'Press Resume first');
    arena.stopped = false;
    await hides(page, '#message');
  });

  it('drives at the chosen speed, and remembers it', async () => {
    const { page, robot } = await driving();
    await page.locator('#driving-speed').getByText('5', { exact: true }).click();
    await eventually(() => Math.abs(robot.command[0] - 4.98) < 1e-6);
    await page.reload();
    await select(page, 'real');
    await showsText(page, '#driving-speed [aria-pressed=true]', '5');
  });

  itInChromium('steers as a thumb slides round the pad', async () => {
    const { page, arena } = await stage({ clock: patientClock, context: PHONE });
    await select(page, 'real');
    const { x, y } = await (await settledPad(page)).boundingBox();
    const robot = arena.robot('real');
    const wheelsTurn = (signs) => eventually(() => robot.command.map(Math.sign).join() === signs);
    const thumb = await finger(page);
    await thumb.down([x + 52, y + 15]);
    await wheelsTurn('1,1');
    await thumb.slide([x + 15, y + 52]);
    await wheelsTurn('-1,1');
    await thumb.slide([x + 52, y + 52]);
    await wheelsTurn('0,0');
    await thumb.slide([x + 80, y + 24]);
    await eventually(() => robot.command[0] > robot.command[1] && robot.command[1] > 0);
    await thumb.up();
    await eventually(() => robot.free);
  });

  it('drives for the group that it has joined', async () => {
    const { page, arena } = await stage();
    arena.robot('real').group = 'Red';
    await select(page, 'real');
    await page.getByText('That is us').click();
    await showsText(page, '#group', 'Reserved for your group, Red');
    await page.keyboard.down('ArrowUp');
    assert.equal((await eventually(() => arena.holders.get('real'))).controller.client.group, 'Red');
    await page.getByText('Open to all').click();
    await eventually(() => arena.calls.length > 0);
    assert.deepEqual(arena.calls, [['reserve', 'real', undefined]]);
  });

  it('keeps the space bar as the stop when it asks for the token', async () => {
    const { page, arena } = await stage({ token: 'sesame' });
    const stops = () => arena.calls.filter(([call]) => call === 'stop').length;
    await select(page, 'virtual');
    await page.keyboard.press('ArrowUp');
    await page.locator('#token').waitFor();
    assert.notEqual(await page.evaluate('document.activeElement.id'), 'token');
    await page.keyboard.press('Space');
    await eventually(() => stops() === 1);
    await page.press('#token', 'Space');
    await eventually(() => stops() === 2);
  });

  it('does not say of a runaway that it was stopped', async () => {
    const { page, arena } = await stage();
    await select(page, 'real');
    await openPanel(page, 'Events');
    await page.keyboard.down('ArrowUp');
    await eventually(() => arena.robot('real').controller);
    arena.emit('event', { time: 1, kind: 'safety', robot: 'real', reason: 'link lost', mayBeMoving: true });
    await showsText(page, '#message', 'could not be stopped: link lost. Pick it up.');
    await showsText(page, '#events', 'real could not be stopped');
  });

  it('leaves the pad where it is when readings come', async () => {
    const arena = new StagedArena();
    arena.robots.push(...['a', 'b', 'c', 'd'].map((name) => robotState(name)));
    const { readings } = arena;
    arena.readings = () => ({ world: { proximity: [], ground: [], bumpers: [] }, real: null });
    const { page } = await stage({ arena });
    await select(page, 'real');
    const before = await page.locator('#pad').boundingBox();
    arena.readings = readings;
    await showsText(page, '#sensors', 'Proximity');
    assert.deepEqual(await page.locator('#pad').boundingBox(), before);
  });
});
