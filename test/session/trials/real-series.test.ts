import assert from 'node:assert/strict';
import { TrialPlayer } from '../../../src/session/trials/player.js';
import { playOnRobots } from '../../../src/session/trials/real-series.js';
import { startRig } from '../../support/rig.js';
import { thymio } from '../../support/worlds.js';
import { wheels } from '../programs/rig.js';

describe('a series on real robots', () => {
  it('keeps a virtual robot whose program has failed still while the real ones drive home', async () => {
    const { session, bridge, clock } = await startRig([thymio('R', 50, 50), thymio('V', 50, 100)], {
      real: { R: {} },
    });
    const failing = `var zero\n${wheels(100)}timer.period[0] = 300\nonevent timer0\nzero = 1 / zero`;
    const aseba = [
      { robot: 'R', path: 'r.aesl', text: wheels(100) },
      { robot: 'V', path: 'v.aesl', text: failing },
    ];
    const commands = new Set();
    bridge.on('tick', () => session.homing.isUnderWay && commands.add(bridge.robot('V').command.left));
    const failures = [];
    const player = new TrialPlayer({ aseba, scripts: [] }, 1);
    await clock.settle(
      playOnRobots(session, player, [1, 2], ({ robots }) => failures.push(robots[1].failure)),
    );
    assert.deepEqual([...commands], [0]);
    assert.deepEqual(failures, Array(2).fill('it failed in line 6 (division by zero)'));
  });
});
