import assert from 'node:assert/strict';
import { ReusableList } from '../../src/arena/reusable-list.js';

describe('a reusable list', () => {
  for (const length of [0, 5, 17, 256]) {
    it(`sorts ${length} items in few comparisons, and leaves the stale ones out`, () => {
      const list = new ReusableList();
      for (let item = length; item > 0; item--) list.addIf(item, true);
      list.addIf(-1, false);
      let comparisons = 0;
      list.sort((a, b) => (comparisons++, a - b));
      assert.deepEqual(
        list.toArray(),
        Array.from({ length }, (_, index) => index + 1),
      );
      assert.ok(comparisons <= 8 * length, `${comparisons} comparisons`);
    });
  }
});
