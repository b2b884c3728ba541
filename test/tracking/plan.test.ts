import assert from 'node:assert/strict';
import { InputError } from '../../src/support/errors.js';
import { loadPlan, parsePlan } from '../../src/tracking/plan-file.js';
import { projectPath } from '../support/processes.js';
import { box, epuck, thymio, worldOf } from '../support/worlds.js';

const TABLE = { width: 200, height: 120 };
const brick = (marker) => ({ ...box(100, 50, 10, 20), name: 'brick', marker });
const WORLD = worldOf(
  [thymio('A', 30, 30), { ...thymio('M', 60, 60), type: 'marxbot' }, epuck('B', 90, 30), brick(30)],
  TABLE,
);
const refuses = (attempt, pattern) =>
  assert.throws(
    attempt,
    (error) => error instanceof InputError && Boolean(assert.match(error.message, pattern) ?? true),
  );

describe('the marker plan', () => {
  it('has the fixed numbers, sizes and places', () => {
    const { table, carried } = loadPlan(WORLD, undefined);
    assert.deepEqual(
      table.map(({ id, size, centre }) => [id, size, centre.x, centre.y]),
      [
        [0, 10, 10, 10],
        [1, 10, 190, 10],
        [2, 10, 190, 110],
        [3, 10, 10, 110],
      ],
    );
    assert.deepEqual(
      carried.map(({ id, name, size, height }) => [id, name, size, height]),
      [
        [10, 'A', 7, 5.3],
        [12, 'B', 6, 5],
        [30, 'brick', 7, 10],
      ],
    );
  });

  it('opens a file of version 1 whole', () => {
    const { table, carried } = loadPlan(WORLD, projectPath('test/tracking/fixtures/version-1/markers.json'));
    assert.deepEqual(table[4], {
      role: 'table',
      id: 4,
      name: 'at 100, -8',
      centre: { x: 100, y: -8 },
      size: 12,
      height: 2,
    });
    assert.deepEqual(carried[0], {
      role: 'robot',
      id: 40,
      name: 'A',
      size: 8,
      height: 6,
      offset: { x: 2.5, y: -1, angle: Math.PI / 2 },
    });
    assert.deepEqual(
      carried.slice(1).map(({ id, size, height }) => [id, size, height]),
      [
        [12, 6, 5],
        [30, 5, 10],
      ],
    );
  });

  it('takes comments, trailing commas and numbers in quotes', () => {
    const text = '{ // taller\r\n "robots": [{ "name": "B", "height": "7.5", },], }';
    assert.equal(parsePlan(WORLD, text, 'm.json').carried[1].height, 7.5);
  });

  const row = (y) => [0, 1, 2, 3].map((id) => ({ id, x: 20 + 40 * id, y: y(id) }));
  for (const [file, pattern] of [
    [{ version: 2 }, /^m\.json:1:\d+: markers: "version" is 2/],
    [{ robot: [] }, /unknown field "robot"\. Did you mean "robots"/],
    [{ robots: [{ name: 'a' }] }, /^m\.json:1:\d+: .*no robot "a".*Did you mean "A"/],
    [{ robots: [{ name: 'A' }, { name: 'A' }] }, /"A" is given twice/],
    [
      { robots: [{ name: 'A', id: 12 }] },
      /^m\.json: Marker 12 \(on "A"\) and marker 12 \(on "B"\) have the same number/,
    ],
    [{ robots: [{ name: 'A', id: 580 }] }, /must be at most 574/],
    [{ robots: [{ name: 'A', size: 0.07 }] }, /"robots.0.size" is 0.07/],
    [{ bodies: [{ id: 31 }] }, /no box or cylinder of the world has "marker": 31/],
    [{ table: row(() => 10).slice(1) }, /at least 4 items/],
    [{ table: row((id) => 10 + id) }, /within 10 cm of one line/],
  ]) {
    it(`refuses ${JSON.stringify(file).slice(0, 60)}`, () =>
      refuses(() => parsePlan(WORLD, JSON.stringify(file), 'm.json'), pattern));
  }

  it('refuses a world whose markers cannot work', () => {
    refuses(
      () => loadPlan(worldOf([brick(2)], TABLE)),
      /Table marker 2 \(upper right\) and marker 2 \(on "brick"\)/,
    );
    refuses(() => loadPlan(worldOf([brick(580)], TABLE)), /kept for the projector/);
    refuses(
      () => loadPlan(worldOf([], { width: 100, height: 30 })),
      /would overlap in this arena of 100 x 30 cm/,
    );
  });
});
