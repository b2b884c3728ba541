import assert from 'node:assert/strict';
import { Bridge } from '../../src/bridge/bridge.js';
import { DEFAULT_SETTINGS } from '../../src/bridge/settings.js';
import { assertNear } from './assertions.js';
import { ManualClock } from './manual-clock.js';
import { recordingLog, startRig } from './rig.js';
import { thymio, worldOf } from './worlds.js';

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
  bridge.on('tick', () => bridge.loop.wake());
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
    assert.match(log.lines.join(), /cannot keep up.*outside the simulation/);
  });

  it('wakes ten times less often while nobody asks, lets no reading advance it, and is exact for whoever wakes it', async () => {
    const { bridge, clock } = await startRig([thymio('A', 50, 50)]);
    let ticks = 0;
    await clock.advance(2);
    bridge.on('tick', () => ticks++);
    await clock.advance(5.055);
    assertNear(ticks, 50, 2);
    const { time } = bridge;
    assert.equal(bridge.state().time, time);
    bridge.loop.wake();
    assertNear(bridge.state().time, clock.now() - 0.005, 0.0051);
    bridge.take('A', { label: 'test', kind: 'console' });
    ticks = 0;
    await clock.advance(5);
    assertNear(ticks, 500, 2);
  });

  for (const [part, cause] of [
    ['stepArena', /moving 1 robots, 0 bodies/],
    ['announceStep', /into programs/],
  ]) {
    it(`names ${cause} as the cause of an overload`, async () => {
      const [clock, log] = [new ManualClock(), recordingLog()];
      let busy = 0;
      const slowed = { now: () => clock.now() + busy, after: (...timer) => clock.after(...timer) };
      const bridge = new Bridge(worldOf([thymio('A', 50, 50)]), { ...DEFAULT_SETTINGS, clock: slowed, log });
      bridge[part] = () => (log.lines.length === 0 ? (busy += 0.04) : undefined);
      bridge.run();
      await clock.advance(0.1);
      assert.match(log.lines.join(), cause);
    });
  }
});
