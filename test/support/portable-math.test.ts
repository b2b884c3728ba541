import assert from 'node:assert/strict';
import fc from 'fast-check';
import { PORTABLE_MATH } from '../../src/support/portable-math.js';

const within = (bound) =>
  fc.oneof(
    fc.double({ min: -bound, max: bound, noNaN: true }),
    fc.integer({ min: -1e6, max: 1e6 }).map((step) => (step * bound) / 1e6),
  );
const BOUNDS = { sin: [20], cos: [20], atan: [50], atan2: [9, 9], acos: [1], hypot: [999, 999], exp: [40] };

describe('portable mathematics', () => {
  for (const [name, portable] of Object.entries(PORTABLE_MATH))
    it(`agrees with Math.${name}`, () => {
      const agrees = (...values) => {
        const expected = Math[name](...values);
        assert.ok(Math.abs(portable(...values) - expected) <= 3e-15 * Math.max(1, Math.abs(expected)));
      };
      fc.assert(fc.property(...BOUNDS[name].map(within), agrees), { seed: 1, numRuns: 2000 });
    });
});
