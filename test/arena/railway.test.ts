import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Arena } from '../../src/arena/arena.js';
import { Sensors } from '../../src/arena/sensors/sensors.js';
import { Gap, measureGap } from '../../src/geometry/gap.js';
import { Figure } from '../../src/geometry/shape.js';
import { levelText, line, node, train } from '../railway/levels.js';
import { assertNear, assertNearAngle } from '../support/assertions.js';
import { temporaryFolder } from '../support/processes.js';
import { startRig } from '../support/rig.js';
import { box, epuck, thymio, worldOf } from '../support/worlds.js';
import { drive } from './scenes.js';

const INDEX = 2;
/** Along y = 100 cm, from x = 40 cm. */
const STRAIGHT = line([
  [4, 10],
  [19, 10],
]);

function railway(nodes, trains, more = {}) {
  const level = join(temporaryFolder(), 'level.xml');
  writeFileSync(level, levelText(nodes, trains));
  return { type: 'railway', level, period: 0.5, ...more };
}

/** Through JSON, as in a recording. By default the engine's centre is at x = 20 + 20 t cm, from t = 0.5 s. */
function arenaOf(elements, { nodes = STRAIGHT, trains = [train('n0', ['red'])], ...more } = {}) {
  const world = worldOf([railway(nodes, trains, more), ...elements]);
  return new Arena(
    { ...world, railways: JSON.parse(JSON.stringify(world.railways)) },
    { seed: 1, noise: false },
  );
}

const stateOf = (arena) => arena.railwayStates()[0];
const engineOf = (arena) => stateOf(arena).trains[0].parts[0];
const cartsOf = (arena) =>
  [...arena.bodies].filter((body) => body.mobility === 'guided' && body.mass === Infinity);
const run = (arena, seconds, afterStep) => drive(arena, [], seconds, afterStep);

function overlap(figure, others) {
  const gap = new Gap();
  return Math.max(0, ...others.map((other) => (measureGap(figure, other, 0, gap) ? -gap.size : 0)));
}

describe('a railway in the arena', () => {
  it('lies where the world puts it', () => {
    const nodes = line([
      [0, 0],
      [4, 0, 'station red'],
      [4, 3],
    ]);
    const { layout } = worldOf([railway(nodes, [], { x: 20, y: -5, scale: 8 })]).railways[0];
    assert.deepEqual(layout.nodes[1], {
      name: 'n1',
      type: 'station',
      pos: [52, -5],
      color: 'red',
      paint: [255, 0, 0, 255],
    });
    assert.deepEqual(
      [layout.index, layout.segments, layout.cart],
      [
        INDEX,
        [
          [0, 1],
          [1, 2],
        ],
        { length: 8, width: 4, height: 12 },
      ],
    );
  });

  it('glides evenly, round a corner too', () => {
    const arena = arenaOf([], {
      nodes: line([
        [4, 10],
        [8, 10],
        [8, 19],
      ]),
    });
    run(arena, 0.5);
    let last = engineOf(arena);
    run(arena, 4.5, () => {
      const engine = engineOf(arena);
      assertNear(Math.abs(engine.pos[0] - last.pos[0]) + Math.abs(engine.pos[1] - last.pos[1]), 0.2, 1e-5);
      assertNearAngle(engine.angle, last.angle, 5);
      last = engine;
    });
    assertNear([...last.pos, last.angle], [80, 140, 90], 1e-5);
    assertNear([cartsOf(arena)[0].x, cartsOf(arena)[0].y], last.pos, 1e-5);
  });

  it('is seen by proximity sensors, scanners and cameras', () => {
    const arena = arenaOf([epuck('E', 80, 91, 90), { type: 'marxbot', name: 'M', x: 80, y: 113 }]);
    const [puck, marxbot] = arena.robots;
    const sensors = new Sensors(arena);
    const sense = () => [Math.max(...sensors.proximity(puck)), Math.max(...sensors.bumpers(marxbot))];
    const before = sense();
    run(arena, 3.6);
    assert.ok(sense()[0] > before[0] + 50 && sense()[1] > before[1] + 50, `${before} became ${sense()}`);
    assert.deepEqual(sensors.camera(puck)[30], [255, 0, 0, 255]);
  });

  it('stands still during an emergency stop, and goes on from there', () => {
    const arena = arenaOf([]);
    run(arena, 2);
    arena.emergencyStop = true;
    run(arena, 2);
    assertNear([engineOf(arena).pos[0], cartsOf(arena)[0].x], [60, 60], 1e-5);
    arena.emergencyStop = false;
    run(arena, 1);
    assertNear(engineOf(arena).pos[0], 80, 1e-5);
  });

  it('cannot be driven through', () => {
    const arena = arenaOf([thymio('T', 50, 80, 90)], {
      nodes: line([
        [4, 10],
        [5, 10],
      ]),
    });
    run(arena, 2);
    drive(arena, [[16, 16]], 5);
    assertNear(arena.robots[0].y, 100 - 2.5 - 8, 0.1);
  });

  it('is neither seen nor felt underground, and sweeps the exit clear before it comes out', () => {
    const nodes = [
      ...line([
        [4, 10],
        [6, 10, 'specialPlace'],
      ]),
      ...line(
        [
          [14, 10, 'specialPlace'],
          [19, 10],
        ],
        { prefix: 'm' },
      ),
    ];
    const arena = arenaOf([epuck('above', 100, 100, 180), epuck('exit', 140, 101)], { nodes });
    for (const name of ['n1', 'm0']) arena.activate(INDEX, name);
    const [above, exit] = arena.robots;
    run(arena, 3.5);
    const { tunnel, mouths } = stateOf(arena);
    assert.deepEqual(
      [tunnel, mouths[0], engineOf(arena).underground],
      [['n1', 'm0'], { name: 'n1', built: true, locked: true }, true],
    );
    assert.deepEqual(new Sensors(arena).camera(above)[30], [255, 255, 255, 255]);
    assert.throws(() => arena.activate(INDEX, 'm0'), /locked/);
    run(arena, 4.5, () => assert.ok(overlap(exit, cartsOf(arena)) < 0.01));
    assert.deepEqual([above.x, above.y, cartsOf(arena).length], [100, 100, 2]);
    assert.ok(engineOf(arena).pos[0] > 170 && exit.y > 106);
  });

  it('shoves robots and movable bodies aside without losing time', () => {
    const arena = arenaOf([thymio('T', 70, 100, 180), epuck('E', 100, 99), box(130, 96, 8, 8, 50_000)]);
    const things = [...arena.robots, ...arena.passiveBodies.values()];
    run(arena, 8, () => assert.ok(things.every((thing) => overlap(thing, cartsOf(arena)) < 0.01)));
    assertNear(engineOf(arena).pos, [180, 100], 1e-5);
    for (const thing of things)
      assert.ok(Math.abs(thing.y - 100) > 6 && thing.x < 150, `at ${thing.x}, ${thing.y}`);
  });

  it('waits for a robot that is pinned, and for a fixed body', () => {
    const pocket = [box(60, 104, 42, 2), box(60, 94, 42, 2), box(100, 94, 2, 12)];
    const arena = arenaOf([epuck('E', 80, 100), ...pocket]);
    const [robot] = arena.robots;
    run(arena, 8);
    assertNear([robot.x, engineOf(arena).pos[0]], [96.3, 87.6], 0.3);
    assert.equal(stateOf(arena).waiting, true);
    arena.place(robot, { x: 20, y: 20, angle: 0 });
    run(arena, 2);
    assertNear(engineOf(arena).pos[0], 95, 0.25);
  });

  it('waits for a physical robot and for where that would stop, with all its trains, and then goes on', () => {
    const nodes = [
      ...STRAIGHT,
      ...line(
        [
          [4, 2],
          [19, 2],
        ],
        { prefix: 'm' },
      ),
    ];
    const arena = arenaOf([epuck('twin', 80, 90, 90)], {
      nodes,
      trains: [train('n0', ['red']), train('m0')],
    });
    const [twin] = arena.robots;
    Object.assign(twin, {
      mobility: 'guided',
      stoppingPlace: new Figure(twin.shape, { x: 80, y: 100, angle: 0 }),
    });
    const waitsAt = (x) => {
      run(arena, 4);
      const { waiting, trains } = stateOf(arena);
      assert.equal(waiting, true);
      assertNear(
        trains.map(({ parts }) => parts[0].pos[0]),
        [x, x],
        0.21,
      );
    };
    waitsAt(80 - 3.7 - 7);
    twin.stoppingPlace = undefined;
    arena.place(twin, { x: 120, y: 100, angle: 0 });
    waitsAt(120 - 3.7 - 7);
    assert.equal(twin.x, 120);
    arena.place(twin, { x: 120, y: 150, angle: 0 });
    run(arena, 1);
    assert.equal(stateOf(arena).waiting, false);
    assertNear(engineOf(arena).pos[0], 120 - 3.7 - 7 + 20, 0.21);
  });

  for (const create of [thymio, epuck]) {
    it(`holds back a real ${create.name} that drives into its side, and runs on past it`, async () => {
      const trains = [train('n0', ['red', 'red', 'red', 'red'])];
      const rig = await startRig([railway(STRAIGHT, trains, { period: 1 }), create('R', 50, 86, 90)], {
        real: { R: {} },
      });
      await rig.clock.until(() => engineOf(rig.bridge.arena)?.pos[0] > 55);
      rig.drive('R', 12);
      for (let turn = 0; turn < 70; turn++) {
        await rig.clock.advance(0.1);
        assert.equal(stateOf(rig.bridge.arena).waiting, false);
        assert.ok(overlap(rig.twin('R'), cartsOf(rig.bridge.arena)) <= 0.3);
      }
      assert.ok(rig.truePose('R').y > 100);
    });

    it(`waits for a real ${create.name} that drives at it head-on, until that has left the track`, async () => {
      const rig = await startRig([railway(STRAIGHT, [train('n0', ['red'])]), create('R', 120, 100, 180)], {
        real: { R: { delay: 0.03 } },
      });
      const { arena } = rig.bridge;
      const steer = async (left, right, seconds) => {
        rig.drive('R', left, right);
        for (let turn = 0; turn < seconds * 10; turn++) {
          await rig.clock.advance(0.1);
          const real = new Figure(rig.twin('R').shape, rig.truePose('R'));
          assert.ok(overlap(real, cartsOf(arena)) <= 0.5);
        }
      };
      await steer(12, 12, 5);
      assert.equal(stateOf(arena).waiting, true);
      assertNear(rig.targets('R'), [0, 0], 0.1);
      const waitedAt = engineOf(arena).pos[0];
      await steer(-12, -7, 2);
      await steer(-12, -12, 3);
      assert.equal(stateOf(arena).waiting, false);
      assert.ok(engineOf(arena).pos[0] > waitedAt + 30);
    });
  }

  it('does not start on top of a physical robot', () => {
    const arena = arenaOf([thymio('twin', 20, 100)]);
    arena.robots[0].mobility = 'guided';
    run(arena, 2);
    assert.deepEqual([stateOf(arena).waiting, cartsOf(arena)], [true, []]);
  });

  it('gives way to another railway', () => {
    const arena = arenaOf([
      railway(
        line([
          [10, 5],
          [10, 19],
        ]),
        [train('n0', ['red', 'red'])],
      ),
    ]);
    run(arena, 8, () => {
      for (const cart of cartsOf(arena))
        assert.equal(
          overlap(
            cart,
            cartsOf(arena).filter((other) => other !== cart),
          ),
          0,
        );
    });
    assert.ok(engineOf(arena).pos[0] > 130);
  });

  it('never puts a robot in or through a wall, at any speed and from any side', () => {
    const check = (period, wallAngle, starts) => {
      const robots = starts.map(([x, y, angle], at) =>
        (at === 0 ? thymio : epuck)(`R${at}`, 60 + 20 * at + x, 100 + y, angle),
      );
      const arena = arenaOf([box(130, 0, 2, 200, -1, wallAngle), ...robots], { period });
      const [wall] = arena.passiveBodies.values();
      drive(
        arena,
        starts.map(([, , , speed]) => [speed, speed]),
        14 * period + 0.5,
        () => {
          for (const robot of arena.robots) {
            assert.ok((robot.x - wall.x) * wall.cos + (robot.y - wall.y) * wall.sin < 0, 'through the wall');
            assertNear(overlap(robot, [wall, ...cartsOf(arena)]), 0, 0.6, 'overlap');
          }
        },
      );
      assert.ok(engineOf(arena).pos[0] > 100);
    };
    const between = (min, max) => fc.integer({ min, max });
    const starts = fc.array(fc.tuple(between(0, 5), between(-6, 6), between(0, 359), between(0, 12)), {
      minLength: 1,
      maxLength: 3,
    });
    fc.assert(fc.property(fc.constantFrom(0.01, 0.1, 0.4), between(-45, 45), starts, check), {
      seed: 1,
      numRuns: 25,
    });
  });

  it('halts trains that collide, and restarts a second after the game is decided if asked to', () => {
    for (const restart of [false, true]) {
      const arena = arenaOf([], { trains: [train('n0'), train('n1')], restart });
      run(arena, 5);
      assert.equal(stateOf(arena).outcome, 'lost');
      assertNear(engineOf(arena).pos[0], 110, 0.3);
      run(arena, 0.7);
      assert.deepEqual(
        [stateOf(arena).outcome, cartsOf(arena).length],
        restart ? ['playing', 0] : ['lost', 2],
      );
    }
  });

  it('says why and when a game ended, through the next game and until a reset', () => {
    const mouth = [node('n0', 4, 10, 'hill'), node('hill', 9, 10, 'n0', 'specialPlace')];
    const station = [node('n0', 4, 10, 's'), node('s', 8, 10, 'n0 e', 'station red'), node('e', 19, 10, 's')];
    for (const [level, outcome, reason] of [
      [{ trains: [train('n0'), train('n1')] }, 'lost', /^Train 1 hit another train near n\d\. Train 2 hit/],
      [{}, 'lost', /^The train ran off the end of the track at n1\.$/],
      [{ nodes: mouth }, 'lost', /^The train ran into hill, where no tunnel mouth was built\.$/],
      [{ nodes: station }, 'won', /^Every passenger has arrived\.$/],
    ]) {
      const arena = arenaOf([], { ...level, restart: true });
      while (!stateOf(arena).verdict && arena.time < 20) arena.step();
      const { verdict } = stateOf(arena);
      assert.deepEqual([stateOf(arena).outcome, verdict.outcome], [outcome, outcome]);
      assert.match(verdict.reason, reason);
      assertNear(verdict.seconds, arena.time, 1e-6);
      run(arena, 1.2);
      assert.deepEqual([stateOf(arena).outcome, stateOf(arena).verdict], ['playing', verdict]);
      arena.reset();
      assert.equal(stateOf(arena).verdict, undefined);
    }
  });

  it('makes one event of each verdict', async () => {
    const { clock, events } = await startRig([railway(STRAIGHT, [train('n0', ['red'])])]);
    await clock.advance(12);
    assert.deepEqual(
      events.map(({ kind, index, outcome }) => [kind, index, outcome]),
      [['railway', INDEX, 'lost']],
    );
  });

  it('does not restart for a win that took no passenger anywhere', () => {
    const arena = arenaOf([], { trains: [train('n0', ['coal'])], restart: true });
    run(arena, 4);
    assert.equal(stateOf(arena).outcome, 'won');
    assert.equal(stateOf(arena).verdict, undefined);
    assertNear(engineOf(arena).pos[0], 100, 0.3);
  });

  it('has switches that can be thrown, and starts afresh when the arena is reset', () => {
    const nodes = [
      node('n0', 4, 10, 's'),
      node('s', 8, 10, 'n0 up on', 'switch'),
      node('up', 8, 19, 's', 'loaderStation red'),
      node('on', 19, 10, 's'),
    ];
    const arena = arenaOf([], { nodes });
    const fresh = stateOf(arena);
    arena.activate(INDEX, 's');
    run(arena, 4);
    assertNear(engineOf(arena).pos, [80, 120], 1e-5);
    assert.deepEqual(
      [stateOf(arena).switches, fresh.waitingPassengers],
      [[{ name: 's', active: 'up', locked: false }], ['up']],
    );
    arena.reset();
    assert.deepEqual([stateOf(arena), cartsOf(arena)], [fresh, []]);
    assert.throws(() => arena.activate(0, 's'), {
      code: 'not-found',
      message: /no railway with the index 0/,
    });
  });
});
