import assert from 'node:assert/strict';
import { Session } from '../../../src/session/session.js';
import { load } from '../../programs/aseba/rig.js';
import { recordingLog } from '../../support/rig.js';
import { thymio, worldOf } from '../../support/worlds.js';

const zone = (name, x, y, radius = 15) => ({ type: 'zone', name, x, y, radius });
const line = (name, x) => ({ type: 'zone', name, x, y: 0, sizex: 0.1, sizey: 60 });
const puck = (x, y) => ({ type: 'cylinder', x, y, radius: 2, height: 3, mass: 20, color: 'red' });
const PAIR = [thymio('A', 80, 100), thymio('B', 120, 100, 180)];

/** A running match in which things are put where the rule is to find them. */
function play(match, elements) {
  const world = worldOf([...elements, { type: 'match', seconds: 5, ...match }]);
  const session = new Session(world, { lockstep: true, noise: false, log: recordingLog() });
  const { bridge, referee } = session;
  referee.start(0);
  return {
    referee,
    programs: session.programs,
    /** By a robot's name, or by a body's place among the bodies. */
    put(places) {
      for (const [name, [x, y]] of Object.entries(places)) {
        // Through the arena, since the referee voids a bout in which the bridge places something.
        const body = name in world.bodies ? bridge.body(world.bodies[name].index) : bridge.robot(name).body;
        body.halt();
        bridge.arena.place(body, { x, y, angle: 0 });
        bridge.arena.settle();
      }
      session.advance(0.01);
      return summary();
    },
    timeUp() {
      session.advance(5);
      return summary();
    },
  };
  function summary() {
    const { scores, winner, reason } = referee.state();
    return [Object.values(scores), winner, reason];
  }
}

describe('the rule sumo', () => {
  const sumo = (robots = PAIR) =>
    play({ rule: 'sumo', zone: 'ring' }, [zone('ring', 100, 100, 50), ...robots]);

  it('is lost by the robot whose axle leaves the ring', () => {
    const bout = sumo();
    assert.deepEqual(bout.put({ A: [50.5, 100] }), [[0, 0], null, null]);
    assert.deepEqual(bout.put({ A: [49.5, 100] }), [[0, 1], 'B', 'A left the ring.']);
  });

  it('is drawn when both leave in one step, or neither in time', () => {
    assert.deepEqual(sumo().put({ A: [20, 100], B: [180, 100] }), [
      [0, 0],
      null,
      'A and B left the ring at the same moment.',
    ]);
    assert.deepEqual(sumo().timeUp(), [[0, 0], null, 'Time is up. A and B are still in the ring.']);
  });

  it('goes on until one of three is left, and who comes back stays out', () => {
    const bout = sumo([...PAIR, thymio('C', 100, 130)]);
    assert.deepEqual(bout.put({ A: [20, 100] }), [[0, 1, 1], null, null]);
    assert.deepEqual(bout.put({ A: [80, 100], C: [100, 180] }), [[0, 2, 1], 'B', 'C left the ring.']);
  });
});

describe('the rule reach', () => {
  const reach = (goals) =>
    play({ rule: 'reach', zone: 'north', goals }, [zone('north', 100, 170), zone('south', 100, 30), ...PAIR]);

  it('is won by the first in its own goal', () => {
    const race = reach({ B: 'south' });
    assert.deepEqual(race.put({ A: [100, 30], B: [100, 170] }), [[0, 0], null, null]);
    assert.deepEqual(race.put({ A: [50, 50], B: [100, 30] }), [[0, 1], 'B', 'B reached the goal.']);
  });

  it('has no winner after a dead heat, or if nobody arrives', () => {
    assert.deepEqual(reach().put({ A: [100, 160], B: [100, 180] }), [
      [1, 1],
      null,
      'A and B reached the goal at the same moment.',
    ]);
    assert.deepEqual(reach().timeUp(), [[0, 0], null, 'Time is up. No robot reached the goal.']);
  });

  it('sees a goal that is narrower than a step, but none that a robot is lifted over', () => {
    for (const goal of [line('goal', 100), zone('goal', 100, 30, 0.1)]) {
      const race = play({ rule: 'reach', zone: 'goal' }, [goal, ...PAIR]);
      for (const x of [80, 120, 101]) assert.equal(race.put({ A: [x, 30] })[1], null);
      assert.equal(race.put({ A: [99, 30] })[1], 'A');
    }
  });

  it('cannot be won by a robot that has forfeited', () => {
    const race = reach();
    load(race.programs.of('A'), 'var zero\nzero = 1 / zero');
    race.programs.of('A').run();
    assert.deepEqual(race.put({ A: [100, 160] }), [[0, 0], null, null]);
    assert.deepEqual(race.put({ B: [100, 180] }), [
      [0, 1],
      'B',
      'B reached the goal. The program of A has ended: it failed in line 2 (division by zero).',
    ]);
  });
});

describe('the rule collect', () => {
  const FIELD = [
    zone('west', 50, 100),
    zone('east', 150, 100),
    puck(100, 20),
    puck(100, 40),
    { ...puck(50, 110), mass: -1 },
    ...PAIR,
  ];

  it('counts the loose bodies that are in each goal now', () => {
    const match = play({ rule: 'collect', goals: { A: 'west', B: 'east' } }, FIELD);
    assert.deepEqual(match.put({ 0: [50, 100] }), [[1, 0], null, null]);
    assert.deepEqual(match.put({ 0: [150, 100] }), [[0, 1], null, null]);
    assert.deepEqual(match.timeUp(), [[0, 1], 'B', 'Time is up. B collected 1 of 2.']);
  });

  it('credits the nearest robot in a shared goal, and ends when all is in', () => {
    const match = play({ rule: 'collect', zone: 'west' }, FIELD);
    assert.deepEqual(match.put({ 0: [50, 100] }), [[1, 0], null, null]);
    assert.deepEqual(match.put({ 1: [45, 95], B: [30, 80] }), [
      [1, 1],
      null,
      'A and B collected 1 of 2 each.',
    ]);
  });
});

describe('the rule laps', () => {
  const TRACK = [zone('a', 30, 30), zone('b', 170, 30), zone('c', 100, 170), ...PAIR];
  const [a, b, c] = [
    [30, 30],
    [170, 30],
    [100, 170],
  ];

  it('counts a lap only for zones in their order, and ends after the last', () => {
    const race = play({ rule: 'laps', zones: ['a', 'b', 'c'], laps: 2 }, TRACK);
    const laps = [c, b, a, c, b, c, a, b].map((place) => race.put({ A: place })[0][0]);
    assert.deepEqual(laps, [0, 0, 0, 0, 0, 1, 1, 1]);
    assert.deepEqual(race.put({ A: c }), [[2, 0], 'A', 'A finished 2 laps.']);
  });

  it('goes to whoever is furthest when time is up', () => {
    const race = play({ rule: 'laps', zones: ['a', 'b', 'c'] }, TRACK);
    for (const places of [{ B: a }, { B: b, A: a }]) race.put(places);
    assert.deepEqual(race.timeUp(), [[0, 0], 'B', 'Time is up. B got furthest: 0 laps and 2 of 3 zones.']);
  });

  it('gives no lap for standing where zones overlap', () => {
    const race = play({ rule: 'laps', zones: ['a', 'b'] }, [zone('a', 75, 100), zone('b', 85, 100), ...PAIR]);
    assert.deepEqual(race.timeUp()[0], [0, 0]);
  });

  for (const count of [3, 4, 5]) {
    const names = [...'abcde'].slice(0, count);
    const places = names.map((_, index) => [20 + 40 * index, 30]);
    const course = () =>
      play({ rule: 'laps', zones: names, laps: 1 }, [
        ...names.map((name, at) => zone(name, ...places[at])),
        ...PAIR,
      ]);

    it(`gives nothing for driving ${count} zones backwards, and a lap after turning round`, () => {
      const backwards = (race) => {
        for (let round = 0; round < 8; round++) for (const A of places.toReversed()) race.put({ A });
        return race;
      };
      assert.deepEqual(backwards(course()).timeUp().slice(0, 2), [[0, 0], null]);
      const race = backwards(course());
      assert.equal(places.map((A) => race.put({ A })).at(-1)[1], 'A');
    });
  }

  it('counts a course that leads back through its own zones', () => {
    const race = play({ rule: 'laps', zones: ['a', 'b', 'c'], laps: 2 }, TRACK);
    assert.deepEqual(
      [a, b, a, c, a, b, a, c].map((A) => race.put({ A })[0][0]),
      [0, 0, 0, 1, 1, 1, 1, 2],
    );
  });

  it('counts a zone inside the one before it', () => {
    const race = play({ rule: 'laps', zones: ['a', 'in', 'b'] }, [zone('in', ...a, 3), ...TRACK]);
    assert.deepEqual(
      [[40, 30], a, b].map((A) => race.put({ A })[0][0]),
      [0, 0, 1],
    );
  });

  it('counts lines that are narrower than a step, also two in one step', () => {
    const race = play({ rule: 'laps', zones: ['a', 'b', 'c'] }, [
      line('a', 50),
      line('b', 51),
      line('c', 54),
      ...PAIR,
    ]);
    assert.deepEqual(
      [49, 52, 55].map((x) => race.put({ A: [x, 30] })[0][0]),
      [0, 0, 1],
    );
  });
});
