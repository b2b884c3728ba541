import assert from 'node:assert/strict';
import { join } from 'node:path';
import axe from 'axe-core';
import { StagedArena, stagedPlayback } from '../servers/web/stage.js';
import { startDaemon } from '../support/daemon.js';
import { temporaryFolder } from '../support/processes.js';
import { open, openPanel, PHONE, select, showsText, stage } from './pages.js';

async function passesAxe(page) {
  if (!(await page.evaluate('"axe" in globalThis'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    `axe.run({ resultTypes: ['violations'], preload: false, rules: { 'target-size': { enabled: true } } })`,
  );
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) =>
      nodes.map(({ target, failureSummary }) => `${id} ${target}: ${failureSummary}`),
    ),
    [],
  );
}

describe('the viewer for every user', () => {
  it('passes axe-core in each panel, and in the projector', async () => {
    const recording = join(temporaryFolder(), 'run.mcap');
    const camera = ['--camera', 'emulated', '--camera-height', '150'];
    const daemon = await startDaemon([
      '--world',
      'sumo.json',
      '--device',
      'emulated',
      '--record',
      recording,
      ...camera,
    ]);
    const page = await open(daemon.url);
    await daemon.api('PUT', '/api/robots/Thymio-01/group', { group: 'Red' });
    await daemon.api('POST', '/api/stop');
    await select(page, 'Thymio-01');
    const panels = {
      Robots: '#sensors',
      Program: '.cm-content',
      World: '#properties',
      Match: '#referee',
      Camera: '#markers',
      Events: '#events li',
    };
    for (const [name, content] of Object.entries(panels)) {
      await openPanel(page, name);
      await page.locator(content).first().waitFor();
      await passesAxe(page);
    }
    await page.goto(`${daemon.url}/?projector`);
    await page.locator('#reset-corners').waitFor();
    await passesAxe(page);
  });

  it('passes axe-core on the practice page, with a result', async () => {
    const page = await open(`${(await startDaemon(['--world', 'room.json'])).url}/practice`);
    await page.click('#try-all');
    await showsText(page, '#verdict', 'of 5');
    await passesAxe(page);
  });

  it('passes axe-core on a phone, and in a replay', async () => {
    const arena = new StagedArena();
    const playback = {
      ...stagedPlayback(arena),
      stops: [{ time: 9, robot: null, reason: 'emergency stop' }],
    };
    const { page } = await stage({ arena, playback, controls: undefined, context: PHONE });
    await showsText(page, '#stops', 'emergency stop');
    await passesAxe(page);
  });

  it('takes the keyboard through the program panel, and traps it nowhere', async () => {
    const { page } = await stage();
    await page.locator('nav').getByText('Program').press('Enter');
    await page.locator('.cm-content').waitFor();
    const visited = [];
    for (let count = 0; count < 18; count++) {
      if (visited.at(-1) === 'code') await page.keyboard.press('Escape');
      await page.keyboard.press('Tab');
      visited.push(await page.evaluate('document.activeElement.id || document.activeElement.ariaLabel'));
    }
    assert.match(visited.join(), /code,programmed,run,stop-program,forward button/);
  });
});
