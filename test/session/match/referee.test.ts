import assert from 'node:assert/strict';
import { runDemo } from '../../../src/session/demo.js';
import { assertNear } from '../../support/assertions.js';
import { startRig } from '../../support/rig.js';
import { box, thymio, worldOf } from '../../support/worlds.js';
import { load, wheels } from '../../programs/aseba/rig.js';

const SUMO = [
  { type: 'zone', name: 'ring', x: 100, y: 100, radius: 38 },
  thymio('A', 82, 100),
  thymio('B', 118, 100, 180),
  { type: 'match', rule: 'sumo', zone: 'ring', seconds: 30 },
];

const OUTSIDE = { x: 30, y: 100, angle: 0 };

async function startSumo(real = { A: {} }) {
  const rig = await startRig(SUMO, { real });
  const match = () => rig.bridge.state().match;
  const untilPhase = (phase) => rig.clock.until(() => match().phase === phase, 60);
  return {
    ...rig,
    referee: rig.session.referee,
    match,
    untilPhase,
    /** A bout in which this robot backs out of the ring. */
    async play(loser) {
      rig.session.referee.start(0);
      if (loser) rig.drive(loser, -15);
      await untilPhase('finished');
    },
  };
}

describe('the referee', () => {
  it('lets a world be as one without a match until it is called', async () => {
    const { drive, clock, twin, match } = await startSumo({});
    drive('A', -10);
    await clock.advance(4);
    assertNear(twin('A').x, 42, 0.5);
    assert.deepEqual([match().phase, match().winner], ['idle', null]);
  });

  it('puts back and holds, frees real and virtual robots in one tick, and stops them at the end', async () => {
    const { drive, clock, twin, state, targets, referee, match, untilPhase, bridge, events } =
      await startSumo();
    drive('B', -10);
    await clock.advance(1);
    referee.ready();
    drive('A', -5);
    drive('B', -10);
    referee.start();
    await clock.advance(2.9);
    assert.deepEqual([twin('B').x, targets('A'), state('B').limit], [118, [0, 0], 'waiting for the start']);

    const freed = [];
    bridge.on('tick', () => freed.push([state('A').device.sent[0] !== 0, twin('B').leftSpeed !== 0]));
    await clock.advance(0.5);
    assert.deepEqual([...new Set(freed.map(String))], ['false,false', 'true,true']);

    await untilPhase('finished');
    const { x } = twin('B');
    drive('A', 5);
    drive('B', 5);
    await clock.advance(1);
    assert.deepEqual([twin('B').x, targets('A')], [x, [0, 0]]);
    const { winner, scores, reason, series, time } = match();
    assert.deepEqual([winner, scores, reason], ['A', { A: 1, B: 0 }, 'B left the ring.']);
    assert.deepEqual(series, { played: 1, draws: 0, wins: { A: 1, B: 0 } });
    assertNear(time, 2, 0.02);
    assert.deepEqual(
      events.flatMap(({ phase }) => phase ?? []),
      ['ready', 'countdown', 'running', 'finished'],
    );
  });

  it('starts Aseba programs from their beginning in each match, and one that fails forfeits', async () => {
    const { session, referee, match, untilPhase } = await startSumo();
    load(session.programs.of('A'), wheels(50));
    load(session.programs.of('B'), 'var left = 5\nvar x\nonevent prox\nleft--\nx = 1 / left');
    for (const played of [1, 2]) {
      referee.start();
      await untilPhase('finished');
      assertNear(match().time, 0.5, 0.11);
      assert.equal(match().reason, 'The program of B has ended: it failed in line 5 (division by zero).');
      assert.equal(match().series.wins.A, played);
    }
  });

  it('counts the failure of a program that was loaded after the start, and none from before it', async () => {
    const { session, referee, drive, match, clock } = await startSumo({});
    const fail = (name) => {
      load(session.programs.of(name), 'var zero\nzero = 1 / zero');
      session.programs.of(name).run();
    };
    fail('A');
    drive('A', 0);
    referee.start(0);
    await clock.advance(0.2);
    assert.equal(match().phase, 'running');
    fail('B');
    await clock.advance(0.1);
    assert.equal(match().winner, 'A');
  });

  it('lets a client play a robot that once had a program', async () => {
    const { session, referee, drive, match, untilPhase } = await startSumo({});
    load(session.programs.of('A'), wheels(50));
    session.programs.of('A').stop();
    drive('A', 0);
    referee.ready();
    drive('A', -10);
    referee.start();
    await untilPhase('finished');
    assert.equal(match().winner, 'B');
  });

  for (const [cause, act, phase, reason] of [
    ['an emergency stop', ({ bridge }) => (bridge.stop(), bridge.resume()), 'finished', /emergency stop/],
    ['a lost link', ({ cables }) => cables.A.unplug(), 'finished', /The link to A was lost/],
    ['a stall', ({ freeze }) => freeze(1.5), 'finished', /stalled|A has stopped/],
    [
      'a robot that is dragged',
      ({ bridge }) => bridge.placeRobot('B', OUTSIDE, 0),
      'finished',
      /B was moved by hand|"B" is outside/,
    ],
    [
      'a twin that is dragged',
      ({ bridge }) => bridge.placeRobot('A', OUTSIDE, 0),
      'finished',
      /A was moved by hand|"A" is outside/,
    ],
    ['an abort', ({ referee }) => referee.abort(), 'idle', /aborted/],
    ['a reset', ({ bridge }) => bridge.reset(), 'idle', /reset/],
    ['an edit', ({ bridge }) => bridge.edit(bridge.world), 'idle', /world was changed/],
  ]) {
    for (const countdown of [0, 10]) {
      it(`names ${cause} ${countdown ? 'in the countdown' : 'in play'}, counts no result, and leaves all stopped`, async () => {
        const rig = await startSumo();
        rig.referee.start(countdown);
        rig.drive('A', 2);
        rig.drive('B', 2);
        await rig.clock.advance(0.5);
        act(rig);
        await rig.clock.advance(countdown + 4);
        const match = rig.match();
        assert.deepEqual(
          [match.phase, match.outcome, match.winner, match.series.played],
          [phase, 'interrupted', null, 0],
        );
        assert.match(match.reason, reason);
        assert.deepEqual([rig.targets('A'), rig.twin('B').leftSpeed], [[0, 0], 0]);
      });
    }
  }

  it('refuses a start that a robot’s place would decide, and changes nothing', async () => {
    const { referee, bridge, match, clock } = await startSumo();
    bridge.placeRobot('A', OUTSIDE, 0);
    assert.throws(() => referee.start(), /"A" is outside the ring, and would lose at once.*robobridge home/);
    assert.equal(match().phase, 'idle');
    referee.ready();
    assert.throws(() => referee.start(0), /"A" is outside the ring/);
    bridge.placeOnMark('A');
    bridge.placeRobot('B', OUTSIDE, 0);
    assert.throws(() => referee.start(), /"B" is outside the ring.*match ready/);

    referee.abort();
    referee.start();
    bridge.placeRobot('B', OUTSIDE, 0);
    await clock.advance(4);
    assert.deepEqual([match().outcome, match().series.played], ['interrupted', 0]);
  });

  it('voids a bout in which a body is placed, but none for a tracker’s fixes', async () => {
    const { session, bridge, clock, drive, truePose } = await startRig([...SUMO, box(20, 20, 5, 5, 50)], {
      real: { A: {} },
    });
    const { referee } = session;
    let fixes = 0;
    clock.every(0.2, () => bridge.placeRobot('A', { ...truePose('A'), y: 100 + 3 * (++fixes % 2) }, 0));
    await clock.advance(0.3);
    referee.start(0);
    drive('A', 3);
    await clock.advance(3);
    assert.equal(referee.phase, 'running');
    bridge.placeBody(bridge.world.bodies[0].index, OUTSIDE);
    assert.deepEqual(
      [referee.state().outcome, referee.state().reason],
      ['interrupted', 'A body was moved by hand.'],
    );
  });

  it('refuses a race with a real robot still in the goal', async () => {
    const goal = { type: 'zone', name: 'goal', x: 150, y: 50, radius: 10 };
    const race = [goal, thymio('A', 50, 50), { type: 'match', rule: 'reach', zone: 'goal' }];
    const { session, bridge } = await startRig(race, { real: { A: {} } });
    bridge.placeRobot('A', { x: 150, y: 50, angle: 0 }, 0);
    assert.throws(() => session.referee.start(), /"A" is in its goal/);
  });

  it('takes back one bout after another, and clears the standings', async () => {
    const { referee, match, events, play } = await startSumo({});
    assert.throws(() => referee.takeBack(), /nothing to take back/);
    for (const loser of ['A', 'A', 'B', undefined]) await play(loser);
    referee.takeBack();
    assert.deepEqual([match().outcome, match().reason], ['interrupted', 'The draw was taken back.']);
    referee.takeBack();
    assert.deepEqual(match().series, { played: 2, draws: 0, wins: { A: 0, B: 2 } });
    assert.equal(events.at(-1).detail, 'The win of A was taken back.');
    referee.clearStandings();
    assert.deepEqual(match().series, { played: 0, draws: 0, wins: { A: 0, B: 0 } });
    assert.throws(() => referee.clearStandings(), /nothing to clear/);
  });

  it('keeps the standings through every edit, and through its undoing', async () => {
    const { bridge, match, play } = await startSumo({});
    await play('B');
    const [ring, a, b, rules] = SUMO;
    for (const [elements, wins] of [
      [[ring, a, b, { ...rules, seconds: 90 }], { A: 1, B: 0 }],
      [[ring, a, b, thymio('C', 100, 120), rules], { A: 1, B: 0, C: 0 }],
      [[ring, { ...a, name: 'Ada' }, b, rules], { Ada: 1, B: 0 }],
      [[ring, b, rules], { B: 0 }],
      [[ring, a, b, { ...rules, rule: 'reach' }], { A: 0, B: 0 }],
      [[ring, a, b], undefined],
    ]) {
      bridge.edit(worldOf(elements));
      assert.deepEqual(match()?.series.wins, wins);
      bridge.edit(worldOf(SUMO));
      assert.deepEqual(match().series, { played: 1, draws: 0, wins: { A: 1, B: 0 } });
    }
  });

  it('refuses what it cannot do', async () => {
    const { referee, bridge, cables, clock } = await startSumo();
    assert.throws(() => referee.abort(), /no match to abort/);
    referee.start();
    assert.throws(() => referee.start(), /started already/);
    bridge.stop();
    assert.throws(() => referee.ready(), /emergency stop is on/);
    bridge.resume();
    cables.A.unplug();
    await clock.advance(4);
    assert.throws(() => referee.start(), /"A" is offline/);
    const plain = await startRig([thymio('A', 50, 50)]);
    assert.throws(() => plain.session.referee.ready(), /This world has no match/);
    assert.equal('match' in plain.bridge.state(), false);
  });
});

describe('the demo in a world with a match', () => {
  it('plays refereed bouts, and the emulated robot drives home between them', async () => {
    const { bridge, session, clock, match, untilPhase, truePose, state } = await startSumo();
    runDemo(bridge, session);
    await clock.advance(1);
    assert.equal(match().phase, 'running');
    for (const played of [1, 2]) {
      await untilPhase('finished');
      await untilPhase('countdown');
      assert.equal(match().series.played, played);
      assertNear([truePose('A').x, truePose('A').y], [82, 100], 1.5);
      assert.equal(state('A').controller, 'demo');
    }
  });

  it('makes way for a client, whose robot is then neither held nor put back', async () => {
    const { bridge, session, clock, match, untilPhase, drive, twin } = await startSumo({});
    runDemo(bridge, session);
    await untilPhase('countdown');
    drive('B', -10);
    await clock.advance(5);
    // The demo's robot is faster, and may push it on.
    assert.ok(twin('B').x >= 167.9, `B has got only to ${twin('B').x}`);
    assert.equal(match().phase, 'idle');
  });

  it('takes an emulated robot whose device comes late', async () => {
    const { bridge, session, clock, state } = await startSumo();
    const specs = session.devices.fleet.devices.map(({ spec }) => spec);
    await clock.settle(session.devices.removeAllBut([]));
    runDemo(bridge, session);
    await clock.settle(session.devices.addMissing(specs));
    await clock.until(() => state('A').device.sent[0] !== 0, 20);
    assert.equal(state('A').controller, 'demo');
  });

  it('moves no real robot that is not emulated, and calls no match for it', async () => {
    const { bridge, session, clock, match, emulators } = await startSumo();
    bridge.robot('A').physical.device.spec.address.kind = 'serial';
    runDemo(bridge, session);
    await clock.advance(10);
    assert.deepEqual([match().phase, emulators.A.chassis.travel.left], ['idle', 0]);
  });
});
