import assert from 'node:assert/strict';
import { parseDeviceSpec } from '../../src/robots/devices/address.js';
import { physicalKinds } from '../../src/robots/registry.js';
import { Session } from '../../src/session/session.js';
import { assertNear } from '../support/assertions.js';
import { ManualClock } from '../support/manual-clock.js';
import { recordingLog } from '../support/rig.js';
import { worldOf } from '../support/worlds.js';

await Promise.all(physicalKinds().map(({ hardware }) => hardware.loadEmulator()));

const ROBOTS = [
  { type: 'epuck', name: 'A', x: 20, y: 20, angle: 0 },
  { type: 'epuck', name: 'B', x: 20, y: 60, angle: 0 },
  { type: 'thymio2', name: 'T', x: 60, y: 80, angle: 90 },
];
const specsOf = (texts) => texts.map((text) => parseDeviceSpec(text));

async function start(texts, options = {}) {
  const [clock, log] = [new ManualClock(), recordingLog()];
  const session = new Session(worldOf(ROBOTS), { clock, log, devices: specsOf(texts), ...options });
  await clock.settle(session.start());
  const { bridge, devices } = session;
  function drive(name, speed) {
    const lease = bridge.take(name, { label: 'test', yields: true, timesOut: false });
    lease.setSpeed({ left: speed, right: speed });
    return lease;
  }
  /** Drives ahead for about 20 cm, and gives the true pose. */
  async function roll(name) {
    drive(name, 10);
    await clock.advance(2);
    drive(name, 0);
    await clock.advance(1);
    return devices.emulatorOf(name).chassis.pose;
  }
  return { clock, log, session, bridge, devices, drive, roll };
}

describe('an emulated robot of a session', () => {
  it('starts where its twin is, whether or not the device names it', async () => {
    const { devices, bridge } = await start(['B=emulated', 'emulated']);
    for (const name of ['B', 'T']) {
      const [{ pose }, { body }] = [devices.emulatorOf(name).chassis, bridge.robot(name)];
      assertNear([pose.x, pose.y, pose.angle], [body.x, body.y, body.angle], 0.01, name);
    }
    assert.equal(devices.emulatorOf('A'), undefined);
  });

  it('slips without its odometry seeing it', async () => {
    const { roll, bridge } = await start(['A=emulated?slip=10%']);
    const truth = await roll('A');
    assertNear([bridge.robot('A').body.x, bridge.robot('A').body.y], [40, 20], 0.3, 'twin');
    assertNear([truth.x], [38], 0.9, 'truth');
  });

  it('bends towards its smaller wheel', async () => {
    const { roll, bridge } = await start(['A=emulated?mismatch=2%']);
    const truth = await roll('A');
    assertNear([truth.angle, bridge.robot('A').body.angle], [(20 * 0.02) / 5.2, 0], 0.003, 'angles');
  });

  it('slips by its seed and its name, whatever other devices there are', async () => {
    const angleOf = async (texts, seed) => (await (await start(texts, { seed })).roll('A')).angle;
    const alone = await angleOf(['A=emulated?slip=10%'], 1);
    assertNear(
      [await angleOf(['B=emulated', 'emulated?slip=10%&profile=epuck'], 1)],
      [alone],
      0.002,
      'angle',
    );
    const others = [await angleOf(['A=emulated?slip=10%'], 2), await angleOf(['A=emulated?slip=10%'], 3)];
    assert.ok(
      others.some((angle) => Math.abs(angle - alone) > 0.02),
      `${others} and ${alone}`,
    );
  });

  it('is no longer stepped once the session has closed', async () => {
    const { session, devices, clock } = await start(['A=emulated']);
    const emulator = devices.emulatorOf('A');
    await clock.settle(session.close());
    emulator.step = () => assert.fail('stepped');
    await clock.advance(1);
  });
});
