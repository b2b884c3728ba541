import assert from 'node:assert/strict';
import { Bridge } from '../../src/bridge/bridge.js';
import { DEFAULT_SETTINGS } from '../../src/bridge/settings.js';
import { round } from '../../src/support/numbers.js';
import { loadWorld } from '../../src/world/load.js';
import { ManualClock } from '../support/manual-clock.js';
import { recordingLog } from '../support/rig.js';
import { record, replayOf } from './stage.js';

const DRIVER = { label: 'a test', kind: 'console' };

const bridgeIn = (name) =>
  new Bridge(loadWorld(name).world, { ...DEFAULT_SETTINGS, clock: new ManualClock(), log: recordingLog() });

const observe = (source) => ({
  state: source.state(),
  senses: source.world.robots.map(({ name }) => [source.readings(name), source.camera(name)]),
});

const toHundredths = (senses) =>
  JSON.parse(JSON.stringify(senses), (_, value) => (typeof value === 'number' ? round(value, 2) : value));

/** Steers every robot by its noisy sensors, and notes all that can be seen once a second. */
function drive(bridge, seconds) {
  const leases = bridge.robots.map(({ name }) => [name, bridge.take(name, DRIVER)]);
  const seen = [];
  for (let step = 1; step <= seconds * 100; step++) {
    for (const [name, lease] of leases) {
      lease.setSpeed({ left: 8, right: 7 + (bridge.readings(name).world.proximity[0] ?? 0) / 100 });
    }
    bridge.step();
    bridge.tick();
    if (step % 100 === 0) seen.push(observe(bridge));
  }
  return seen;
}

for (const world of ['crossing.json', 'classroom.json']) {
  describe(`a recording of the bridge in ${world}`, () => {
    it('does not change the run, and replays all that was to be seen', async () => {
      const unrecorded = drive(bridgeIn(world), 3);
      const bridge = bridgeIn(world);
      const path = await record(() => assert.deepEqual(drive(bridge, 3), unrecorded), bridge);
      const replay = await replayOf(path);
      assert.deepEqual(replay.world.railways, bridge.world.railways);
      for (const seen of unrecorded) {
        await replay.seek(seen.state.time);
        assert.deepEqual(observe(replay), { ...seen, senses: toHundredths(seen.senses) });
      }
    });
  });
}
