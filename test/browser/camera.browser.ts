import assert from 'node:assert/strict';
import jpeg from 'jpeg-js';
import { json } from '../../src/servers/web/replies.js';
import { get } from '../../src/servers/web/routes/route.js';
import { assertNear } from '../support/assertions.js';
import { arenaWith, cornersOnScreen, openPanel, select, showsColor, showsText, stage } from './pages.js';

const marker = (id, role, name, pos, corners) => ({
  id,
  role,
  name,
  size: 10,
  height: 0,
  pos,
  angle: 0,
  corners,
});

function watchedArena() {
  const camera = {
    source: '/dev/video0',
    state: 'online',
    size: [640, 360],
    frameRate: 30,
    delay: 0.1,
    fit: { error: 0.04, height: 150, tilt: 3, fieldOfView: 70, outline: [] },
    markers: [
      marker(
        0,
        'table',
        'lower left',
        [10, 10],
        [
          [200, 100],
          [400, 100],
          [400, 300],
          [200, 300],
        ],
      ),
      marker(11, 'robot', 'real', [70, 20], null),
    ],
    problems: [{ code: 'missing', marker: 11, message: 'The marker of <real> is not seen.' }],
  };
  return arenaWith({ camera });
}

const ROWS = ['1111111111', ...Array(8).fill('1000000001'), '1111111111'];
const PATTERN = get(/^\/api\/camera\/pattern$/, () =>
  json({ markers: Array.from({ length: 12 }, (_, at) => ({ id: 575 + at, rows: ROWS })) }),
);

describe('the overhead camera in the viewer', () => {
  it('says by how much twins are corrected, how a robot slips, and that the camera was lost', async () => {
    const arena = watchedArena();
    const twin = { name: 'real', corrected: true, distance: 1.24, angle: 3, seconds: 10 };
    arena.state().camera.twins = [twin];
    arena.robot('real').device.learned = { wheelScale: 0.031, trim: 0, axle: 9.4, distance: 250, slip: 0.05 };
    const { page } = await stage({ arena });
    await select(page, 'real');
    await showsText(page, '#uncertainty', 'It slips by 5%. That was measured over 2.5 m.');
    await openPanel(page, 'Camera');
    await showsText(page, '#overhead', 'being corrected, by 1.2 cm and 3° in the last 10 s. It slips by 5%.');
    twin.corrected = false;
    await showsText(page, '#overhead', 'is not being corrected');
    arena.emit('event', { time: 1, kind: 'camera', state: 'offline', detail: 'Check its cable.' });
    await openPanel(page, 'Events');
    await showsText(page, '#events', /The camera is offline.*Check its cable/);
  });

  it('shows the problems to all, and the picture with what was found to who has the token', async () => {
    const body = jpeg.encode({ width: 320, height: 180, data: Buffer.alloc(320 * 180 * 4, 90) }).data;
    const picture = {
      ...get(/^\/api\/camera\/picture\.jpg$/, () => ({ type: 'image/jpeg', body })),
      action: 'manage',
    };
    const { page } = await stage({ arena: watchedArena(), routes: [picture], token: 'sesame' });
    await page.getByLabel('has a problem').waitFor();
    await openPanel(page, 'Camera');
    await showsText(page, '#overhead', /<real> is not seen.*0.4 mm.*100 ms late.*11 real: not seen/);
    await page.getByText('Give the token').click();
    await page.fill('#token', 'sesame');
    await page.keyboard.press('Enter');
    await page.locator('#picture canvas[width="320"]:visible').waitFor();
    const { x, y, width } = await page.locator('#picture canvas').boundingBox();
    await showsColor(page, [x + 20, y + 20], [90, 90, 90]);
    const edge = await page
      .locator('#picture canvas')
      .evaluate((canvas) => [...canvas.getContext('2d').getImageData(200, 100, 1, 1).data]);
    assert.ok(width > 320 && edge[1] > edge[0] + 60, String(edge));
  });

  it('lights a robot’s marker with a plain patch, and frames that', async () => {
    const arena = watchedArena();
    arena.state().camera.source = 'emulated';
    const { page } = await stage({ arena, address: '?projector' });
    const [[left, top], , [right]] = await cornersOnScreen(page);
    const spot = (x, y) => [left + (x * (right - left)) / 100, top + ((80 - y) * (right - left)) / 100];
    await showsColor(page, spot(67, 20), [255, 255, 255]);
    await showsColor(page, spot(70, 12.5), [11, 148, 132]);
  });

  it('fits the projector by where the camera finds its markers', async () => {
    // A projector that throws its picture askew onto the table.
    const onTable = (x, y) => [(x - 200 + 0.1 * y) / (8 + y / 500), (750 - y) / (8 + y / 500)];
    const projected = get(/^\/api\/camera\/projected$/, async () => {
      const drawn = await page
        .locator('#pattern path')
        .evaluateAll((paths) =>
          paths.map((path) => ({ id: Number(path.dataset.id), ...path.getBoundingClientRect().toJSON() })),
        );
      const markers = drawn.slice(2).map(({ id, left, right, top, bottom }) => ({
        id,
        corners: [onTable(left, top), onTable(right, top), onTable(right, bottom), onTable(left, bottom)],
      }));
      return json({ markers });
    });
    const { page } = await stage({ arena: watchedArena(), routes: [PATTERN, projected] });
    await page.evaluate('document.documentElement.requestFullscreen = async () => {}; 0');
    await page.click('#open-projector');
    await showsText(page, '#message', 'fitted to the table, by 10 markers');
    const corners = (await cornersOnScreen(page)).map((corner) => onTable(...corner));
    assertNear(
      corners,
      [
        [0, 80],
        [100, 80],
        [100, 0],
        [0, 0],
      ],
      0.05,
    );
  });

  it('falls back to the four corners, and lights each marker evenly', async () => {
    const arena = watchedArena();
    arena.world.color = [0, 0, 255, 255];
    const projected = get(/^\/api\/camera\/projected$/, () => json({ markers: [] }));
    const { page } = await stage({ arena, routes: [PATTERN, projected], address: '?projector' });
    await showsText(page, '#message', /found 0 of the 12.*by hand/);
    assert.equal(await page.locator('.corner').count(), 4);
    const spot = (x, y) => [640 + 9.2 * (x - 50), 400 - 9.2 * (y - 40)];
    for (const [x, y] of [
      [4, 16],
      [67, 20],
    ])
      await showsColor(page, spot(x, y), [255, 255, 255]);
    await showsColor(page, spot(10, 40), [0, 0, 255]);
  });
});
