import assert from 'node:assert/strict';
import { Belief } from '../../src/bridge/physical/belief.js';
import { learnedProfile } from '../../src/bridge/physical/learned-profile.js';
import { Lessons } from '../../src/bridge/physical/lessons.js';
import { Gap, measureGap } from '../../src/geometry/gap.js';
import { distanceBetween, ORIGIN } from '../../src/geometry/pose.js';
import { Figure } from '../../src/geometry/shape.js';
import { assertNear } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { missOf, roam, shareAsClaimed, shareWithin, watch } from '../support/sightings.js';
import { box, epuck, thymio } from '../support/worlds.js';

const TABLE = { width: 200, height: 120 };
const RADIO = { R: { query: '?profile=thymio2-wireless', delay: 0.02 } };
const WHEEL_ERRORS = { slip: 0.05, mismatch: 0.02 };

/** The real robot R, which the camera has found. An e-puck is quicker to emulate. */
async function underCamera({ robot = epuck, elements = [], real, errors = {}, camera, ...settings } = {}) {
  const rig = await startRig([robot('R', 60, 60), ...elements], {
    real: { R: {}, ...real },
    arena: TABLE,
    ...settings,
  });
  rig.emulators.R.chassis.setWheelErrors(errors);
  const watched = watch(rig, camera);
  await rig.clock.advance(0.5);
  return { rig, camera: watched, chassis: rig.emulators.R.chassis, device: () => rig.state('R').device };
}

describe('a twin under a camera', () => {
  for (const [kind, robot, real] of [
    ['a Thymio on a cable', thymio],
    ['a Thymio on the radio', thymio, RADIO],
    ['an e-puck', epuck],
  ]) {
    it(`keeps to ${kind} whose wheels are 5% off, and finds out the delay and the wheels`, async () => {
      const { rig, camera, device } = await underCamera({ robot, real, errors: WHEEL_ERRORS });
      assert.equal(camera.estimate.seconds, undefined);
      const { driving, resting } = await roam(rig, 35);
      assert.ok(shareWithin(driving, 1, 3) >= 0.95, 'while driving');
      assert.ok(shareWithin(resting, 0.3, 1) >= 0.95, 'at rest');
      assert.ok(shareAsClaimed([...driving, ...resting]) >= 0.9, 'within its uncertainty');
      assert.ok(driving.every(({ claimed }) => claimed.distance < 2));
      assertNear(camera.estimate.seconds, 0.1, 0.025);

      const { wheelScale, axle } = rig.fleet.devices[0].driver.profile;
      const { learned, poseFrom } = device();
      assertNear([learned.wheelScale / wheelScale, learned.axle / axle], [0.95, 1], 0.02);
      assertNear(learned.trim, 0.01, 0.005);
      assert.equal(poseFrom, 'camera');
    });
  }

  it('is carried between reports by its measured speed, not by commands', async () => {
    const { rig } = await underCamera({ robot: thymio, real: { R: { ...RADIO.R, motorLag: 5 } } });
    rig.drive('R', 16);
    for (let check = 0; check < 50; check++) {
      await rig.clock.advance(0.02);
      assertNear(missOf(rig).distance, 0, 0.3);
    }
  });

  it('learns no wheels that no robot has', () => {
    const start = Belief.at(ORIGIN, { position: 0.1, angle: 0.01 });
    const seen = { pose: { ...ORIGIN, x: 40 }, along: 0.1, across: 0.1, angle: 0.01 };
    const { belief } = start.rolled({ left: 100, right: 100 }, 9.4).corrected(seen);
    assertNear(belief.gains.scale, 0.4, 0.01);
    assert.equal(new Lessons(start).review(belief, belief.pose, 100, 9.4).gains.scale, 1);
  });

  it('follows a delay that changes, and keeps to one that is given', async () => {
    const { rig, camera } = await underCamera({ camera: { delay: 0.4 } });
    await roam(rig, 15);
    assertNear(camera.estimate.seconds, 0.4, 0.03);
    camera.delay = 0.2;
    await roam(rig, 30, 2);
    assertNear(camera.estimate.seconds, 0.2, 0.03);

    const told = await underCamera({ camera: { delay: 0.6, told: 0.6 } });
    await told.rig.clock.advance(0.5);
    assert.equal(shareWithin((await roam(told.rig, 6)).driving, 1, 4), 1);
    assert.equal(told.camera.estimate.seconds, 0.6);
  });

  it('stands perfectly still while its robot does', async () => {
    const { rig, device } = await underCamera();
    await rig.clock.advance(2);
    const poses = new Set();
    rig.clock.every(0.05, () => poses.add(rig.state('R').pos.join()));
    await rig.clock.advance(5);
    assert.ok(poses.size <= 3, `it took ${poses.size} poses`);
    assert.ok(device().sinceFix.seconds < 0.1);
  });

  it('carries on by its learned wheels while it is covered, ever less certain', async () => {
    const { rig, camera, chassis, device } = await underCamera({ errors: { slip: 0.01, mismatch: 0.06 } });
    await roam(rig, 25);
    await rig.clock.advance(0.5);
    chassis.pose = { x: 30, y: 60, angle: 0 };
    await rig.clock.advance(1);
    const before = device().uncertainty;
    camera.covered.add('R');
    rig.drive('R', 10);
    await rig.clock.advance(4);
    // By the profile alone it would be 9 cm off.
    assertNear(missOf(rig).distance, 0, 2);
    assert.ok(
      device().uncertainty.distance > 3 * before.distance && device().uncertainty.angle > 3 * before.angle,
    );
    camera.covered.clear();
    await rig.clock.advance(0.5);
    assertNear([missOf(rig).distance, device().uncertainty.distance], [0.25, 0.5], 0.35);
  });

  for (const [how, speed, pose] of [
    ['lifted and put elsewhere', 0, { x: 150, y: 30, angle: 2 }],
    ['put elsewhere while its wheels turn', 10, { x: 150, y: 90, angle: 3 }],
    ['nudged by half a centimetre', 0, { x: 60.5, y: 60, angle: 0 }],
  ]) {
    it(`finds a robot again that is ${how}`, async () => {
      const { rig, chassis } = await underCamera();
      rig.drive('R', speed);
      await rig.clock.advance(1);
      chassis.pose = pose;
      await rig.clock.advance(0.4);
      assertNear(missOf(rig).distance, 0, speed === 0 ? 0.15 : 0.6);
    });
  }

  for (const [what, offset, seconds] of [
    ['a stray sighting far away', 50, 0],
    ['a stray sighting close by', 1, 0],
    ['a stray sighting after a long cover', 4, 10],
  ]) {
    it(`is not moved by ${what}`, async () => {
      const { rig, camera } = await underCamera();
      camera.covered.add('R');
      rig.drive('R', seconds / 2);
      await rig.clock.advance(seconds);
      rig.drive('R', 0);
      await rig.clock.advance(1);
      const { physical } = rig.bridge.robot('R');
      const { pose } = rig.twin('R');
      physical.sight({ pose: { ...pose, y: pose.y + offset }, arrivedAt: rig.clock.now() });
      await rig.clock.advance(0.1);
      assert.deepEqual(rig.twin('R').pose, pose);
    });
  }

  it('is not moved by strays that agree with nothing, or come between good sightings', async () => {
    const { rig, camera } = await underCamera();
    let frame = 0;
    for (const stray of [() => 20 * (1 + (frame++ % 3)), () => 20 * (frame++ % 2)]) {
      camera.falsify = (pose) => ({ ...pose, x: pose.x + stray() });
      for (let check = 0; check < 20; check++) {
        await rig.clock.advance(0.05);
        assertNear(missOf(rig).distance, 0, 0.15);
      }
    }
  });

  for (const speed of [2, 12]) {
    it(`stays with a robot that is held while its wheels turn at ${speed} cm/s, and learns nothing from that`, async () => {
      const { rig, chassis, device } = await underCamera();
      await roam(rig, 12);
      await rig.clock.advance(0.5);
      const held = (chassis.pose = { x: 60, y: 60, angle: 0 });
      await rig.clock.advance(0.5);
      const { learned } = device();
      rig.clock.every(0.001, () => (chassis.pose = held));
      rig.drive('R', speed);
      await rig.clock.advance(8);
      assertNear(missOf(rig).distance, 0, 1 + speed / 4);
      assert.deepEqual(device().learned, learned);
    });
  }

  it('follows an e-puck that rolls on unplugged, and adds none of that travel again', async () => {
    const { rig, device } = await underCamera();
    rig.drive('R', 10);
    await rig.clock.advance(1);
    rig.cables.R.unplug();
    await rig.clock.advance(3);
    assertNear(missOf(rig).distance, 0, 3.5);
    rig.cables.R.plugIn();
    await rig.untilOnline('R');
    assertNear(missOf(rig).distance, 0, 3.5);
    await rig.clock.advance(1);
    assertNear(missOf(rig).distance, 0, 0.3);
    assert.equal(device().poseUncertain, false);
  });

  it('is in doubt if it lost sight of a robot that rolled on unplugged', async () => {
    const { rig, camera, device } = await underCamera();
    rig.drive('R', 10);
    await rig.clock.advance(1);
    rig.cables.R.unplug();
    await rig.clock.advance(1);
    assert.equal(device().poseUncertain, false);
    camera.covered.add('R');
    await rig.clock.advance(2);
    rig.cables.R.plugIn();
    await rig.untilOnline('R');
    assert.equal(device().poseUncertain, true);
    assert.equal(device().uncertainty.angle, 180);
  });

  it('goes exactly where it is put, whatever older frames show', async () => {
    const { rig, camera, device } = await underCamera({ camera: { delay: 0.3, told: 0.3 } });
    camera.covered.add('R');
    rig.bridge.placeRobot('R', { x: 20, y: 30, angle: 0 }, 0);
    await rig.clock.advance(1);
    assert.deepEqual([rig.state('R').pos, device().poseFrom], [[20, 30], 'fix']);
  });
});

describe('a real robot under a camera', () => {
  async function unseen() {
    const rig = await startRig([epuck('R', 60, 60)], { real: { R: {} }, arena: TABLE });
    rig.emulators.R.chassis.pose = { x: 150, y: 40, angle: 2 };
    const camera = watch(rig);
    camera.covered.add('R');
    return { rig, camera };
  }

  it('needs no start mark, and waits for its first sighting', async () => {
    const { rig, camera } = await unseen();
    rig.drive('R', 5);
    await rig.clock.advance(1);
    assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'not seen yet']);
    assert.ok(rig.state('R').device.uncertainty.distance > 200);
    camera.covered.clear();
    await rig.clock.advance(1);
    assertNear([...rig.targets('R'), missOf(rig).distance], [5, 5, 0], 0.4);
  });

  it('drops the command if that takes long, and says why', async () => {
    const { rig, camera } = await unseen();
    rig.drive('R', 5);
    await rig.clock.advance(6);
    assert.ok(rig.log.lines.some((line) => line.includes('the camera has not seen it')));
    camera.covered.clear();
    await rig.clock.advance(1);
    assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'waiting for a new command']);
  });

  it('stops if it was driving when the camera came', async () => {
    const rig = await startRig([epuck('R', 60, 60)], { real: { R: {} } });
    rig.drive('R', 5);
    await rig.clock.advance(0.5);
    watch(rig).covered.add('R');
    await rig.clock.advance(0.1);
    assert.deepEqual(rig.targets('R'), [0, 0]);
  });

  it('drives unseen once someone has placed it', async () => {
    const { rig } = await unseen();
    rig.bridge.placeOnMark('R');
    rig.drive('R', 5);
    await rig.clock.advance(0.1);
    assertNear(rig.targets('R'), [5, 5], 0.1);
  });

  for (const [what, blind] of [
    ['it is covered', (camera) => camera.covered.add('R')],
    [
      'no sighting can be believed',
      (camera, frame = 0) => (camera.falsify = (pose) => ({ ...pose, y: 10 * (frame++ % 3) })),
    ],
  ]) {
    it(`stops after the fix timeout when ${what}`, async () => {
      const { rig, camera } = await underCamera({ fixTimeout: 1 });
      rig.drive('R', 5);
      await rig.clock.advance(3);
      assertNear(rig.targets('R'), [5, 5], 0.1);
      blind(camera);
      await rig.clock.advance(1.1);
      assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'tracker silent']);
    });
  }

  it('stops at a wall on its very first drive under a camera that is 0.8 s late', async () => {
    const { rig } = await underCamera({ elements: [box(85, 0, 5, 120)], camera: { delay: 0.8 } });
    await rig.clock.advance(1);
    rig.drive('R', 13);
    await rig.clock.advance(5);
    assertNear(rig.truePose('R').x + 3.7, 85, 1);
  });

  for (const errors of [{ slip: 0.05, mismatch: 0.02 }, { slip: 0.2 }]) {
    it(`stops within 1 cm of a virtual wall with ${100 * errors.slip}% slip`, async () => {
      const { rig } = await underCamera({ robot: thymio, errors, elements: [box(120, 0, 5, 120)] });
      const front = () =>
        rig.truePose('R').x + new Figure(rig.twin('R').shape, rig.truePose('R')).extent(1, 0);
      let farthest = 0;
      rig.clock.every(0.01, () => (farthest = Math.max(farthest, front())));
      rig.drive('R', 16);
      await rig.clock.advance(7);
      assertNear([farthest, front()], [120, 120], 1);
    });
  }
});

describe('a marker that does not move as its robot’s wheels do', () => {
  /** As a controller that sends in a loop. Gives how far the robot got. */
  async function insist(rig, seconds) {
    const start = rig.truePose('R');
    const cancel = rig.clock.every(0.1, () => rig.drive('R', 10));
    await rig.clock.advance(seconds);
    cancel();
    return distanceBetween(start, rig.truePose('R'));
  }

  for (const [how, falsify, farthest] of [
    ['stuck on backwards', (pose) => ({ ...pose, angle: pose.angle + Math.PI }), 17],
    ['stuck on sideways', (pose) => ({ ...pose, angle: pose.angle + Math.PI / 2 }), 17],
    ['on another robot, which stands', () => ({ x: 100, y: 30, angle: 0 }), 26],
  ]) {
    it(`stops the robot if it is ${how}, until it has been put right`, async () => {
      const { rig, camera } = await underCamera({ camera: { falsify } });
      assertNear(await insist(rig, 5), 0, farthest);
      assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'marker mismatch']);
      assert.match(rig.log.lines.join(), /R was stopped: its marker does not move as its wheels do/);

      camera.covered.add('R');
      await rig.clock.advance(1.5);
      camera.falsify = (pose) => pose;
      camera.covered.clear();
      await rig.clock.advance(1);
      assert.deepEqual(rig.targets('R'), [0, 0]);
      assertNear(await insist(rig, 5), 48, 2);
    });
  }

  it('is noticed in short moves too, though a late camera would explain the start of each', async () => {
    const { rig } = await underCamera({ camera: { falsify: () => ({ x: 100, y: 30, angle: 0 }) } });
    for (let move = 0; move < 3; move++) {
      await insist(rig, 1.5);
      rig.drive('R', 0);
      await rig.clock.advance(2);
    }
    assert.equal(rig.state('R').limit, 'marker mismatch');
  });

  it('is noticed when another robot turns up on the port', async () => {
    const { rig, camera, chassis } = await underCamera();
    await insist(rig, 7);
    rig.cables.R.unplug();
    rig.emulators.R.reboot();
    const { pose } = chassis;
    camera.falsify = () => pose;
    rig.cables.R.plugIn();
    await rig.untilOnline('R');
    assertNear(await insist(rig, 5), 0, 26);
  });

  it('is not suspected of a robot that is a third slower than its profile', async () => {
    const { rig } = await underCamera({ errors: { slip: 0.3 } });
    await roam(rig, 12);
    assert.deepEqual([...rig.bridge.statistics().safetyStops], []);
  });
});

describe('the margin between real robots', () => {
  /** R drives at B, after a detour of this many seconds. */
  async function gapAfter(rig, seconds) {
    for (const speed of [-10, 10]) {
      rig.drive('R', speed);
      await rig.clock.advance(seconds / 2);
    }
    await rig.clock.advance(3);
    const [gap, figure] = [new Gap(), (name) => new Figure(rig.twin(name).shape, rig.truePose(name))];
    measureGap(figure('R'), figure('B'), Infinity, gap);
    return gap.size;
  }
  const other = { elements: [epuck('B', 75, 60)], real: { B: {} } };

  it('is as given while the camera sees both, and wider for one that it has lost', async () => {
    assertNear(await gapAfter((await underCamera(other)).rig, 6), 2, 0.4);
    const { rig, camera } = await underCamera(other);
    camera.covered.add('R');
    rig.drive('R', -10);
    await rig.clock.advance(4);
    rig.drive('R', 10);
    await rig.clock.advance(4);
    const gap = await gapAfter(rig, 0);
    assert.ok(gap > 3 && gap < 7.2, `the gap is ${gap} cm`);
  });

  it('grows without a camera too, but by no more than 2 cm for each robot', async () => {
    const rig = await startRig([epuck('R', 300, 60), epuck('B', 315, 60)], {
      real: { R: {}, B: {} },
      arena: { width: 400, height: 120 },
    });
    assertNear(await gapAfter(rig, 50), 4, 0.3);
    assert.ok(rig.state('R').device.uncertainty.distance > 30);
  });
});

describe('a Thymio that sees black under a camera', () => {
  /** It drives along y = 60 at a print from x = 80 to 90, with its sensors 7.2 cm ahead. They read ten times a second. */
  async function driveAt(isDark) {
    const isOnPrint = ({ x }, reach) => x >= 80 - reach && x <= 90 + reach;
    const { rig } = await underCamera({ robot: thymio, camera: { isOnPrint } });
    const nose = () => rig.truePose('R').x + 7.2;
    rig.clock.every(0.1, () => rig.emulators.R.ground.fill(isDark(nose()) ? 20 : 900));
    rig.drive('R', 15);
    await rig.clock.advance(3);
    return { x: nose(), limit: rig.state('R').limit };
  }
  const onPrint = (x) => x > 80 && x < 90;

  it('drives over a table marker', async () => {
    const { x, limit } = await driveAt(onPrint);
    assert.ok(x > 105 && limit === null);
  });

  for (const [where, isDark, edge] of [
    ['before a table marker', (x) => x > 73, 73],
    ['5 cm behind a table marker', (x) => onPrint(x) || x > 95, 95],
  ]) {
    it(`stops at an edge ${where}`, async () => {
      const { x, limit } = await driveAt(isDark);
      assert.equal(limit, 'table edge');
      assertNear(x, edge + 2, 2);
    });
  }

  const everywhere = () => true;
  for (const [when, mayDrive, { unsettle = () => undefined, ground = [20, 20], ...settings }] of [
    ['both sensors are over print', true, {}],
    ['its dark sensor is over print', true, { isOnPrint: ({ y }) => y > 60, ground: [20, 900] }],
    ['only one of two dark sensors is', false, { isOnPrint: ({ y }) => y > 60 }],
    ['the camera is vague', false, { deviation: { position: 5, angle: 0.01 } }],
    [
      'the camera has lost it',
      false,
      { unsettle: (rig, camera) => camera.covered.add('R') && rig.clock.advance(0.7) },
    ],
    [
      'a fix has just moved its twin',
      false,
      { unsettle: (rig) => rig.bridge.placeRobot('R', { x: 90, y: 60, angle: 0 }, 0) },
    ],
  ]) {
    it(`${mayDrive ? 'sets' : 'does not set'} out if ${when}`, async () => {
      const { rig, camera } = await underCamera({
        robot: thymio,
        camera: { isOnPrint: everywhere, ...settings },
      });
      Object.assign(rig.emulators.R.ground, ground);
      await rig.clock.advance(0.3);
      await unsettle(rig, camera);
      await rig.clock.advance(0.05);
      rig.drive('R', 10);
      assert.equal(rig.state('R').limit, mayDrive ? null : 'table edge');
    });
  }
});

describe('outside fixes', () => {
  async function fixedEvery(seconds, poseOf) {
    const rig = await startRig([epuck('R', 30, 60)], { real: { R: {} }, arena: TABLE });
    rig.emulators.R.chassis.setWheelErrors({ slip: 0.08 });
    rig.clock.every(seconds, () => rig.bridge.placeRobot('R', poseOf(rig), 0));
    rig.drive('R', 8, 12);
    await rig.clock.advance(25);
    return rig;
  }

  it('teach the wheels’ scale when they come in a series, enough for a profile', async () => {
    const rig = await fixedEvery(0.2, (rig) => rig.truePose('R'));
    const { wheelScale } = rig.fleet.devices[0].driver.profile;
    assertNear(learnedProfile(rig.bridge.robot('R')).wheelScale / wheelScale, 0.92, 0.02);
  });

  for (const [which, seconds, poseOf] of [
    ['come singly', 2, (rig) => rig.truePose('R')],
    ['repeat a frozen pose', 0.05, () => ({ x: 30, y: 60, angle: 0 })],
  ]) {
    it(`teach nothing when they ${which}`, async () => {
      const rig = await fixedEvery(seconds, poseOf);
      assert.equal(rig.state('R').device.learned, undefined);
      assert.throws(() => learnedProfile(rig.bridge.robot('R')), /has driven 0 cm .* takes 100 cm/);
    });
  }
});
