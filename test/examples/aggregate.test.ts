import assert from 'node:assert/strict';
import { openSession } from 'robobridge';
import { gather, spacing, WORLD } from '../../examples/aggregate.js';

describe('the aggregation example', () => {
  it('draws a scattered swarm together, under several seeds', async () => {
    const session = await openSession({ world: WORLD });
    for (const seed of [1, 2, 3]) {
      await session.reset({ seed });
      const before = spacing(session);
      await gather(session, 90);
      assert.ok(spacing(session) < 0.6 * before, `from ${before} to ${spacing(session)} cm`);
    }
    await session.close();
  });
});
