import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { eventually } from '../support/processes.js';
import { catchUp, isInFullView, select, showsColor, showsText, stage, writesOnCanvas } from './pages.js';

async function stageRailway() {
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
  return { ...(await stage({ arena })), railway: arena.railways[0], part, mouth };
}

describe('a railway in the viewer', () => {
  it('is drawn, and a click activates a switch or a mouth', async () => {
    const { page, spot, arena, mouth } = await stageRailway();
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

  it('names its nodes, and gives its rules', async () => {
    const { page } = await stageRailway();
    await showsText(page, '.railway details', 'Win by emptying every cart');
    await writesOnCanvas(page, ['start', 'points', 'hill'], () => page.keyboard.press('-'));
  });

  it('shows the verdict after a reload too, and as the game before’s once the next one runs', async () => {
    const { page, arena, railway } = await stageRailway();
    const verdict = { outcome: 'lost', reason: 'The train ran into hill.', seconds: 4.5 };
    Object.assign(railway, { outcome: 'lost', verdict });
    await showsText(page, '#message', 'That game was lost. The train ran into hill.');
    await page.reload();
    await showsText(page, '.railway .callout', 'Lost after 0:04.5. The train ran into hill.');
    railway.outcome = 'playing';
    await showsText(page, '.railway', /running.*The game before was lost after 0:04.5/);
    assert.equal(await page.isVisible('.railway .callout'), false);
    // As after a reset, or a seek to an earlier moment.
    delete railway.verdict;
    await catchUp(page, arena);
    assert.doesNotMatch(await page.textContent('.railway'), /ran into/);
  });

  it('stays in sight, with the pad, when a robot is selected', async () => {
    const { page } = await stageRailway();
    await select(page, 'real');
    await page.locator('#sensors').waitFor();
    for (const selector of ['.railway h2', '.railway .buttons', '#pad'])
      assert.ok(await isInFullView(page, selector), selector);
  });
});
