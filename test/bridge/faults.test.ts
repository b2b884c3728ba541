import { runWithFaults } from '../support/fault-run.js';

describe('random faults', () => {
  // `npm run bench:faults` runs a thousand.
  for (let seed = 1; seed <= 16; seed++)
    it(`break none of the five rules with seed ${seed}`, () => runWithFaults(seed));
});
