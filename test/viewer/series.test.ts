import assert from 'node:assert/strict';
import { joinedOutput, printedSeries } from '../../src/viewer/program/series.js';

const lines = (...texts) => texts.map((text, index) => ({ index, time: index, text }));
const from = (first, count) => Array.from({ length: count }, (_, at) => ({ index: first + at }));

describe('the plot of printed numbers', () => {
  it('names each number by the word before it', () => {
    const found = (text) => printedSeries(lines(text)).map(({ name, points }) => `${name}=${points[0][1]}`);
    assert.deepEqual(found('left 1.5 right: -2'), ['left=1.5', 'right=-2']);
    assert.deepEqual(found('3 4e-05'), ['1=3', '2=0.00004']);
    assert.deepEqual(found('ground [10, 20]'), ['ground=10', 'ground 2=20']);
    assert.deepEqual(found('x1=7'), ['x1=7']);
    assert.deepEqual(found('hello ps0'), []);
  });

  it('follows each through time, and at most six', () => {
    assert.deepEqual(printedSeries(lines('a 1', 'b 5', 'a 2'))[0].points.flat(), [0, 1, 2, 2]);
    assert.equal(printedSeries(lines('1 2 3 4 5 6 7 8')).length, 6);
  });

  it('keeps lines that the daemon has dropped, up to a thousand, but none of an earlier run', () => {
    assert.deepEqual(joinedOutput(from(0, 200), from(50, 200)), from(0, 250));
    assert.deepEqual(joinedOutput(from(0, 1000), from(900, 200)), from(100, 1000));
    assert.deepEqual(joinedOutput(from(0, 5), from(5, 2)), from(5, 2));
    assert.deepEqual(joinedOutput(from(0, 5), []), []);
  });
});
