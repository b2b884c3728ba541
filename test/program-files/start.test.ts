import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { systemLinks } from '../../src/devices/system-links.js';
import { Session } from '../../src/session/session.js';
import { giveStartPrograms } from '../../src/program-files/start.js';
import { InputError } from '../../src/support/errors.js';
import { ManualClock } from '../support/manual-clock.js';
import { temporaryFolder } from '../support/processes.js';
import { recordingLog, startRig } from '../support/rig.js';
import { epuck, thymio, worldOf } from '../support/worlds.js';

function programFile(source) {
  const path = join(temporaryFolder(), 'program.txt');
  writeFileSync(path, source);
  return path;
}

const driving = (speed) => programFile(`motor.left.target = ${speed} motor.right.target = ${speed}`);
const targetOf = (rig, name) => rig.session.programs.of(name).read('motor.left.target')[0];

describe('programs at the start', () => {
  it('come from an option with the robot’s name, then one without, then the world', async () => {
    const elements = ['A', 'B'].map((name, k) => ({
      ...thymio(name, 50, 50 + 50 * k),
      program: driving(100),
    }));
    for (const [given, expected] of [
      [[], [100, 100]],
      [
        [{ path: driving(300) }, { path: driving(200) }],
        [300, 200],
      ],
      [
        [{ robot: 'A', path: driving(300) }, { path: driving(200) }],
        [300, 200],
      ],
    ]) {
      const rig = await startRig(elements);
      await giveStartPrograms(rig.session, given);
      await rig.clock.advance(0.5);
      assert.deepEqual([targetOf(rig, 'A'), targetOf(rig, 'B')], expected);
      assert.ok(rig.state('B').pos[0] > 51);
    }
  });

  it('wait on a real robot for a go, also if it comes online late', async () => {
    const rig = await startRig([thymio('A', 50, 50)], { real: { A: { unplugged: true } } });
    await giveStartPrograms(rig.session, [{ path: driving(200) }]);
    rig.cables.A.plugIn();
    await rig.untilOnline('A');
    await rig.clock.advance(2);
    assert.deepEqual([rig.targets('A'), rig.session.programs.of('A').state], [[0, 0], 'paused']);
    rig.session.programs.of('A').run();
    await rig.clock.until(() => rig.targets('A')[0] > 0);
  });

  it('do not move the robot that a device without a name is about to get', async () => {
    const clock = new ManualClock();
    const world = worldOf([thymio('A', 50, 50), thymio('B', 50, 100)]);
    const session = new Session(world, {
      clock,
      log: recordingLog(),
      devices: [parseDeviceSpec('emulated')],
      links: systemLinks(),
    });
    await giveStartPrograms(session, [{ path: driving(200) }]);
    await clock.settle(session.start());
    await clock.advance(1);
    assert.deepEqual(
      session.programs.all.map(({ state }) => state),
      ['paused', 'running'],
    );
    assert.deepEqual(session.bridge.state().robots[0].pos, [50, 50]);
  });

  it('are given again, to wait for a go, to a robot that gets a device or loses it', async () => {
    const clock = new ManualClock();
    const session = new Session(worldOf([thymio('A', 50, 50)]), {
      clock,
      log: recordingLog(),
      links: systemLinks(),
    });
    await giveStartPrograms(session, [{ path: driving(200) }]);
    await clock.settle(session.start());
    for (const change of [
      () => session.devices.addMissing([parseDeviceSpec('A=emulated')]),
      () => session.devices.removeAllBut([]),
    ]) {
      await clock.settle(change());
      await clock.advance(1);
      assert.equal(session.programs.of('A').state, 'paused');
      session.programs.of('A').run();
      await clock.advance(0.1);
      assert.equal(targetOf({ session }, 'A'), 200);
    }
  });

  it('are not set going by the end of an emergency stop', async () => {
    const rig = await startRig([thymio('A', 50, 50)]);
    rig.bridge.stop();
    await giveStartPrograms(rig.session, [{ path: driving(200) }]);
    rig.bridge.resume();
    await rig.clock.advance(1);
    assert.deepEqual([rig.state('A').pos, rig.session.programs.of('A').state], [[50, 50], 'paused']);
  });

  it('reach a robot that a new world adds, and a faulty one is only logged then', async () => {
    const rig = await startRig([thymio('A', 50, 50)]);
    await giveStartPrograms(rig.session, []);
    const [good, bad] = [driving(200), programFile('oops')];
    rig.bridge.load(
      worldOf([
        { ...thymio('A', 50, 50), program: bad },
        { ...thymio('B', 50, 99), program: good },
      ]),
    );
    await rig.clock.advance(0.2);
    assert.equal(targetOf(rig, 'B'), 200);
    assert.match(rig.log.lines.join('\n'), /could not be started: .*program\.txt:1:1: /);
  });

  it('keep the daemon from starting if they are faulty or for nobody', async () => {
    const { session } = await startRig([thymio('Alpha', 50, 50), epuck('Puck', 50, 99)]);
    for (const [program, reason] of [
      [{ path: programFile('\n oops') }, /program\.txt:2:2: /],
      [{ path: join(temporaryFolder(), 'none.aesl') }, /no such file/],
      [{ robot: 'Alpah', path: driving(1) }, /--program .*Did you mean "Alpha"/],
      [{ robot: 'Puck', path: driving(1) }, /--program .*"Puck"/],
      [[{ path: driving(1) }, { path: driving(2) }], /Say which is for which/],
      [[1, 2].map((speed) => ({ robot: 'Alpha', path: driving(speed) })), /two programs/],
    ])
      await assert.rejects(
        giveStartPrograms(session, [program].flat()),
        (error) => error instanceof InputError && reason.test(error.message),
      );
  });
});
