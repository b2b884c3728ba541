import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { assertNear } from '../support/assertions.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { eventually } from '../support/processes.js';
import { thymio } from '../support/worlds.js';
import {
  catchUp,
  drag,
  hides,
  open,
  select,
  showsColor,
  showsText,
  spotsOn,
  stage,
  typeOver,
} from './pages.js';

const ARENA = { width: 100, height: 80 };

async function openDaemon(elements, args = []) {
  const daemon = await startDaemon(['--world', worldFile(elements, ARENA), ...args]);
  const page = await open(daemon.url);
  const places = async () => (await daemon.state()).robots.map(({ pos }) => pos);
  return { daemon, page, places, spot: await spotsOn(page, ARENA) };
}

describe('changing the arena in the viewer', () => {
  /** An arena whose robots go where they are put. */
  function obedientArena() {
    const arena = new StagedArena();
    arena.placeRobot = (name, pose) => {
      arena.calls.push(['placeRobot', name, pose]);
      Object.assign(arena.robot(name), { pos: [pose.x, pose.y], angle: (pose.angle * 180) / Math.PI });
    };
    return arena;
  }

  const placed = (arena, what, expected) =>
    eventually(
      () => {
        const [, which, pose] = arena.calls.at(-1) ?? [];
        return (
          which === what && Object.keys(expected).every((key) => Math.abs(pose[key] - expected[key]) < 0.2)
        );
      },
      () => JSON.stringify(arena.calls),
    );

  it('drags a robot and a loose body, and turns by the knob', async () => {
    const { page, spot, arena } = await stage();
    await drag(page, spot(22, 21), spot(32, 41));
    await placed(arena, 'virtual', { x: 30, y: 40, angle: 0 });
    await drag(page, spot(50, 60), spot(80, 50));
    await placed(arena, 3, { x: 80, y: 50, angle: 0 });
    await select(page, 'virtual');
    await catchUp(page, arena);
    const [front, level] = spot(28, 20);
    await drag(page, [front + 30, level], spot(20, 50));
    await placed(arena, 'virtual', { x: 20, y: 20, angle: Math.PI / 2 });
  });

  it('fixes a physical robot once, where it is dropped, and not on a click', async () => {
    const { page, spot, arena } = await stage();
    await page.mouse.click(...spot(70, 20));
    await drag(page, spot(70, 20), spot(60, 30));
    await placed(arena, 'real', { x: 60, y: 30 });
    assert.equal(arena.calls.length, 1);
  });

  it('pans instead of moving a fixed body', async () => {
    const arena = new StagedArena();
    arena.world.bodies[0].mass = Infinity;
    const { page, spot } = await stage({ arena });
    await drag(page, spot(50, 60), spot(30, 60));
    await showsColor(page, spot(34, 62), [255, 0, 0]);
    assert.deepEqual(arena.calls, []);
  });

  it('places a robot by keyboard alone', async () => {
    const { page, arena } = await stage();
    await page.locator('.row').first().press('Enter');
    await typeOver(page.locator('#pose-x'), '33');
    await page.press('#pose-x', 'Enter');
    await placed(arena, 'real', { x: 33, y: 20 });
  });

  it('stops on the button and on the space bar, which presses no focused button', async () => {
    const { page, arena } = await stage();
    arena.stop = () => (arena.stopped = true);
    await page.click('#stop');
    await showsText(page, '#stopped', 'Every robot is halted');
    for (const button of ['#resume', '#reset']) await page.press(button, 'Space');
    await page.click('#reset');
    await page.press('#resume', 'Enter');
    await eventually(() => arena.calls.length > 1);
    assert.deepEqual(arena.calls.map(([call]) => call).sort(), ['reset', 'resume']);

    await select(page, 'virtual');
    for (const focused of ['#arena', '#pose-x']) {
      arena.stopped = false;
      await page.press(focused, 'Space');
      await eventually(() => arena.stopped);
    }
  });

  it('stops even with a token that cannot be sent', async () => {
    const { page, arena } = await stage({ address: '#token=a%0Ab' });
    await page.keyboard.press('Space');
    await eventually(() => arena.calls.length > 0);
    assert.deepEqual(arena.calls, [['stop', 'someone at 127.0.0.1']]);
  });

  it('takes a click that slips for a click', async () => {
    const { page, spot, arena } = await stage();
    const [x, y] = spot(72, 20);
    await drag(page, [x, y], [x + 6, y + 6]);
    await showsText(page, '#selected-name', 'real');
    await catchUp(page, arena);
    assert.deepEqual(arena.calls, []);
  });

  it('gives a click on the knob to the robot beneath it, and a drag beside it too', async () => {
    const arena = new StagedArena();
    arena.robot('real').pos = [31, 20];
    const { page, spot } = await stage({ arena });
    const [front, level] = spot(28, 20);
    await select(page, 'virtual');
    await page.mouse.click(front + 30, level);
    await showsText(page, '#selected-name', 'real');
    await select(page, 'virtual');
    await drag(page, [front + 42, level], [front + 42, spot(0, 50)[1]]);
    await placed(arena, 'real', { x: 31, y: 50, angle: 0 });
    assert.equal(arena.calls.length, 1);
  });

  it('drags only a ghost, which Esc or Ctrl+Z takes away', async () => {
    const { page, spot, arena } = await stage();
    for (const [x, key] of [
      [72, 'Escape'],
      [22, 'Control+z'],
    ]) {
      await page.mouse.move(...spot(x, 20));
      await page.mouse.down();
      await page.mouse.move(...spot(x, 40), { steps: 3 });
      await showsColor(page, spot(x, 42), [190, 218, 250]);
      await page.keyboard.press(key);
      await showsColor(page, spot(x, 42), [255, 255, 255]);
      await page.mouse.up();
    }
    await catchUp(page, arena);
    assert.deepEqual(arena.calls, []);
  });

  it('shoves nothing on the way, and puts back what a drop has shoved, but nothing else', async () => {
    const puck = (name, x, y) => ({ type: 'epuck', name, x, y });
    const row = [20, 40, 60, 68, 76].map((x) => puck(`at-${x}`, x, 40));
    const { daemon, page, spot, places } = await openDaemon([...row, puck('far', 20, 70)]);
    const before = await places();
    await drag(page, spot(20, 40), spot(57, 40));
    await showsText(page, '#message', 'was moved');
    const after = await places();
    assert.deepEqual(after[1], before[1]);
    assert.ok(after[3][0] > 68.2, String(after));

    await daemon.api('PUT', '/api/robots/far/pose', { pos: [30, 70], angle: 0 });
    await select(page, 'far');
    await eventually(async () => (await page.inputValue('#pose-x')) === '30');
    await page.keyboard.press('Control+z');
    await showsText(page, '#message', 'was put back');
    assertNear(await places(), before.with(-1, [30, 70]), 0.01);
  });

  it('undoes moves, and leaves a twin what it has driven since', async () => {
    const { page, spot, arena } = await stage({ arena: obedientArena() });
    Object.assign(arena.robot('real').device, { poseFrom: 'fix', sinceFix: { distance: 5, seconds: 600 } });
    await drag(page, spot(20, 20), spot(20, 40));
    await showsText(page, '#message', 'virtual was moved');
    await drag(page, spot(70, 20), spot(70, 40));
    await showsText(page, '#message', 'The twin of real was moved');
    arena.robot('real').pos[0] += 5;
    await page.getByRole('button', { name: 'Undo' }).click();
    await placed(arena, 'real', { x: 75, y: 20 });
    await page.keyboard.press('Control+z');
    await placed(arena, 'virtual', { x: 20, y: 20 });
  });

  it('undoes the move of a twin only until it is put on its mark or gets another fix', async () => {
    const { daemon, page, spot, places } = await openDaemon([thymio('a', 20, 20)], ['--device', 'emulated']);
    const undoAfter = async (correct, answer, expected) => {
      await page.reload();
      await page.locator('#zoom').waitFor();
      await drag(page, spot(20, 20), spot(48, 20));
      await showsText(page, '#message', 'was moved');
      await correct();
      await page.keyboard.press('Control+z');
      await showsText(page, '#message', answer);
      assertNear(await places(), [expected], 0.3);
    };
    await undoAfter(() => undefined, 'was put back', [20, 20]);
    await undoAfter(() => page.getByText('On its mark').click(), 'a stays', [20, 20]);
    const fix = async () => {
      await eventually(async () => (await daemon.robot('a')).device.sinceFix.seconds > 0.5);
      await daemon.api('PUT', '/api/robots/a/pose', { pos: [60, 50], angle: 0 });
    };
    await undoAfter(fix, 'a stays', [60, 50]);
  });

  it('keeps an undo that has failed, and none through a reset', async () => {
    const { daemon, page, spot, places } = await openDaemon([thymio('a', 20, 20)]);
    await drag(page, spot(20, 20), spot(40, 20));
    await showsText(page, '#message', 'was moved');
    await eventually(async () => (await page.inputValue('#pose-x')) === '40');
    await drag(page, spot(40, 20), spot(60, 20));
    await eventually(async () => (await places())[0][0] > 59);
    await page.route('**/pose', (route) => route.abort(), { times: 1 });
    await page.keyboard.press('Control+z');
    await showsText(page, '#message', 'did not confirm');
    await page.keyboard.press('Control+z');
    await showsText(page, '#message', 'was put back');
    assertNear(await places(), [[40, 20]], 0.3);

    await daemon.api('POST', '/api/reset');
    await eventually(async () => (await page.inputValue('#pose-x')) === '20');
    await page.keyboard.press('Control+z');
    await showsText(page, '#message', 'no move to undo');
  });

  it('keeps no old numbers in the pose form', async () => {
    const { page, arena } = await stage({ arena: obedientArena() });
    const shows = (x) => eventually(async () => (await page.inputValue('#pose-x')) === x);
    const robot = arena.robot('virtual');
    await select(page, 'virtual');
    await typeOver(page.locator('#pose-x'), '33');
    await page.press('#pose-x', 'Enter');
    await showsText(page, '#message', 'was moved');
    robot.pos = [33.5, 20];
    await shows('33.5');
    await typeOver(page.locator('#pose-x'), '7');
    robot.pos = [40, 20];
    await shows('40');
    await typeOver(page.locator('#pose-x'), '7');
    await page.click('#show-rays');
    await shows('40');
  });

  it('lets text have its spaces, and stops there with Control', async () => {
    const { page, arena } = await stage();
    await select(page, 'virtual');
    await page.getByLabel('Group').pressSequentially('Red team');
    await showsText(page, '#stop', 'Ctrl+Space');
    await page.keyboard.press('Enter');
    await eventually(() => arena.calls.length > 0);
    assert.deepEqual(arena.calls, [['reserve', 'virtual', { name: 'Red team', address: '127.0.0.1' }]]);
    await page.keyboard.press('Control+Space');
    await eventually(() => arena.calls.at(-1)[0] === 'stop');
  });

  it('asks for the token, but not to stop, and keeps only the right one', async () => {
    const { page, arena } = await stage({ token: 'sesame' });
    await page.click('#reset');
    await page.locator('#token').waitFor();
    await page.press('#stop', 'Enter');
    await page.fill('#token', 'barley');
    await page.press('#token', 'Enter');
    await showsText(page, '#token-form', 'That token is wrong');
    assert.equal(await page.isVisible('#message'), false);
    await page.fill('#token', 'sesame');
    await page.press('#token', 'Enter');
    await hides(page, '#token-form');
    await page.click('#reset');
    await eventually(() => arena.calls.length > 1);
    assert.deepEqual(arena.calls.map(([call]) => call).sort(), ['reset', 'stop']);
    await hides(page, '#message');
  });

  it("takes the token from the address's fragment, and wipes it", async () => {
    const { page, arena } = await stage({ token: 'a+b/c=', address: '#token=a+b%2Fc=' });
    assert.equal(new URL(page.url()).hash, '');
    await page.click('#reset');
    await eventually(() => arena.calls.length > 0);
  });
});
