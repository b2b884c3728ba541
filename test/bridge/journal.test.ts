import assert from 'node:assert/strict';
import { startRig } from '../support/rig.js';
import { epuck, thymio } from '../support/worlds.js';

describe('the event of a lost link', () => {
  it('says that an e-puck may be moving, and not so of a Thymio', async () => {
    const rig = await startRig([epuck('E', 50, 50), thymio('T', 50, 100)], { real: { E: {}, T: {} } });
    for (const name of ['E', 'T']) rig.drive(name, 5);
    await rig.clock.advance(0.5);
    for (const name of ['E', 'T']) rig.cables[name].unplug();
    await rig.clock.advance(3);
    const stops = rig.events.filter(({ reason }) => reason === 'link lost');
    assert.deepEqual(Object.fromEntries(stops.map((stop) => [stop.robot, stop.mayBeMoving])), {
      E: true,
      T: undefined,
    });
  });
});
