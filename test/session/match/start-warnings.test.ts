import assert from 'node:assert/strict';
import { startWarnings } from '../../../src/session/match/start-warnings.js';
import { loadWorld } from '../../../src/world/load.js';
import { worldFile } from '../../support/daemon.js';
import { projectPath, runRobobridge } from '../../support/processes.js';
import { thymio, worldOf } from '../../support/worlds.js';

const ELEMENTS = [
  { type: 'zone', name: 'middle', x: 50, y: 50, radius: 15 },
  thymio('In', 50, 50),
  thymio('Out', 20, 20),
];
const withRule = (rule) => [...ELEMENTS, { type: 'match', rule, zone: 'middle' }];

describe('warnings of start marks', () => {
  it('name each robot that is out of the ring, or in its goal', () => {
    assert.match(startWarnings(worldOf(withRule('sumo'))).join('\n'), /^"Out" starts outside the ring.*$/);
    assert.match(startWarnings(worldOf(withRule('reach'))).join('\n'), /^"In" starts in its goal.*$/);
  });

  it('are not given where the start decides nothing', () => {
    const shipped = ['sumo', 'reach', 'collect', 'laps'].map((name) => loadWorld(name).world);
    for (const world of [worldOf(ELEMENTS), worldOf(withRule('collect')), ...shipped])
      assert.deepEqual(startWarnings(world), []);
  });

  it('are printed by check and by run', async function () {
    this.timeout(60_000);
    const world = worldFile(withRule('sumo'));
    const series = ['--program', projectPath('examples/sumo.aesl'), '--seeds', '1'];
    for (const words of [
      ['check', world],
      ['run', '--world', world, ...series],
    ])
      assert.match((await runRobobridge(words)).stderr, /"Out" starts outside the ring/);
  });
});
