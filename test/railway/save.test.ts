import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { Game } from '../../src/railway/game.js';
import { canBeActivated } from '../../src/railway/level.js';
import { parseLevel } from '../../src/railway/parse-level.js';
import { formatSave, parseSave } from '../../src/railway/save.js';
import { InputError, Refusal } from '../../src/support/errors.js';
import { projectPath } from '../support/processes.js';
import { play, train } from './levels.js';

const levelText = readFileSync(projectPath('worlds/levels/crossing.xml'), 'utf8').replace(
  '</trains>',
  `${train('entry', ['red'], { speed: 1.3, time: 30 })}</trains>`,
);
const newGame = () =>
  new Game(parseLevel(levelText, 'level.xml'), { cart: { length: 0.9, width: 0.4 }, collisionsHalt: false });
const save = (game) => formatSave({ game, levelText });

/** Plays some steps, and then tries a switch or a mouth, for each pair. */
function playMoves(game, moves) {
  const levers = game.track.nodes.filter(canBeActivated);
  return moves.map(([steps, lever]) => {
    const events = play(game, steps);
    try {
      game.activate(levers[lever % levers.length]);
    } catch (error) {
      assert.ok(error instanceof Refusal);
      events.push(error.message);
    }
    return [events, game.outcome, game.trains.map(({ parts }) => parts)];
  });
}

describe('a saved game', () => {
  const midGame = () => {
    const game = newGame();
    playMoves(game, [
      [0, 3],
      [0, 4],
      [35, 0],
    ]);
    return save(game);
  };

  it('goes on exactly as the one that was saved', () => {
    const moves = fc.array(fc.tuple(fc.nat(20), fc.nat(4)), { maxLength: 8 });
    const check = (before, after) => {
      const game = newGame();
      playMoves(game, before);
      const loaded = parseSave(save(game), 'save').game;
      assert.deepEqual(playMoves(loaded, after), playMoves(game, after));
      assert.equal(save(loaded), save(game));
    };
    fc.assert(fc.property(moves, moves, check), { seed: 1, numRuns: 60 });
  });

  for (const [change, message] of [
    [(data) => (data.version = 2), /^save:1:\d+: save: "version" is 2, but it must be 1\.$/],
    [(data) => (data.format = 'other'), /"format" is "other"/],
    [(data) => delete data.clock, /"clock" is missing/],
    [(data) => (data.level = '<level/>'), /save \(its level\):1:1/],
    [(data) => data.trains.pop(), /damaged. Its level has 2 trains/],
    [(data) => (data.built = ['fork']), /"fork" is not a specialPlace/],
    [(data) => (data.thrown[0].active = 'farm'), /has no branch "farm"/],
    [(data) => (data.trains[0].route[0].node = 'nowhere'), /has no node "nowhere"/],
    [(data) => (data.trains[0].route = []), /not on its route/],
    [(data) => (data.trains[0].distance = 1e300), /not on its route/],
    [(data) => data.trains[0].full.pop(), /passengers do not fit/],
  ]) {
    it(`is refused with ${message}`, () => {
      const data = JSON.parse(midGame());
      change(data);
      assert.throws(() => parseSave(JSON.stringify(data), 'save'), { exitStatus: 2, message });
    });
  }

  it('is refused or playable, however it is damaged', () => {
    const text = midGame();
    const check = (at, length, insert) => {
      let game;
      try {
        ({ game } = parseSave(text.slice(0, at) + insert + text.slice(at + length), 'save'));
      } catch (error) {
        return assert.ok(error instanceof InputError, error);
      }
      play(game, 5);
      assert.ok(
        game.trains.every(({ parts }) => parts.every(({ pose }) => Number.isFinite(pose.x + pose.y))),
      );
    };
    const damage = [
      fc.nat(text.indexOf('"level"')),
      fc.nat(3),
      fc.constantFrom('', '0', '9', '-', 'e9', '"', ','),
    ];
    fc.assert(fc.property(...damage, check), { seed: 1, numRuns: 200 });
  });
});
