import assert from 'node:assert/strict';
import { decode } from 'jpeg-js';
import { distanceBetween, ORIGIN, toRadians } from '../../src/geometry/pose.js';
import { loadPlan } from '../../src/tracking/plan-file.js';
import { assertNear, assertNearAngle } from '../support/assertions.js';
import { startRig } from '../support/rig.js';
import { box, thymio, worldOf } from '../support/worlds.js';
import { hangCamera } from './camera-rig.js';

const arena = { width: 120, height: 80 };
const brick = (mass) => ({ ...box(90, 30, 10, 20, mass), name: 'brick', marker: 30 });
const missOf = (rig) => distanceBetween(rig.twin('R'), rig.truePose('R'));

async function startWithRobot(settings = {}, cameraOptions = {}) {
  const rig = await startRig([thymio('R', 40, 40)], { real: { R: {} }, arena, ...settings });
  const hung = hangCamera(rig, cameraOptions);
  return { rig, hung };
}

describe('the overhead camera in a session', () => {
  it('finds a robot that does not stand on its start mark, and again within a second of being put down elsewhere', async () => {
    const { rig, hung } = await startWithRobot();
    rig.emulators.R.chassis.pose = { x: 80, y: 55, angle: 2 };
    await hung.film(1);
    assertNear(missOf(rig), 0, 0.3);
    hung.covered.add(10);
    await hung.film(2);
    rig.emulators.R.chassis.pose = { x: 30, y: 25, angle: -1 };
    hung.covered.clear();
    await hung.film(1);
    assertNear(missOf(rig), 0, 0.3);
    assertNearAngle(rig.state('R').angle, -57.3, 1);
  });

  it('tells when every real robot has been seen', async () => {
    const { hung } = await startWithRobot();
    let isSeen = false;
    void hung.camera.untilRobotsAreSeen(5).then(() => (isSeen = true));
    hung.covered.add(10);
    await hung.film(0.5);
    assert.equal(isSeen, false);
    hung.covered.clear();
    await hung.film(0.8);
    assert.equal(isSeen, true);
  });

  it('says in the state what it sees, and logs a lasting problem once', async () => {
    const { rig, hung } = await startWithRobot({}, { told: 0.1 });
    assert.equal(hung.state().state, 'connecting');
    await hung.film(1);
    const { state, size, delay, fit, markers, problems } = hung.state();
    assert.deepEqual([state, size, delay, problems], ['online', [960, 540], 0.1, []]);
    assertNear([fit.error, fit.tilt, fit.height], [0, 10, 128], 0.5);
    assert.deepEqual(
      markers.map(({ id, corners }) => [id, corners.length]),
      [0, 1, 2, 3, 10].map((id) => [id, 4]),
    );

    hung.covered.add(10);
    await hung.film(10);
    assert.equal(hung.state().markers[4].corners, null);
    assert.deepEqual(
      hung.state().problems.map(({ code, marker }) => [code, marker]),
      [['missing', 10]],
    );
    assert.equal(rig.log.lines.filter((line) => line.includes('is not seen')).length, 1);
  });

  it('tells the events once that the camera is lost, and that it is back', async () => {
    const { rig, hung } = await startWithRobot();
    await hung.film(0.5);
    await rig.clock.advance(0.5);
    for (const message of ['It is unplugged.', 'It is still unplugged.']) hung.lose(message);
    await hung.film(0.5);
    const online = ['online', 'The camera /dev/video0 sends pictures.'];
    assert.deepEqual(
      rig.events.filter(({ kind }) => kind === 'camera').map(({ state, detail }) => [state, detail]),
      [online, ['offline', 'It is unplugged.'], online],
    );
  });

  it('says whether it corrects a twin, by how much, and how much the robot slips', async () => {
    const { rig, hung } = await startWithRobot({}, { told: 0.1, rate: 5 });
    const twin = () => hung.state().twins[0];
    assert.deepEqual(twin(), { name: 'R', corrected: false, distance: 0, angle: 0, seconds: 10 });
    rig.emulators.R.chassis.pose = { x: 28, y: 45, angle: -0.1 };
    await hung.film(2);
    assert.equal(twin().corrected, true);
    assertNear([twin().distance, twin().angle], [13, 5.7], 0.5);
    await hung.film(10);
    assertNear([twin().distance, twin().angle], [0, 0], 0.3);

    rig.emulators.R.chassis.setWheelErrors({ slip: 0.05 });
    rig.drive('R', 12);
    await hung.film(6);
    assertNear(rig.state('R').device.learned.slip, 0.05, 0.015);
    hung.covered.add(10);
    await hung.film(1.4);
    assert.equal(twin().corrected, false);
  });

  it('says which marker does not move with its robot', async () => {
    const { rig, hung } = await startWithRobot();
    await hung.film(1);
    hung.covered.add(10);
    const [marker] = loadPlan(rig.bridge.world, undefined).carried;
    hung.extras = () => [{ pose: { x: 40, y: 40, angle: 0 }, marker, height: marker.height }];
    rig.drive('R', 15);
    await hung.film(2.5);
    const [{ code, message }] = hung.state().problems;
    assert.deepEqual([code, rig.targets('R')], ['mismatch', [0, 0]]);
    assert.match(message, /^Marker 10 \(on "R"\) does not move/);
  });

  it('stops a robot by --fix-timeout when the picture freezes, and leaves its twin to its wheels', async () => {
    const { rig, hung } = await startWithRobot({ fixTimeout: 0.5 }, { told: 0.1 });
    await hung.film(1);
    rig.drive('R', 10);
    await hung.film(1);
    assert.ok(rig.targets('R')[0] > 9);
    hung.isFrozen = true;
    await hung.film(1);
    assert.deepEqual([rig.targets('R'), rig.state('R').limit], [[0, 0], 'tracker silent']);
    assertNear(missOf(rig), 0, 1);
  });

  it('stops a slipping robot within 1 cm of a virtual wall', async () => {
    const rig = await startRig([thymio('R', 25, 40), box(100, 0, 5, 80)], { real: { R: {} }, arena });
    rig.emulators.R.chassis.setWheelErrors({ slip: 0.1 });
    const hung = hangCamera(rig);
    await hung.film(1);
    rig.drive('R', 15);
    await hung.film(8);
    assert.deepEqual(rig.targets('R'), [0, 0]);
    assertNear(rig.truePose('R').x + 8, 100, 1);
  });

  it('drives over a table marker, and still stops at a dark place elsewhere', async () => {
    for (const [y, limit] of [
      [10, null],
      [40, 'table edge'],
    ]) {
      const rig = await startRig([thymio('R', 35, y, 180)], { real: { R: {} }, arena });
      rig.clock.every(0.01, () => {
        const sensorsAt = rig.truePose('R').x - 7.2;
        rig.emulators.R.ground.fill(sensorsAt > 5 && sensorsAt < 15 ? 40 : 900);
      });
      const hung = hangCamera(rig);
      await hung.film(1);
      rig.drive('R', 10);
      await hung.film(2);
      assert.equal(rig.state('R').limit, limit);
      assert.equal(rig.truePose('R').x < 18, limit === null);
    }
  });

  it('estimates the delay, and has a camera that falls behind opened again, once', async () => {
    const { rig, hung } = await startWithRobot();
    async function wiggle(seconds) {
      for (let second = 0; second < seconds; second++) {
        const speed = [6, -6, 0][second % 3];
        rig.drive('R', speed, -speed);
        await hung.film(1);
      }
    }
    await hung.film(1);
    await wiggle(6);
    assertNear(hung.state().delay, 0.1, 0.03);
    assert.deepEqual(hung.reopenings, []);
    hung.delay = 0.7;
    await wiggle(24);
    assert.equal(hung.reopenings.length, 1);
    assert.equal(hung.state().problems[0].code, 'lagging');
  });

  for (const mass of [-1, 20]) {
    it(`moves a body of mass ${mass} with its real object, which a virtual robot senses and cannot push`, async () => {
      const rig = await startRig([thymio('V', 20, 40), brick(mass)], { arena });
      const hung = hangCamera(rig);
      hung.objects[30] = { x: 55, y: 40, angle: toRadians(90) };
      await hung.film(0.5);
      rig.drive('V', 10);
      await hung.film(3);
      const [body] = rig.bridge.state().bodies;
      assertNear([...body.pos, body.angle], [55, 40, 90], 0.5);
      assertNear(rig.twin('V').x, 45 - 8, 0.5);
      assert.ok(rig.bridge.readings('V').world.proximity[2] > 3000);

      hung.covered.add(30);
      rig.bridge.reset();
      rig.bridge.restart(1);
      await hung.film(0.5);
      assertNear(rig.bridge.state().bodies[0].pos, [55, 40], 0.5);
    });
  }

  it('moves no body for one stray sighting', async () => {
    const rig = await startRig([brick(-1)], { arena });
    const hung = hangCamera(rig, { delay: 0, rate: 4 });
    hung.objects[30] = { x: 95, y: 40, angle: 0 };
    await hung.film(1);
    hung.objects[30] = { x: 40, y: 40, angle: 0 };
    await hung.film(0.25);
    assertNear(rig.bridge.state().bodies[0].pos, [95, 40], 0.3);
    await hung.film(0.25);
    assertNear(rig.bridge.state().bodies[0].pos, [40, 40], 0.3);
  });

  it('keeps a real robot’s marker and the fit when another world numbers the robots otherwise', async () => {
    const { rig, hung } = await startWithRobot();
    await hung.film(1);
    rig.bridge.load(worldOf([thymio('New', 90, 40), thymio('R', 40, 40)], arena));
    assert.match(rig.log.lines.join('\n'), /"R" keeps marker 10/);
    rig.emulators.R.chassis.pose = { x: 60, y: 30, angle: 1 };
    await hung.film(1);
    assertNear(missOf(rig), 0, 0.3);
  });

  it('gives a picture, and tells where the projector’s markers fall', async () => {
    const { rig, hung } = await startWithRobot();
    await assert.rejects(rig.clock.settle(hung.camera.picture()), { code: 'conflict' });
    const [{ id, rows }] = hung.camera.pattern();
    assert.deepEqual([rows.length, rows[0], rows[1]], [10, '1111111111', '1000000001']);
    const marker = { role: 'body', id, size: 12, height: 0, offset: ORIGIN };
    hung.extras = () => [{ pose: { x: 80, y: 40, angle: Math.PI / 2 }, height: 0, marker }];
    await hung.film(0.5);

    const asked = Promise.all([hung.camera.picture(), hung.camera.projected()]);
    await hung.film(0.2);
    const [jpeg, [projected]] = await asked;
    assert.equal(decode(jpeg).width, 960);
    assert.equal(projected.id, id);
    assertNear(
      projected.corners,
      [
        [74, 46],
        [86, 46],
        [86, 34],
        [74, 34],
      ],
      0.2,
    );
  });
});
