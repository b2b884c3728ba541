import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { assertNear } from '../support/assertions.js';
import { eventually } from '../support/processes.js';
import { drag, select, showsColor, showsText, useChromium } from './browser.js';

describe('changing the arena in the viewer', () => {
  const { stage } = useChromium();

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
    await page.fill('#pose-x', '33');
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
    assert.deepEqual(arena.calls.flat().sort(), ['reset', 'resume']);

    await select(page, 'virtual');
    for (const focused of ['#arena', '#pose-x']) {
      arena.stopped = false;
      await page.press(focused, 'Space');
      await eventually(() => arena.stopped);
    }
  });

  it('asks for the token, but not to stop', async () => {
    const { page, arena } = await stage({ token: 'sesame' });
    await page.click('#reset');
    await page.locator('#token').waitFor();
    await page.press('#stop', 'Enter');
    await page.fill('#token', 'sesame');
    await page.press('#token', 'Enter');
    await page.click('#reset');
    await eventually(() => arena.calls.length > 1);
    assert.deepEqual(arena.calls.flat().sort(), ['reset', 'stop']);
  });

  it("takes the token from the address's fragment, and wipes it", async () => {
    const { page, arena } = await stage({ token: 'a+b/c=', address: '#token=a+b%2Fc=' });
    assert.equal(new URL(page.url()).hash, '');
    await page.click('#reset');
    await eventually(() => arena.calls.length > 0);
  });

  it('stops even with a token that cannot be sent', async () => {
    const { page, arena } = await stage({ address: '#token=a%0Ab' });
    await page.keyboard.press('Space');
    await eventually(() => arena.calls.length > 0);
    assert.deepEqual(arena.calls, [['stop']]);
  });

  it('draws a railway, and activates a switch or a mouth on a click', async () => {
    const arena = new StagedArena();
    const node = (name, type, pos) => ({ name, type, pos, color: null, paint: null });
    const nodes = [
      node('start', 'node', [10, 45]),
      node('points', 'switch', [50, 45]),
      node('hill', 'specialPlace', [90, 45]),
    ];
    const cart = { length: 10, width: 5, height: 12 };
    arena.world.railways = [
      {
        layout: {
          index: 7,
          nodes,
          segments: [
            [0, 1],
            [1, 2],
          ],
          cart,
        },
      },
    ];
    const part = { type: 'cart', paint: [0, 0, 255, 255], pos: [25, 45], angle: 0, passengers: true };
    const mouth = { name: 'hill', built: false, locked: false };
    const switches = [{ name: 'points', active: 'hill', locked: false }];
    const trains = [{ exploded: false, parts: [part] }];
    arena.railways = [{ index: 7, outcome: 'playing', switches, mouths: [mouth], tunnel: null, trains }];
    const { page, spot } = await stage({ arena });
    await showsColor(page, spot(25, 47.05), [0, 0, 255]);
    await showsColor(page, spot(25, 45), [255, 255, 255]);
    await showsColor(page, spot(56, 45), [245, 158, 11]);
    mouth.built = true;
    await showsColor(page, spot(90, 45), [28, 37, 51]);

    await page.mouse.click(...spot(50, 45));
    await page.mouse.click(...spot(90, 45));
    await page.getByText('Remove hill').press('Enter');
    await eventually(() => arena.calls.length === 3);
    assert.deepEqual(arena.calls.map(String).sort(), [
      'activate,7,hill',
      'activate,7,hill',
      'activate,7,points',
    ]);
  });
});

describe("the projector's view", () => {
  const { stage } = useChromium();

  async function corners(page) {
    const boxes = await Promise.all(
      (await page.locator('.corner').all()).map((handle) => handle.boundingBox()),
    );
    return boxes.map(({ x, y, width, height }) => [x + width / 2, y + height / 2]);
  }
  const cornerIsAt = (page, index, [x, y]) =>
    eventually(async () => {
      const corner = (await corners(page))[index];
      return Math.hypot(corner[0] - x, corner[1] - y) < 0.5;
    });

  it('fits the arena to four corners, marks the physical robot, and remembers', async () => {
    const arena = new StagedArena();
    arena.bodies[0].pos = [54, 42];
    const { page } = await stage({ arena, address: '?projector' });
    assert.equal(await page.isVisible('aside'), false);
    const first = await corners(page);
    const table = [
      [400, 100],
      [800, 100],
      [1100, 600],
      [100, 600],
    ];
    for (const [index, corner] of table.entries()) await drag(page, first[index], corner);
    await page.locator('.corner').first().press('ArrowRight');
    await cornerIsAt(page, 0, [401, 100]);

    await page.reload();
    await cornerIsAt(page, 0, [401, 100]);
    assertNear((await corners(page)).slice(1), table.slice(1), 0.5);
    // The arena's middle lies where the diagonals cross, and not halfway down.
    await showsColor(page, [602, 241], [255, 0, 0]);
    await showsColor(page, [380, 110], [0, 0, 0]);
    await showsColor(page, [830, 200], [255, 255, 255]);
    // The back of the physical robot's outline, at (67, 20).
    await showsColor(page, [724, 373], [11, 148, 132]);

    await page.click('#reset-corners');
    await cornerIsAt(page, 0, first[0]);
    await page.keyboard.press('Escape');
    await page.locator('aside').waitFor();
  });

  it('keeps a corner from folding the picture over', async () => {
    const { page } = await stage({ address: '?projector' });
    const [topLeft, , bottomRight] = await corners(page);
    await drag(page, topLeft, [bottomRight[0] - 30, bottomRight[1] - 30]);
    await eventually(async () => (await corners(page))[0][0] > topLeft[0] + 100);
    assert.ok((await corners(page))[0][0] < 640);
  });
});
