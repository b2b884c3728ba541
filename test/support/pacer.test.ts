import assert from 'node:assert/strict';
import { Bridge } from '../../src/bridge/bridge.js';
import { DEFAULT_SETTINGS } from '../../src/bridge/settings.js';
import { assertNear } from './assertions.js';
import { ManualClock } from './manual-clock.js';
import { recordingLog } from './rig.js';
import { worldOf } from './worlds.js';

/** Its timers fire late by `lateness`, as real ones do. */
class LateClock extends ManualClock {
  lateness = 0.003;

  after(seconds, action) {
    return super.after(Math.max(0, seconds) + this.lateness, action);
  }
}

async function stallFor(seconds) {
  const [clock, log] = [new LateClock(), recordingLog()];
  const bridge = new Bridge(worldOf([]), { ...DEFAULT_SETTINGS, clock, log });
  bridge.run();
  await clock.advance(30);
  clock.lateness = seconds;
  await clock.advance(0.02);
  clock.lateness = 0.003;
  await clock.advance(29.98);
  return { bridge, log };
}

describe('arena time', () => {
  it('does not drift with late timers, and catches up after a short stall', async () => {
    const { bridge, log } = await stallFor(0.5);
    assertNear(bridge.time, 60, 0.011);
    assert.deepEqual(log.lines, []);
  });

  it('writes a long stall off, and says so', async () => {
    const { bridge, log } = await stallFor(5);
    assertNear([bridge.time, bridge.statistics().lostSeconds], [55, 5], 0.02);
    assert.match(log.lines.join(), /cannot keep up/);
  });
});
