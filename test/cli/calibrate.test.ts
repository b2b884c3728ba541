import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { interview } from '../../src/cli/calibration-interview.js';
import { Mover } from '../../src/session/calibration-moves.js';
import { parseDeviceSpec } from '../../src/devices/address.js';
import { calibrate } from '../../src/devices/calibration.js';
import { systemLinks } from '../../src/devices/system-links.js';
import { Session } from '../../src/session/session.js';
import { isPlausible, loadProfile } from '../../src/devices/profile.js';
import { EmulatedThymio } from '../../src/devices/thymio/emulator/thymio.js';
import { ORIGIN } from '../../src/geometry/pose.js';
import { fasterWheel, roll } from '../../src/geometry/wheels.js';
import { MemoryCable } from '../../src/devices/links/memory-cable.js';
import { assertNear } from '../support/assertions.js';
import { ManualClock } from '../support/manual-clock.js';
import { runRobobridge, startRobobridge, temporaryFolder } from '../support/processes.js';
import { recordingLog } from '../support/rig.js';
import { thymio, worldOf } from '../support/worlds.js';

/** Interviews a user who answers by this generator, which can look at the true robot. */
async function session(options, user) {
  const [clock, robot] = [new ManualClock(), new EmulatedThymio(options)];
  clock.run(robot);
  const cable = new MemoryCable(robot, clock, 0.002);
  const core = new Session(worldOf([thymio('R', 100, 100)]), {
    ...{ clock, log: recordingLog(), devices: [parseDeviceSpec('R=emulated')] },
    links: systemLinks({ openEmulated: () => cable.open() }),
  });
  await clock.settle(core.start());
  const twin = core.bridge.robot('R');
  const { device } = twin.physical;
  const { driver } = device;
  const seen = { fastest: 0, said: '' };
  clock.every(0.01, () => (seen.fastest = Math.max(seen.fastest, fasterWheel(robot.chassis.speeds))));
  const terminal = { say: (text) => (seen.said += text), lines: user({ robot, clock, cable, core }) };
  const measuring = clock.settle(interview(terminal, new Mover(core, twin, device), driver.profile.axle), 60);
  return { measuring, driver, robot, clock, seen };
}

describe('calibration', () => {
  it('finds unequal wheels and the axle from a bent line and a spin', () => {
    const truly = ({ left, right }) => roll(ORIGIN, { left: left * 1.08, right: right * 1.12 }, 9.7);
    const [line, spin] = [
      { left: 20, right: 20.2 },
      { left: -29, right: 30 },
    ];
    const measurements = {
      line: { travel: line, ahead: truly(line).x, toTheLeft: truly(line).y },
      spin: { travel: spin, angle: truly(spin).angle },
    };
    const { wheelScale, trim, axle } = calibrate({ wheelScale: 0.03, trim: 0, axle: 9.4 }, measurements);
    assertNear([wheelScale, trim, axle], [0.033, 0.02 / 1.1, 9.7], 1e-5);
  });

  it('waits for Enter, stays under 5 cm/s and 30 cm with the fastest known robot, and asks again', async () => {
    const { measuring, driver, seen } = await session(
      { wheelScale: 0.0435, axle: 9.8 },
      async function* ({ robot, clock }) {
        await new Promise((resolve) => clock.after(3, resolve));
        assert.deepEqual(robot.chassis.pose, ORIGIN);
        yield '';
        assert.ok(robot.chassis.pose.x < 30);
        yield String(robot.chassis.pose.x * 10);
        yield `${robot.chassis.pose.x.toFixed(1).replace('.', ',')} cm`;
        yield '';
        assert.equal(robot.chassis.pose.angle, 0);
        yield '';
        yield `${Math.round((robot.chassis.pose.angle * 180) / Math.PI)}°`;
      },
    );
    const { wheelScale, axle } = calibrate(driver.profile, await measuring);
    assertNear([wheelScale / 0.0435, axle / 9.8], [1, 1], 0.015);
    assert.ok(seen.fastest < 5);
    assert.match(seen.said, /clear floor, 60 cm long[^]*is no number from 10 to 35/);
  });

  for (const [fault, cause, message] of [
    ['a table’s edge', ({ robot }) => (robot.ground[0] = 0), /table’s edge/],
    ['a pulled cable', ({ cable }) => cable.unplug(), /unplugged/],
    ['the bridge’s emergency stop', ({ core }) => core.bridge.stop(), /emergency stop/],
  ]) {
    it(`stops at ${fault}`, async () => {
      const { measuring, robot, clock } = await session({}, async function* (lab) {
        lab.clock.after(1, () => cause(lab));
        yield '';
      });
      await assert.rejects(measuring, message);
      await clock.advance(2);
      assertNear(robot.chassis.pose.x, 4.5, 1.5);
    });
  }

  it('goes on after a halt that came while the robot stood', async () => {
    const { measuring } = await session({}, async function* ({ robot, clock }) {
      robot.reboot();
      await new Promise((resolve) => clock.after(3, resolve));
      yield* ['', '20', '', '', '360'];
    });
    assertNear((await measuring).line.travel.left, 20, 1);
  });

  it('finds that no robot fits measurements that contradict each other', () => {
    const profile = loadProfile('thymio2');
    const fits = (ahead, toTheLeft, angle) => {
      const line = { travel: { left: 20, right: 20 }, ahead, toTheLeft };
      const spin = { travel: { left: -29.5, right: 29.5 }, angle };
      return isPlausible({ ...profile, ...calibrate(profile, { line, spin }) });
    };
    assert.deepEqual([fits(21, 1, 6), fits(10, 5, Math.PI)], [true, false]);
  });

  for (const signal of ['SIGINT', 'SIGTSTP']) {
    it(`fails if it is interrupted by ${signal}`, async () => {
      const running = startRobobridge(['calibrate', 'emulated'], { cwd: temporaryFolder() });
      await running.printed(/Press Enter/);
      running.child.kill(signal);
      assert.equal(await running.ended, 1);
      assert.match(running.stderr, /interrupted. Nothing was written/);
    });
  }

  it('writes nothing if the input ends, and never over a file', async () => {
    const cwd = temporaryFolder();
    const ended = await runRobobridge(['calibrate', 'emulated'], { cwd });
    assert.deepEqual([ended.status, readdirSync(cwd)], [2, []]);
    assert.match(ended.stderr, /Press Enter to drive.*input ended/);
    writeFileSync(join(cwd, 'mine.json'), '');
    assert.match(
      (await runRobobridge(['calibrate', 'emulated', '--output', 'mine.json'], { cwd })).stderr,
      /never overwritten/,
    );
  });
});
