import assert from 'node:assert/strict';
import { clamp, round, sixDecimals, toInt16 } from '../../src/support/numbers.js';
import { Noise, Random } from '../../src/support/random.js';
import { statistics } from '../arena/scenes.js';
import { assertNear } from './assertions.js';

const draw = (count, next) => Array.from({ length: count }, next);

describe('random numbers', () => {
  it('spreads uniform draws evenly', () => {
    const random = new Random(1);
    const { mean, deviation } = statistics(draw(50_000, () => random.uniform(2, 8)));
    assertNear([mean, deviation], [5, 6 / Math.sqrt(12)], 0.03);
  });

  it('gives Gaussian draws the right spread and tails', () => {
    const random = new Random(1);
    const values = draw(100_000, () => random.gaussian(1));
    const { mean, deviation } = statistics(values);
    const beyond = (limit) => values.filter((value) => Math.abs(value) > limit).length / values.length;
    assertNear([mean, deviation, beyond(1), beyond(2)], [0, 1, 0.3173, 0.0455], 0.01);
    assertNear(beyond(3), 0.0027, 0.001);
  });

  it('gives each seed and list of names a stream of its own', () => {
    const lists = [[], [''], ['a'], ['b'], ['ab'], ['ba'], ['a', 'b'], ['b', 'a'], ['a', 'a']];
    const streams = [1, 2, 3].flatMap((seed) => lists.map((names) => new Random(seed, ...names)));
    const draws = streams.flatMap((random) => draw(20, () => random.uniform()));
    assert.equal(new Set(draws).size, draws.length);
    assert.equal(new Random(1, 'a', 'b').uniform(), new Random(1, 'a', 'b').uniform());
  });

  it('jumps to a stream that depends on the seed and the keys alone', () => {
    const after = (seed, drawsBefore, ...keys) => {
      const random = new Random(seed);
      draw(drawsBefore, () => random.uniform());
      random.jumpTo(...keys);
      return random.uniform();
    };
    assert.equal(after(1, 0, 2, 3), after(1, 9, 2, 3));
    assert.equal(
      new Set([after(1, 0, 2, 3), after(2, 0, 2, 3), after(1, 0, 3, 2), after(1, 0, 2, 4)]).size,
      4,
    );
  });

  it('gives noise that depends on the seed, the names and the moment alone', () => {
    const first = (seed, name, moment) => new Noise(seed, name).at(0, moment).spread();
    const used = new Noise(1, 'a');
    used.at(0, 7).gaussian();
    assert.equal(used.at(0, 3).spread(), first(1, 'a', 3));
    assert.equal(new Set([first(1, 'a', 3), first(2, 'a', 3), first(1, 'b', 3), first(1, 'a', 4)]).size, 4);
  });

  it('gives noise with the right spread, and no link between draws, purposes, moments or names', () => {
    const [a, b] = [new Noise(1, 'a'), new Noise(1, 'b')];
    const rows = draw(50_000, (_, moment) => [
      a.at(0, moment).gaussian(),
      a.gaussian(),
      a.gaussian(),
      a.spread() * Math.sqrt(3),
      a.at(0, moment + 1).gaussian(),
      a.at(1, moment).gaussian(),
      b.at(0, moment).gaussian(),
    ]);
    const meanOf = (value) => statistics(rows.map(value)).mean;
    for (let i = 0; i < 7; i++) {
      assertNear(
        meanOf((row) => row[i]),
        0,
        0.02,
      );
      for (let j = 0; j <= i; j++)
        assertNear(
          meanOf((row) => row[i] * row[j]),
          i === j ? 1 : 0,
          0.02,
        );
    }
  });
});

describe('numbers', () => {
  it('clamps, rounds without minus zero, and wraps to 16 bits', () => {
    assert.deepEqual(
      [-1, 0.5, 2].map((value) => clamp(value, 0, 1)),
      [0, 0.5, 1],
    );
    assert.deepEqual(
      [1.2345, -0.0001, 1e308].map((value) => round(value, 2)),
      [1.23, 0, 1e308],
    );
    assert.deepEqual([1.2345678, -1.2345678, -1e-7, 1e308].map(sixDecimals), [1.234568, -1.234568, 0, 1e308]);
    assert.deepEqual([32767, 32768, -32769].map(toInt16), [32767, -32768, 32767]);
  });
});
