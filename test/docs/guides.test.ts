import assert from 'node:assert/strict';
import { follow, GUIDES, isAsShown, needsSystemPackages } from './follow.js';

describe('the guides', () => {
  for (const { path, blocks } of GUIDES) {
    // The peer tests follow the others.
    const plain = blocks.filter(({ code }) => !needsSystemPackages(code));
    if (plain.some(({ language }) => language === 'console'))
      it(`print what ${path} shows`, () => follow(plain));
  }

  it('may leave out only what their dots stand for', () => {
    assert.ok(isAsShown('12:00:00 one\ntwo  words\nthree\n', '...\ntwo w...\n...\n'));
    assert.ok(!isAsShown('one\ntwo\n', 'one\n'));
    assert.ok(!isAsShown('one\ntwo\n', 'two\n...\n'));
    assert.ok(!isAsShown('2 robots\n', '3 robots\n'));
  });
});
