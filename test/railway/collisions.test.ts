import assert from 'node:assert/strict';
import { Gap, measureGap } from '../../src/geometry/gap.js';
import { Figure, rectangle } from '../../src/geometry/shape.js';
import { Random } from '../../src/support/random.js';
import { gameOf, line, train } from './levels.js';

const BOX = rectangle(1, 0.5);
const STEP = 0.25;

/** Rings that cross each other, with trains of different lengths, speeds and starting times. */
function tangle(seed) {
  const random = new Random(seed);
  const whole = (below) => Math.floor(random.uniform(0, below));
  const prefixes = [...'abcde'];
  const nodes = prefixes.flatMap((prefix) => {
    const corners = Array.from({ length: 4 }, () => [random.uniform(0, 40), random.uniform(0, 40)]);
    return line(corners, { prefix, closed: true });
  });
  const trains = prefixes.map((prefix) =>
    train(`${prefix}0`, Array(whole(4)).fill('coal'), { speed: random.uniform(0.2, 3.9), time: whole(9) }),
  );
  return () => gameOf(nodes, trains);
}

const touch = (a, b) =>
  a.parts.some(({ pose }) =>
    b.parts.some((other) => measureGap(new Figure(BOX, pose), new Figure(BOX, other.pose), 1e-9, new Gap())),
  );

describe('collisions between trains', () => {
  it('are those that testing every part against every other finds, also after moves that were taken back', () => {
    let explosions = 0;
    for (let seed = 1; seed <= 25; seed++) {
      const [game, plain] = [tangle(seed)(), tangle(seed)()];
      for (let move = 1; move <= 160; move++) {
        if (move % 23 === 0) game.tryAdvance(1 / 5, () => false);
        game.advance(STEP);
        for (const each of plain.trains) {
          each.move(STEP);
          if (plain.trains.some((other) => other !== each && touch(each, other))) each.explode(false);
        }
        for (const each of plain.trains)
          if (!each.run && each.plan.startTime + 1 <= move * STEP) each.start();
        const [found, expected] = [game, plain].map(({ trains }) => trains.map(({ run }) => run?.exploded));
        assert.deepEqual(found, expected, `seed ${seed}, move ${move}`);
      }
      explosions += game.trains.filter(({ run }) => run.exploded).length;
    }
    assert.ok(explosions > 20 && explosions < 110, `${explosions} of 125 exploded`);
  });
});

describe('a move that is taken back', () => {
  it('leaves passengers waiting and switches unvisited', () => {
    const nodes = line([
      [0, 0],
      [2, 0, 'station red'],
      [4, 0, 'loaderStation red'],
      [5, 0, 'switch'],
      [30, 0],
    ]);
    const game = gameOf(nodes, [train('n0', ['red'])]);
    const { boarded, visitors } = game.track.settings;
    for (let step = 0; step < 7; step++) {
      const before = [boarded.size, visitors.size, game.trains[0].run];
      game.tryAdvance(1, () => false);
      assert.deepEqual([boarded.size, visitors.size, game.trains[0].run], before);
      game.advance();
    }
    game.advance();
    assert.deepEqual([boarded.size, visitors.size], [1, 1]);
  });
});

describe('a long train on dense track', () => {
  it('keeps its pace and a route of bounded length', () => {
    const nodes = line(Array.from({ length: 2000 }, (_, at) => [at / 10, 0]));
    const game = gameOf(nodes, [train('n0', Array(19).fill('coal'))]);
    for (let step = 0; step < 152; step++) game.advance();
    const [{ run, parts }] = game.trains;
    assert.ok(
      Math.abs(parts[0].pose.x - 150) < 1e-6 && Math.abs(parts[19].pose.x - (150 - (19 * 65) / 56)) < 1e-6,
    );
    assert.ok(run.route.stops.length < 330, `${run.route.stops.length} stops`);
  });
});
