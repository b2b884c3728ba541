import assert from 'node:assert/strict';
import fc from 'fast-check';
import { assertNear } from '../support/assertions.js';
import { distanceOffTrack, gameOf, line, node, play, train } from './levels.js';

const PITCH = 65 / 56;
const positions = (game, index = 0) => game.trains[index].parts.map(({ pose }) => [pose.x, pose.y]);
const targets = (game) => game.trains[0].parts.map(({ target }) => target.name);
const activate = (game, name) => game.activate(game.track.node(name));
const exploded = (game) => game.trains.map(({ run }) => run.exploded);
const straight = (...kinds) => line([[0, 0], ...kinds.map((kind, at) => [5 * (at + 1), 0, kind]), [100, 0]]);

describe('a train', () => {
  it('enters in line behind its start node, and first moves a step after its start time', () => {
    const game = gameOf(
      line([
        [1, 1],
        [4, 5],
      ]),
      [train('n0', ['red', 'coal'], { time: 2 })],
    );
    play(game, 2);
    assert.deepEqual(positions(game), []);
    play(game, 2);
    assertNear(
      positions(game),
      [0, 1, 2].map((k) => [1 - 0.6 * k * PITCH, 1 - 0.8 * k * PITCH]),
      1e-9,
    );
    assert.deepEqual(targets(game), ['n1', 'n0', 'n0']);
  });

  it('explodes at a dead end, and stands there with its target', () => {
    const game = gameOf(
      line([
        [0, 0],
        [3, 0],
      ]),
      [train('n0', ['red'], { speed: 2 })],
    );
    play(game, 3);
    assert.equal(game.outcome, 'playing');
    play(game, 5);
    assert.deepEqual([game.outcome, targets(game)], ['lost', ['n1', 'n1']]);
    assertNear(
      positions(game),
      [
        [3, 0],
        [3 - PITCH, 0],
      ],
      1e-9,
    );
  });

  it('stays on the track and keeps its spacing at any speed', () => {
    const ring = line(
      [
        [0, 0],
        [7, 0],
        [7, 4],
        [0, 4],
      ],
      { closed: true },
    );
    // Along the ring from n0, whose first neighbour is n3.
    const along = ({ x, y }) => (x < 1e-6 ? y : y > 4 - 1e-6 ? 4 + x : x > 7 - 1e-6 ? 15 - y : 22 - x);
    const check = (speed) => {
      const game = gameOf(ring, [train('n0', ['red', 'coal', 'blue'], { speed })]);
      play(game, 2 + Math.ceil(4 / speed));
      play(game, 12, () => {
        game.trains[0].parts.forEach((part, k) => {
          assertNear(distanceOffTrack(game, game.trains[0], part), 0, 1e-6);
          const laps = (along(part.pose) - ((game.clock - 2) * speed - k * PITCH)) / 22;
          assertNear(laps, Math.round(laps), 1e-6);
        });
      });
      assert.ok(game.trains[0].run.route.stops.length <= 4);
    };
    fc.assert(
      fc.property(
        fc.integer({ min: 5, max: 10_000 }).map((n) => n / 100),
        check,
      ),
      { seed: 1, numRuns: 40 },
    );
  });
});

describe('a switch', () => {
  const FORK = [
    node('root', 0, 0, 's'),
    node('s', 3, 0, 'root left right', 'switch'),
    node('left', 3, 20, 's'),
    node('right', 20, 0, 's'),
  ];

  it('leads from its root to the last neighbour, and when thrown to the other', () => {
    for (const [throws, end] of ['right', 'left', 'right'].entries()) {
      const game = gameOf(FORK, [train('root', ['red'])]);
      for (let count = 0; count < throws; count++) activate(game, 's');
      play(game, 8);
      assert.deepEqual(targets(game), [end, end]);
    }
  });

  it('leads from either branch to its root', () => {
    for (const start of ['left', 'right']) {
      const game = gameOf(FORK, [train(start)]);
      play(game, 40);
      assert.deepEqual(positions(game), [[0, 0]]);
    }
  });

  it('is locked from when the engine reaches it until the last part has', () => {
    const game = gameOf(FORK, [train('root', ['red', 'red'])]);
    const locked = [];
    play(game, 9, () => locked.push(Number(game.isLocked(game.track.node('s')))));
    assert.equal(locked.join(''), '000011100');
    const busy = gameOf(FORK, [train('root', ['red'])]);
    play(busy, 5);
    assert.throws(() => activate(busy, 's'), { code: 'conflict', message: /"s" is locked by a train/ });
  });

  it('is locked again when the train that last passed it comes round', () => {
    const ring = [node('a', 0, 0, 's b'), node('s', 8, 0, 'a spur b', 'switch'), node('b', 4, 3, 's a')];
    const game = gameOf([...ring, node('spur', 20, 0, 's')], [train('a')]);
    const locked = [];
    play(game, 29, () => locked.push(Number(game.isLocked(game.track.node('s')))));
    assert.equal(locked.join(''), `${'0'.repeat(19)}${'1'.repeat(8)}00`);
  });

  it('is not locked by a wreck that lies across it', () => {
    const game = gameOf(FORK.with(3, node('right', 4, 0, 's')), [train('root', ['red', 'red'])]);
    play(game, 9);
    activate(game, 's');
    assert.deepEqual([game.outcome, targets(game)], ['lost', ['right', 's', 's']]);
  });

  it('sends a train back if it has only its root', () => {
    const game = gameOf([node('a', 0, 0, 's'), node('s', 5, 0, 'a', 'switch')], [train('a')]);
    play(game, 9);
    assert.deepEqual([game.outcome, targets(game), positions(game)], ['playing', ['a'], [[3, 0]]]);
  });

  it('says why it cannot be thrown, as other nodes do', () => {
    const game = gameOf(straight('switch'), []);
    assert.throws(() => activate(game, 'n1'), /no second branch/);
    assert.throws(() => activate(game, 'n0'), /Only switches and mouths/);
    assert.throws(() => activate(game, 'n11'), { code: 'not-found', message: /Did you mean "n1"/ });
  });
});

describe('passengers', () => {
  it('alight only from the frontmost full cart, and only at a station of its colour', () => {
    const game = gameOf(straight('station blue', 'station Red', 'station red', 'station blue'), [
      train('n0', ['coal', 'red', 'blue']),
    ]);
    assert.deepEqual(play(game, 18), []);
    assert.deepEqual([play(game, 5), game.outcome], [['red alighted'], 'playing']);
    assert.deepEqual([play(game, 5), game.outcome], [['blue alighted'], 'won']);
  });

  it('stay behind a full cart of another colour, but follow one of their own', () => {
    const game = gameOf(straight('station red'), [train('n0', ['red', 'red', 'blue', 'red'])]);
    play(game, 20);
    assert.deepEqual(game.trains[0].full, [false, false, false, true, true]);
  });

  it('board once, into the first empty cart of their colour, and never alight where they board', () => {
    const stations = ['loaderStation red', 'station blue', 'station red', 'loaderStation red'];
    const game = gameOf(straight(...stations), [
      train('n0', ['blue', 'red', 'red']),
      train('n0', ['red'], { time: 10 }),
    ]);
    assert.deepEqual(play(game, 45), [
      'blue alighted',
      'red alighted',
      'red alighted',
      'red boarded',
      'red alighted',
    ]);
    assert.deepEqual(
      game.trains.map(({ full }) => full),
      [
        [false, false, true, false],
        [false, false],
      ],
    );
    assert.deepEqual(
      ['n1', 'n4'].map((name) => game.track.hasPassengers(game.track.node(name))),
      [true, false],
    );
  });

  it('must all have left for a win, which a lone engine rules out', () => {
    const outcomeWith = (...trains) => gameOf(straight(), trains).outcome;
    assert.equal(outcomeWith(train('n0', ['coal'])), 'won');
    assert.equal(outcomeWith(train('n0', ['coal']), train('n0', ['red'], { time: 99 })), 'playing');
    assert.equal(outcomeWith(train('n0', ['coal']), train('n0')), 'playing');
  });
});

describe('a tunnel', () => {
  const HILL = [
    ...line(
      [
        [0, 0],
        [3, 0, 'specialPlace'],
      ],
      { prefix: 'a' },
    ),
    ...line(
      [
        [13, 0, 'specialPlace'],
        [13, 30],
      ],
      { prefix: 'b' },
    ),
    node('spare', 20, 20, 'b1', 'specialPlace'),
  ];
  function built(game, names = ['a1', 'b0']) {
    for (const name of names) activate(game, name);
    return game;
  }

  it('takes a train in at one mouth and out at the other, and is locked meanwhile', () => {
    const game = built(gameOf(HILL, [train('a0', ['red'])]));
    play(game, 6);
    assert.deepEqual(
      game.trains[0].parts.map(({ underground }) => underground),
      [true, false],
    );
    for (const steps of [0, 4, 6]) {
      play(game, steps);
      for (const mouth of ['a1', 'b0']) assert.throws(() => activate(game, mouth), /locked/);
    }
    play(game, 1);
    assertNear(
      positions(game),
      [
        [13, 2],
        [13, 2 - PITCH],
      ],
      1e-9,
    );
    activate(game, 'a1');
    assert.deepEqual([game.outcome, game.track.settings.built.length], ['playing', 1]);
  });

  it('lets a train out on to the track where the mouths list each other first', () => {
    const game = built(gameOf(straight('specialPlace', 'specialPlace'), [train('n0')]), ['n1', 'n2']);
    play(game, 32);
    assertNear(positions(game), [[30, 0]], 1e-9);
  });

  it('has two mouths at most', () => {
    const game = built(gameOf(HILL, []));
    assert.throws(() => activate(game, 'spare'), /Only two mouths/);
    assert.deepEqual(
      built(game, ['a1', 'spare']).track.settings.built.map(({ name }) => name),
      ['b0', 'spare'],
    );
  });

  it('explodes a train at a mouth that is not built, or that has no partner', () => {
    for (const names of [[], ['a1'], ['b0', 'spare']]) {
      const game = built(gameOf(HILL, [train('a0')]), names);
      play(game, 9);
      assert.deepEqual([game.outcome, positions(game)], ['lost', [[3, 0]]]);
      assert.throws(() => activate(game, 'a1'), /locked/);
    }
  });

  it('keeps a train from those above it, but not from those in it', () => {
    const above = built(
      gameOf(
        [
          ...HILL,
          ...line([
            [8, -8],
            [8, 30],
          ]),
        ],
        [train('a0'), train('n0')],
      ),
    );
    play(above, 10);
    assertNear(positions(above, 0), positions(above, 1), 1e-9);
    assert.equal(above.outcome, 'playing');
    const inside = built(gameOf(HILL, [train('a0', [], { time: 27 }), train('b1')]));
    while (inside.outcome === 'playing') play(inside, 1);
    assert.ok(inside.trains.every(({ parts }) => parts[0].underground));
  });
});

describe('collisions', () => {
  const twoLines = (offset) => [
    ...line([
      [0, 0],
      [20, 20],
    ]),
    ...line(
      [
        [20 + offset, 20],
        [offset, 0],
      ],
      { prefix: 'm' },
    ),
  ];

  it('go by turned boxes, and not by circles or upright ones', () => {
    // Diagonal lines that are 0.53 and 0.46 apart, for carts 0.5 wide.
    for (const [offset, outcome] of [
      [0.75, 'playing'],
      [0.65, 'lost'],
    ]) {
      const game = gameOf(twoLines(offset), [train('n0', ['red']), train('m0', ['red'])]);
      play(game, 25);
      assert.equal(game.outcome, outcome);
    }
  });

  it('count touching, and blow up the train that moved', () => {
    const game = gameOf(straight(), [train('n0'), train('n0', [], { time: 1 })]);
    play(game, 6);
    assert.deepEqual(exploded(game), [false, true]);
  });

  it('are not jumped by fast trains', () => {
    const game = gameOf(
      line([
        [0, 0],
        [1000, 0],
      ]),
      [train('n0', [], { speed: 77 }), train('n1', [], { speed: 90 })],
    );
    play(game, 9);
    assert.equal(game.outcome, 'lost');
  });

  it('let trains roll on, unless the rules halt them', () => {
    for (const [collisionsHalt, x] of [
      [false, 13],
      [true, 10],
    ]) {
      const game = gameOf(
        line([
          [0, 0],
          [20, 0],
        ]),
        [train('n0'), train('n1')],
        { collisionsHalt },
      );
      play(game, 15);
      assert.deepEqual([exploded(game), positions(game)], [[true, true], [[x, 0]]]);
    }
  });
});
