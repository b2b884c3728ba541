import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LibrarySession } from '../../src/library/session.js';
import { giveStartPrograms } from '../../src/program-files/start.js';
import { assertNear } from '../support/assertions.js';
import { temporaryFolder } from '../support/processes.js';
import { startRig } from '../support/rig.js';
import { thymio } from '../support/worlds.js';

const AHEAD = 'motor.left.target = 100 motor.right.target = 100';

async function open() {
  const rig = await startRig([thymio('R', 20, 100)], { real: { R: {} }, commandTimeout: 1 });
  const session = new LibrarySession(rig.session);
  const step = (seconds) => rig.clock.settle(session.step(seconds));
  return { rig, session, robot: session.robot('R'), step };
}

describe('a script’s real robot', () => {
  it('drives through a long step, and stops if no other follows', async () => {
    const { rig, robot, step } = await open();
    robot.setSpeed(5, 5);
    await step(3);
    assertNear(rig.targets('R'), [5, 5], 0.1);
    await rig.clock.advance(1.2);
    assert.deepEqual(rig.targets('R'), [0, 0]);
  });

  it('stops at a reset', async () => {
    const { rig, session, robot, step } = await open();
    robot.setSpeed(5, 5);
    await step(0.5);
    await session.reset();
    await step(0.5);
    assert.deepEqual(rig.targets('R'), [0, 0]);
  });

  it('stops when the session is closed during a step, which then fails', async () => {
    const { rig, session, robot } = await open();
    robot.setSpeed(5, 5);
    const failed = assert.rejects(session.step(60), /closed during this step/);
    await rig.clock.advance(0.5);
    await rig.clock.settle(Promise.all([session.close(), failed]));
    await rig.clock.advance(0.05);
    assert.deepEqual(rig.targets('R'), [0, 0]);
  });

  it('runs the world’s program from the first step on, and again after a reset', async () => {
    const { rig, session, step } = await open();
    const path = join(temporaryFolder(), 'ahead.aesl');
    writeFileSync(path, AHEAD);
    await giveStartPrograms(rig.session, [{ path }]);
    await rig.clock.advance(0.5);
    assert.deepEqual(rig.targets('R'), [0, 0]);
    await step(0.5);
    assertNear(rig.targets('R'), [3.3, 3.3], 0.1);
    await session.reset();
    await step(0.5);
    assertNear(rig.targets('R'), [3.3, 3.3], 0.1);
  });

  for (const [how, end] of [
    ['has stopped', ({ robot }) => robot.stopProgram()],
    ['has taken over from', ({ rig, robot }) => (rig.bridge.haltPhysical(), robot.setSpeed(1, 1))],
  ]) {
    it(`is not set going at a reset by a program that the script ${how}`, async () => {
      const opened = await open();
      await opened.robot.loadProgram({ source: AHEAD });
      await opened.step(0.2);
      end(opened);
      await opened.session.reset();
      await opened.step(0.5);
      assert.deepEqual(opened.rig.targets('R'), [0, 0]);
    });
  }
});
