import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadProfile, profileFile } from '../../src/devices/profile.js';
import { AT_REST } from '../../src/geometry/wheels.js';
import { EmulatedThymio } from '../../src/devices/thymio/emulator/thymio.js';
import { projectPath, temporaryFolder } from '../support/processes.js';
import { assertTravel, both, wire } from './thymio/rig.js';

const CALIBRATED = projectPath('test/devices/fixtures/version-1-calibrated.json');

function profileOf(fields) {
  const path = join(temporaryFolder(), 'profile.json');
  writeFileSync(path, JSON.stringify(fields));
  return loadProfile(path);
}

describe('a Thymio’s profile', () => {
  it('is for a radio in version 1 if it polls slowly, and in version 2 only if it says so', () => {
    for (const [fields, radio] of [
      [{ version: 1, extends: 'thymio2', pollRate: 10 }, true],
      [{ version: 1, extends: 'thymio2-wireless' }, true],
      [{ version: 1, extends: 'thymio2-wireless', pollRate: 20 }, false],
      [{ version: 1, extends: 'thymio2', radio: true }, true],
      [{ version: 2, extends: 'thymio2', pollRate: 10 }, false],
      [{ version: 2, extends: 'thymio2-wireless', pollRate: 20 }, true],
    ]) {
      const profile = profileOf(fields);
      assert.deepEqual(
        [profile.radio, profileOf(profileFile(profile)).radio],
        [radio, radio],
        JSON.stringify(fields),
      );
    }
  });

  it('that the first release calibrated is not corrected twice, also once it has been written again', async () => {
    for (const profile of [loadProfile(CALIBRATED), profileOf(profileFile(loadProfile(CALIBRATED)))]) {
      const robot = new EmulatedThymio();
      const { clock, connect, openBus } = wire(robot);
      const { driver, seen } = await clock.settle(connect(openBus(), profile));
      driver.drive(both(15));
      await clock.advance(7);
      driver.drive(AT_REST);
      await clock.advance(1);
      assertTravel(seen.travel, robot, 0.3);
    }
  });

  it('takes the robot’s own period if it has no scale from the first release', () => {
    for (const fields of [
      { version: 1, trim: 0.01 },
      { version: 2, wheelScale: 0.034 },
    ])
      assert.equal(profileOf({ extends: 'thymio2', ...fields }).motorPeriod, undefined);
  });

  it('forgives letter case, and names the kinds and protocols that there are', () => {
    const { robot, protocol } = profileOf({
      version: 1,
      extends: 'epuck',
      robot: 'EPUCK',
      protocol: ' Asercom',
    });
    assert.deepEqual([robot, protocol], ['epuck', 'asercom']);
    assert.throws(
      () => profileOf({ version: 2, extends: 'thymio2', robot: 'thymio' }),
      /"thymio2" or "epuck"/,
    );
  });

  it('polls often enough for its timeout, however slowly it was told to', async () => {
    const { clock, connect, openBus } = wire(new EmulatedThymio());
    const { seen } = await clock.settle(
      connect(openBus(), profileOf({ version: 1, extends: 'thymio2', pollRate: 2 })),
    );
    await clock.advance(3);
    assert.deepEqual(seen.halted, []);
  });
});
