import assert from 'node:assert/strict';
import { branch, constant, load } from '../../../src/aseba/guard/assembler.js';
import { clientOf } from './client.js';
import { assertTravel, wirelessThymios } from './rig.js';

/** Six obstacle avoiders behind one dongle that loses 5% of its messages, in simulated time. */
export async function runSixPrograms(seconds) {
  const { clock, robots, hosts } = await wirelessThymios([10, 11, 12, 13, 14, 14]);
  const clients = hosts.map(({ driver }) => clientOf(driver.programs));
  for (const { at, run, wheels } of clients) {
    const isBlocked = [load(at('prox.horizontal') + 2), 'greater', constant(1000)];
    run({ prox: [branch(isBlocked, [wheels(-150, 150)], [wheels(250, 250)])] });
  }
  clock.every(0.1, () => {
    const proximity = Array(7).fill(clock.now() % 5 < 1 ? 3000 : 0);
    for (const { driver } of hosts) driver.programs.setReadings({ proximity, ground: [900, 900] });
  });
  await clock.until(() => hosts.every(({ driver }) => driver.programs.state === 'running'));
  await clock.advance(seconds);
  hosts.forEach(({ driver, seen }, index) => {
    assert.deepEqual([driver.programs.state, seen.halted, seen.lost], ['running', [], []]);
    assert.ok(seen.travel.left > 5 * seconds);
    assertTravel(seen.travel, robots[index], 3);
  });
}
