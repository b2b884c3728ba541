import assert from 'node:assert/strict';
import { StagedArena } from '../servers/web/stage.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { thymio } from '../support/worlds.js';
import { open, openPanel, showsText, stage, writesOnCanvas } from './pages.js';

describe('a match in the viewer', () => {
  it('is made ready, started, won and aborted, and a real robot is sent home', async () => {
    const ring = { type: 'zone', name: 'ring', x: 50, y: 50, radius: 38 };
    const elements = [
      thymio('a', 32, 50),
      thymio('b', 68, 50, 180),
      ring,
      { type: 'match', rule: 'sumo', zone: 'ring' },
    ];
    const daemon = await startDaemon([
      '--world',
      worldFile(elements, { width: 100, height: 100 }),
      '--device',
      'a=emulated',
    ]);
    await daemon.linkIs('a', 'online');
    const page = await open(daemon.url);
    const press = (label) => page.locator('#referee').getByText(label).click();
    await openPanel(page, 'Match');
    assert.equal(await page.isVisible('#scoreboard'), false);
    await press('Home');
    await showsText(page, '#match', 'a got home');
    await press('Ready');
    await showsText(page, '#headline', 'Ready');
    await press('Start');
    await showsText(page, '#headline', /^(1:00|0:\d\d)/);
    await daemon.api('PUT', '/api/robots/b/pose', { pos: [91, 91], angle: 0 });
    await showsText(page, '#scoreboard', /^a 1a wins.+b 0$/);
    await showsText(page, '#verdict', (await daemon.state()).match.reason);
    await press('Abort');
    await showsText(page, '#match .chip', 'idle');
    await showsText(page, '#match', '1 played, 0 drawn');
  });

  it("shows the leaders, the countdown and the result in the projector's picture", async () => {
    const arena = new StagedArena();
    const scores = { A: 1, B: 5, C: 0, D: 3, E: 2 };
    const series = { played: 0, draws: 0, wins: {} };
    const match = {
      rule: 'collect',
      phase: 'countdown',
      countdown: 1.2,
      timeLeft: 60,
      scores,
      series,
      winner: null,
      reason: null,
    };
    const state = arena.state.bind(arena);
    arena.state = () => ({ ...state(), match });
    const { page } = await stage({ arena, address: '?projector' });
    await writesOnCanvas(page, ['B 5  ·  D 3  ·  E 2  ·  A 1', '1'], () => (match.countdown = 0.5));
    const result = { phase: 'finished', outcome: 'won', winner: 'B', reason: 'Time is up.' };
    await writesOnCanvas(page, ['B wins', 'Time is up.'], () => Object.assign(match, result));
  });
});
