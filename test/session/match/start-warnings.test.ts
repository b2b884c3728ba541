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

  it('name what keeps a match from being won', () => {
    const far = { type: 'zone', name: 'far', x: 5000, y: 50, radius: 5 };
    const scatter = { type: 'scatter', count: 2, element: { type: 'thymio2', name: 'T' } };
    for (const [elements, warning] of [
      [[...ELEMENTS, far, { type: 'match', rule: 'reach', zone: 'far' }], /"far", which lies outside/],
      [withRule('sumo').filter(({ name }) => name !== 'Out'), /Add a second robot/],
      [[...withRule('sumo'), scatter], /Scattered robots may start outside/],
      [withRule('collect'), /nothing to collect/],
      [
        [...ELEMENTS, far, { type: 'match', rule: 'laps', zones: ['middle', 'far', 'middle'] }],
        /"middle" twice/,
      ],
    ])
      assert.match(startWarnings(worldOf(elements)).join('\n'), warning);
  });

  it('are not given where the start decides nothing', () => {
    const puck = { type: 'cylinder', x: 90, y: 90, radius: 2, height: 4, mass: 20, color: 'red' };
    const shipped = ['sumo', 'reach', 'collect', 'laps'].map((name) => loadWorld(name).world);
    for (const world of [worldOf(ELEMENTS), worldOf([...withRule('collect'), puck]), ...shipped])
      assert.deepEqual(startWarnings(world), []);
  });

  it('are printed by check, run and the daemon', async function () {
    this.timeout(60_000);
    const world = worldFile(withRule('sumo'));
    const series = ['--program', projectPath('examples/sumo.aesl'), '--seeds', '1'];
    for (const words of [
      ['check', world],
      ['--world', world, '--port', '0', '--web-port', '0', '--duration', '0.01'],
      ['run', '--world', world, ...series],
    ])
      assert.match((await runRobobridge(words)).stderr, /"Out" starts outside the ring/);
  });
});
