import assert from 'node:assert/strict';
import { describeSlip, inPageWords } from '../../src/viewer/panels/words.js';

describe('the page’s words', () => {
  it('name buttons in the place of commands, where there are any', () => {
    for (const [said, shown] of [
      ['Lift it with "robobridge resume".', 'Lift it with “Resume”.'],
      ['Carry it there, and run "robobridge place"', 'Carry it there, and press “On its mark”'],
      ['Wait, or use "robobridge match abort".', 'Wait, or press “Abort”.'],
      ['It cannot blink. See "robobridge status".', 'It cannot blink. Select it to see why.'],
      ['Find it with "robobridge devices".', 'Find it with "robobridge devices".'],
    ])
      assert.equal(inPageWords(said), shown);
  });

  it('give a slip in percent', () => {
    assert.deepEqual([0.052, -0.03, 0.004].map(describeSlip), [
      'It slips by 5%.',
      'It goes 3% further than its wheels count.',
      'Its wheels count true.',
    ]);
  });
});
