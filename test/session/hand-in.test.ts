import assert from 'node:assert/strict';
import { handInText, parseHandIn } from '../../src/session/task/hand-in.js';

const holding = (file) => handInText({ task: { title: 'T', text: '' }, program: { file, text: 'x = 1' } });

describe('a hand-in file', () => {
  it('holds its program, and cannot name a file that would be read or run in its place', () => {
    assert.deepEqual(parseHandIn(holding('a.py'), 'a').program, { file: 'a.py', text: 'x = 1' });
    for (const file of ['a.js', '../a.MJS', 'a.cjs'])
      assert.throws(() => parseHandIn(holding(file), 'a'), /cannot hold JavaScript/);
    assert.throws(() => parseHandIn(holding('../other.Robobridge'), 'a'), /cannot hold another hand-in/);
  });
});
