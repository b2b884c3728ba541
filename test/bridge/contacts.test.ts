import assert from 'node:assert/strict';
import { Gap, measureGap } from '../../src/geometry/gap.js';
import { compose, toRadians } from '../../src/geometry/pose.js';
import { Figure } from '../../src/geometry/shape.js';
import { assertNear } from '../support/assertions.js';
import { CABLE, compare, KINDS as SCENE_KINDS, SCENES } from '../support/contact-scenes.js';
import { startRig } from '../support/rig.js';
import { box, epuck, thymio } from '../support/worlds.js';

const SLOW_LINK = { delay: 0.03, motorLag: 0.06 };
const RADIO = { delay: 0.02, query: '?profile=thymio2-wireless' };
const SENSOR = { x: 7.2, y: 0, angle: 0 };
const KINDS = [
  { kind: 'Thymio', robot: thymio, nose: 8 },
  { kind: 'e-puck', robot: epuck, nose: 3.7 },
];

const trueFigure = (rig, name) => new Figure(rig.twin(name).shape, rig.truePose(name));

function gapBetween(first, second) {
  const gap = new Gap();
  measureGap(first, second, 1000, gap);
  return gap.size;
}

/** The mean of the real robot's forward speed over this time. */
async function trueSpeed(rig, name, seconds) {
  const { x } = rig.truePose(name);
  await rig.clock.advance(seconds);
  return (rig.truePose(name).x - x) / seconds;
}

/** How often the real motors' targets change in this time. */
async function changesOfTargets(rig, name, seconds) {
  const seen = [String(rig.targets(name))];
  const stop = rig.clock.every(
    0.005,
    () => seen.at(-1) === String(rig.targets(name)) || seen.push(String(rig.targets(name))),
  );
  await rig.clock.advance(seconds);
  stop();
  return seen.length - 1;
}

describe('virtual things and real wheels', () => {
  for (const { kind, robot, nose } of KINDS) {
    describe(`a real ${kind} on a slow link`, () => {
      for (const [what, elements, wallX] of [
        ['a fixed box', [box(140, 50, 2, 100)], 140],
        ['the arena’s edge', [], 200],
      ]) {
        it(`stops within 1 cm of ${what} from full speed, and does not chatter`, async () => {
          const rig = await startRig([robot('R', wallX - 50, 100), ...elements], { real: { R: SLOW_LINK } });
          let farthest = 0;
          rig.clock.every(0.01, () => (farthest = Math.max(farthest, rig.truePose('R').x + nose)));
          rig.drive('R', 1000);
          await rig.clock.advance(6);

          assertNear(rig.truePose('R').x + nose, wallX, 1, 'the nose');
          assert.ok(farthest < wallX + 0.5, `the nose reached ${farthest}`);
          assert.equal(await changesOfTargets(rig, 'R', 5), 0);
          assert.deepEqual(rig.targets('R'), [0, 0]);
          assert.equal(rig.state('R').limit, 'held by an obstacle');
          assert.deepEqual(rig.state('R').command, [1000, 1000]);
        });
      }

      it('backs away from a wall at once and at full speed', async () => {
        const rig = await startRig([robot('R', 180, 100)], { real: { R: SLOW_LINK } });
        rig.drive('R', 12);
        await rig.clock.advance(4);
        rig.drive('R', -12);
        await rig.clock.advance(0.1);
        assertNear(rig.targets('R'), [-12, -12], 0.2);
      });

      it('turns away from a wall, and then drives off', async () => {
        const rig = await startRig([robot('R', 180, 100)], { real: { R: SLOW_LINK } });
        rig.drive('R', 12);
        await rig.clock.advance(4);
        rig.drive('R', -5, 5);
        await rig.clock.until(() => rig.twin('R').angle > toRadians(150), 10);
        rig.drive('R', 12);
        await rig.clock.advance(2);
        assert.ok(rig.truePose('R').x < 180);
      });

      it('turns on the spot at any slant once it has overshot into a wall', async () => {
        const rig = await startRig([robot('R', 100, 100)], { real: { R: {} } });
        for (let degrees = 0; degrees < 40; degrees++) {
          const angle = toRadians(degrees);
          const x = 200.3 - new Figure(rig.twin('R').shape, { x: 0, y: 0, angle }).extent(1, 0);
          rig.bridge.placeRobot('R', { x, y: 100, angle }, 0);
          rig.drive('R', -5, 5);
          assert.deepEqual(rig.state('R').device.sent, [-5, 5], `at ${degrees}°`);
        }
      });

      it('stands firm while a virtual robot pushes off-centre from the side', async () => {
        const rig = await startRig([robot('R', 100, 100), thymio('V', 100.5, 80, 90)], { real: { R: {} } });
        rig.drive('R', 0);
        rig.drive('V', 12);
        await rig.clock.advance(4);
        assert.deepEqual(rig.truePose('R'), { x: 100, y: 100, angle: 0 });
      });

      it('is turned along a wall that it meets at a slant, and drives on beside it', async () => {
        const rig = await startRig([robot('R', 180, 50, 45)], { real: { R: SLOW_LINK } });
        rig.drive('R', 12);
        await rig.clock.advance(6);
        assertNear(rig.truePose('R').angle, toRadians(90), toRadians(4));
        assertNear(rig.targets('R'), [12, 12], 0.3);
        assert.ok(rig.truePose('R').y > 105);
      });

      it('spins out from alongside a wall, and goes no more than 0.5 cm into it', async () => {
        const rig = await startRig([robot('R', 100, Math.min(nose, 5.5))], { real: { R: SLOW_LINK } });
        let deepest = 0;
        rig.clock.every(0.01, () => {
          const real = trueFigure(rig, 'R');
          deepest = Math.max(deepest, real.extent(0, -1) - real.y);
        });
        rig.drive('R', -8, 8);
        await rig.clock.until(() => rig.truePose('R').angle > Math.PI / 2, 4);
        assert.ok(deepest < 0.5, `it went ${deepest} cm in`);
      });

      it('cannot wriggle through a thin wall', async () => {
        const rig = await startRig([robot('R', 85, 100), box(100, 0, 2, 200)], { real: { R: SLOW_LINK } });
        const wall = rig.bridge.arena.passiveBodies.get(3);
        let deepest = 0;
        rig.clock.every(0.01, () => (deepest = Math.min(deepest, gapBetween(trueFigure(rig, 'R'), wall))));
        for (let move = 0; move < 150; move++) {
          rig.drive(
            'R',
            ...[
              [16, 2],
              [2, 16],
              [16, 16],
              [-4, 16],
              [16, -4],
            ][move % 5],
          );
          await rig.clock.advance(0.2);
        }
        assert.ok(deepest > -0.5, `it got ${-deepest} cm into the wall`);
      });
    });
  }

  it('lets it push a light box at nearly full speed', async () => {
    const rig = await startRig([thymio('R', 30, 100), box(45, 90, 10, 20, 50)], { real: { R: SLOW_LINK } });
    rig.drive('R', 10);
    await rig.clock.advance(2);
    assertNear(await trueSpeed(rig, 'R', 4), 10, 0.5);
    assert.ok(rig.bridge.state().bodies[0].pos[0] > rig.twin('R').x);
  });

  it('slows it at a heavy box as a virtual robot is slowed', async () => {
    const elements = [
      thymio('R', 30, 50),
      box(40, 30, 10, 40, 70_000),
      thymio('V', 30, 150),
      box(40, 130, 10, 40, 70_000),
    ];
    const rig = await startRig(elements, { real: { R: SLOW_LINK } });
    rig.drive('R', 10);
    rig.drive('V', 10);
    await rig.clock.advance(10);
    const { x } = rig.twin('V');
    const speed = await trueSpeed(rig, 'R', 3);
    assertNear(speed, (rig.twin('V').x - x) / 3, 0.5);
    assert.ok(speed < 6);
  });

  it('stalls it on a very heavy box', async () => {
    const rig = await startRig([thymio('R', 30, 100), box(50, 80, 10, 40, 1e6)], { real: { R: SLOW_LINK } });
    rig.drive('R', 16);
    await rig.clock.advance(5);
    assert.deepEqual(rig.targets('R'), [0, 0]);
    assertNear(rig.truePose('R').x + 8, 50, 1);
  });

  for (const [what, pinned, depth] of [
    ['a light box', box(160, 80, 10, 40, 50), 10],
    ['a virtual robot', epuck('V', 165, 100), 7.4],
  ]) {
    it(`counts ${what} that is pinned against a wall as fixed`, async () => {
      const rig = await startRig([thymio('R', 140, 100), pinned], { real: { R: SLOW_LINK } });
      rig.drive('R', 8);
      await rig.clock.advance(12);
      assert.deepEqual(rig.targets('R'), [0, 0]);
      assertNear(rig.truePose('R').x + 8, 200 - depth, 1);
    });
  }

  for (const [opponent, mass, own, theirs] of [
    ['thymio2', 200, 15, -5],
    ['thymio2', 200, 5, -15],
    ['thymio2', 200, 0, -10],
    ['marxbot', 1000, 10, -10],
  ]) {
    it(`mixes ${own} cm/s with a virtual ${opponent}’s ${theirs} cm/s by their masses`, async () => {
      const elements = [thymio('R', 100, 100), { type: opponent, name: 'V', x: 117, y: 100, angle: 180 }];
      const rig = await startRig(elements, { real: { R: { ...SLOW_LINK, speedNoise: 0 } } });
      rig.drive('R', own);
      rig.drive('V', -theirs);
      await rig.clock.advance(1);
      assertNear(await trueSpeed(rig, 'R', 2), (200 * own + mass * theirs) / (200 + mass), 1);
      assertNear(rig.twin('R').x, rig.truePose('R').x, 1);
      assert.equal(rig.state('R').limit, 'in contact');
    });
  }

  it('is pushed back steadily over the radio, where its twin moves in jumps', async () => {
    const elements = [thymio('R', 150, 100), { type: 'marxbot', name: 'V', x: 167, y: 100, angle: 180 }];
    const rig = await startRig(elements, { real: { R: { ...RADIO, speedNoise: 0 } } });
    rig.drive('R', 10);
    rig.drive('V', 10);
    await rig.clock.advance(2);
    assert.equal(await changesOfTargets(rig, 'R', 2), 0);
    assertNear(rig.targets('R'), [-6.67, -6.67], 0.1);
  });

  it('reports the speed that a virtual robot really has at a wall, and when it pushes', async () => {
    const rig = await startRig([thymio('V', 190, 50), thymio('A', 50, 100), thymio('B', 61, 100)]);
    rig.drive('V', 1000);
    rig.drive('A', 10);
    await rig.clock.advance(0.05);
    assert.deepEqual(rig.state('V').speed, [16.6, 16.6]);
    await rig.clock.advance(1);
    assertNear(rig.state('V').speed, [0, 0], 1e-6);
    assertNear([...rig.state('A').speed, ...rig.state('B').speed], [5, 5, 5, 5], 0.1);
  });

  it('lets either side win a sumo bout', async () => {
    const isOut = ({ x, y }) => Math.hypot(x - 100, y - 100) > 40;
    const loserOf = async (own, theirs) => {
      const rig = await startRig([thymio('R', 80, 100), thymio('V', 120, 100, 180)], {
        real: { R: SLOW_LINK },
        noise: true,
      });
      await rig.clock.until(() => {
        for (const [name, other, speed] of [
          ['R', 'V', own],
          ['V', 'R', theirs],
        ]) {
          const [self, target] = [rig.twin(name), rig.twin(other)];
          const turn = 10 * Math.sin(Math.atan2(target.y - self.y, target.x - self.x) - self.angle);
          rig.drive(name, speed - turn, speed + turn);
        }
        return isOut(rig.truePose('R')) || isOut(rig.twin('V'));
      });
      return isOut(rig.truePose('R')) ? 'physical' : 'virtual';
    };
    assert.equal(await loserOf(15, 6), 'virtual');
    assert.equal(await loserOf(6, 15), 'physical');
  });

  it('stands firm against a push from the side', async () => {
    const rig = await startRig([thymio('R', 100, 100), epuck('V', 101, 80, 90)], { real: { R: SLOW_LINK } });
    rig.drive('R', 0);
    rig.drive('V', 12);
    await rig.clock.advance(4);
    assert.deepEqual(rig.twin('R').pose, { x: 100, y: 100, angle: 0 });
    assertNear(rig.twin('V').y, 100 - 5.5 - 3.7, 0.1);
  });

  for (const [state, prepare] of [
    ['has no controller', (rig) => rig.drive('R', 0).release()],
    ['was stopped for safety', (rig) => [rig.drive('R', 0), rig.bridge.stop(), rig.bridge.resume()]],
    ['is offline', (rig) => [rig.drive('R', 0), rig.cables.R.unplug()]],
  ]) {
    it(`is never moved by a push while it ${state}`, async () => {
      const elements = [thymio('R', 100, 100), { type: 'marxbot', name: 'V', x: 130, y: 100, angle: 180 }];
      const rig = await startRig(elements, { real: { R: SLOW_LINK } });
      prepare(rig);
      rig.drive('V', 30);
      await rig.clock.advance(3);
      assert.deepEqual(rig.truePose('R'), { x: 100, y: 100, angle: 0 });
      assert.deepEqual(rig.twin('R').pose, { x: 100, y: 100, angle: 0 });
      assertNear(rig.twin('V').x, 116.5, 0.1);
    });
  }

  it('is not pushed through a wall', async () => {
    const elements = [thymio('R', 20, 100), { type: 'marxbot', name: 'V', x: 40, y: 100, angle: 180 }];
    const rig = await startRig(elements, { real: { R: { ...SLOW_LINK, speedNoise: 0 } } });
    rig.drive('R', 0);
    rig.drive('V', 30);
    await rig.clock.advance(6);
    assertNear(rig.truePose('R').x, 3, 0.7);
  });

  it('does not lurch backwards when it is told to stop in mid-push', async () => {
    const rig = await startRig([thymio('R', 30, 100), box(40, 80, 10, 40, 150_000)], {
      real: { R: SLOW_LINK },
    });
    rig.drive('R', 16);
    await rig.clock.advance(3);
    assert.equal(rig.state('R').limit, 'in contact');
    rig.drive('R', 0);
    assert.deepEqual(rig.state('R').device.sent, [0, 0]);
  });

  it('does not take up an old push after a halt', async () => {
    const rig = await startRig([thymio('R', 100, 100), thymio('V', 120, 100, 180)], { real: { R: {} } });
    rig.drive('R', 0);
    rig.drive('V', 16);
    await rig.clock.advance(1.5);
    assert.ok(rig.targets('R')[0] < -3);
    rig.bridge.reset();
    rig.bridge.placeRobot('V', { x: 20, y: 20, angle: 0 }, 0);
    await rig.clock.advance(0.5);
    rig.drive('R', 0);
    assert.deepEqual(rig.state('R').device.sent, [0, 0]);
  });

  it('stops even the slowest creep at a wall', async () => {
    const rig = await startRig([thymio('R', 100, 100)], { real: { R: { speedNoise: 0 } } });
    rig.drive('R', 0.04);
    rig.bridge.placeRobot('R', { x: 193, y: 100, angle: 0 }, 0);
    await rig.clock.advance(0.1);
    assert.deepEqual(rig.targets('R'), [0, 0]);
  });

  it('lets a program turn at a table’s edge, but not go on', async () => {
    const rig = await startRig([thymio('R', 100, 100)], { real: { R: {} } });
    const lease = rig.bridge.take('R', { label: 'program', kind: 'program' });
    lease.setSpeed({ left: 6, right: 10 });
    rig.emulators.R.ground[0] = 3;
    await rig.clock.advance(0.3);
    assertNear(rig.targets('R'), [-2, 2], 0.05);
    assert.deepEqual([lease.held, rig.state('R').limit], [true, 'table edge']);
  });

  it('is not pushed over a table’s edge, whether that lies ahead or behind', async () => {
    const rig = await startRig([thymio('R', 100, 100), thymio('V', 70, 100)], { real: { R: {} } });
    const lease = rig.bridge.take('R', { label: 'program', kind: 'program' });
    const seeFloor = () => (rig.emulators.R.ground[0] = compose(rig.truePose('R'), SENSOR).x > 107 ? 3 : 800);
    rig.clock.every(0.01, seeFloor);
    lease.setSpeed({ left: 0, right: 0 });
    await rig.clock.advance(0.3);
    rig.drive('V', 12);
    await rig.clock.advance(4);
    assertNear([rig.truePose('R').x, rig.twin('V').x], [100, 89], 0.1);

    rig.drive('V', -12);
    await rig.clock.advance(1.5);
    rig.drive('V', 0);
    lease.setSpeed({ left: -5, right: 5 });
    await rig.clock.until(() => rig.truePose('R').angle > Math.PI - 0.08);
    lease.setSpeed({ left: 0, right: 0 });
    rig.drive('V', 12);
    await rig.clock.advance(4);
    assertNear([rig.truePose('R').x, rig.twin('V').x], [100, 84], 0.3);
  });

  it('sees a wall over the radio when a virtual robot with the same commands does', async () => {
    const rig = await startRig([thymio('R', 150, 50), thymio('V', 150, 150)], {
      real: { R: { ...RADIO, speedNoise: 0 } },
    });
    rig.drive('R', 16);
    rig.drive('V', 16);
    await rig.clock.advance(2.2);
    const [real, virtual] = ['R', 'V'].map((name) => rig.bridge.readings(name).world.proximity[2]);
    assert.ok(virtual > 2000);
    assertNear(real, virtual, 150);
  });

  it('steers two real robots round each other at their margin', async () => {
    const real = { A: SLOW_LINK, B: SLOW_LINK };
    const rig = await startRig([epuck('A', 80, 100), epuck('B', 120, 104, 180)], { real });
    let least = Infinity;
    rig.clock.every(
      0.01,
      () => (least = Math.min(least, gapBetween(trueFigure(rig, 'A'), trueFigure(rig, 'B')))),
    );
    rig.drive('A', 10);
    rig.drive('B', 10);
    await rig.clock.advance(5);
    assertNear(least, 2, 0.5);
    assert.ok(rig.truePose('A').x > rig.truePose('B').x + 20);
  });

  it('keeps a real robot off another whose wheels do not follow the push', async () => {
    const rig = await startRig([thymio('A', 70, 100), thymio('B', 100, 100)], { real: { A: {}, B: {} } });
    rig.emulators.B.chassis.advance = () => undefined;
    rig.drive('B', 0);
    rig.drive('A', 16);
    await rig.clock.advance(6);
    assert.ok(gapBetween(trueFigure(rig, 'A'), trueFigure(rig, 'B')) > 0.8);
  });

  for (const kind of Object.values(SCENE_KINDS))
    for (const scene of [
      'a wall at 30°',
      'a wall of three boxes',
      'rammed from 135°',
      'a row of boxes against a wall',
    ])
      it(`ends a ${kind.profile} where a virtual one does: ${scene}`, async () => {
        const { distance, angle } = await compare(SCENES[scene], kind, 'enki', CABLE);
        assert.ok(distance < 2 && angle < 5, `${distance} cm and ${angle}° apart`);
      });

  for (const margin of [2, 6]) {
    it(`keeps two real robots ${margin} cm apart, head-on at full speed`, async () => {
      const real = { A: SLOW_LINK, B: SLOW_LINK };
      const rig = await startRig([thymio('A', 60, 100), epuck('B', 140, 100, 180)], { real, margin });
      let least = Infinity;
      rig.clock.every(
        0.01,
        () => (least = Math.min(least, gapBetween(trueFigure(rig, 'A'), trueFigure(rig, 'B')))),
      );
      rig.drive('A', 1000);
      rig.drive('B', 1000);
      await rig.clock.advance(6);
      assertNear(least, margin, 0.7);
    });
  }

  it('swings no tail into another real robot when the margin is small', async () => {
    const real = { A: { speedNoise: 0 }, B: { unplugged: true } };
    const rig = await startRig([thymio('A', 100, 100), thymio('B', 98, 88.5)], { real, margin: 0.5 });
    let least = Infinity;
    rig.clock.every(0.01, () => (least = Math.min(least, gapBetween(trueFigure(rig, 'A'), rig.twin('B')))));
    rig.drive('A', -5, 5);
    await rig.clock.advance(2);
    assert.ok(least > 0.2, `the gap was ${least} cm`);
  });

  it('leaves no unseen obstacle ahead of an offline robot that was put somewhere else', async () => {
    const rig = await startRig([thymio('R', 50, 50)], { real: { R: {} } });
    rig.drive('R', 16);
    await rig.clock.advance(1);
    rig.cables.R.tamper = () => undefined;
    await rig.clock.until(() => rig.state('R').device.state === 'offline');
    await rig.clock.advance(1);
    assert.ok(rig.twin('R').stoppingPlace.x > rig.twin('R').x + 5);
    rig.bridge.placeRobot('R', { x: 100, y: 150, angle: 0 }, 0);
    await rig.clock.advance(0.02);
    assertNear(rig.twin('R').stoppingPlace.x, 100, 0.01);
  });

  it('stops a real robot at the twin of an offline one', async () => {
    const real = { A: SLOW_LINK, B: { unplugged: true } };
    const rig = await startRig([thymio('A', 60, 100), epuck('B', 100, 100)], { real });
    rig.drive('A', 16);
    await rig.clock.advance(5);
    assertNear(rig.truePose('A').x + 8, 100 - 3.7 - 2, 0.7);
  });
});
