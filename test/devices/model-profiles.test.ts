import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModelProfiles } from '../../src/devices/model-profiles.js';
import { temporaryFolder } from '../support/processes.js';
import { epuck, thymio, worldOf } from '../support/worlds.js';

describe('profiles for the realistic model', () => {
  const world = worldOf([thymio('Red', 50, 50), epuck('Puck', 20, 20)]);

  it('come from a file that calibrate wrote, or from a shipped one', () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'red.json'), JSON.stringify({ version: 1, extends: 'thymio2', axle: 9.9 }));
    assert.equal(loadModelProfiles(['Red = red.json'], world, 'realistic', folder).get('Red').axle, 9.9);
    assert.equal(loadModelProfiles(['Red=thymio2'], world, 'realistic').get('Red').axle, 9.4);
  });

  it('are refused, with the reason, where they would do nothing', () => {
    for (const [entries, model, reason] of [
      [['Red=thymio2'], 'enki', /--model realistic/],
      [['thymio2'], 'realistic', /ROBOT=FILE/],
      [['Redd=thymio2'], 'realistic', /names no robot.*"Red"/],
      [['Puck=thymio2'], 'realistic', /is for a Thymio, but "Puck" is an e-puck/],
      [['Red=thymio2', 'Red=thymio2'], 'realistic', /second/],
    ]) {
      assert.throws(() => loadModelProfiles(entries, world, model), reason);
    }
  });
});
