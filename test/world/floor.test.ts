import assert from 'node:assert/strict';
import fc from 'fast-check';
import { editWorld } from '../../src/world/edit.js';
import { Paint, PAINT_REACH } from '../../src/world/paint.js';
import { depthInZone, distanceToSegment, zoneContains } from '../../src/world/zones.js';
import { assertNear } from '../support/assertions.js';
import { ARENA, load, PUCK, refuses, RING, thymio, WALL, worldOf } from './worlds.js';

const BLACK = [0, 0, 0, 255];
const RED = [255, 0, 0, 255];
const pairs = (...numbers) => numbers.flatMap((x, at) => (at % 2 ? [] : [[x, numbers[at + 1]]]));

describe('a colour', () => {
  const colorOf = (color, ...more) => worldOf({ ...WALL, color }, ...more).bodies[0].color;

  it('may be any of CSS', () => {
    assert.deepEqual(
      [' RebeccaPurple', '#f80', '#FF8801', '#f808', '#01020304'].map((color) => colorOf(color)),
      [
        [102, 51, 153, 255],
        [255, 136, 0, 255],
        [255, 136, 1, 255],
        [255, 136, 0, 136],
        [1, 2, 3, 4],
      ],
    );
  });

  it("is the file's own where it has one of that name", () => {
    assert.deepEqual(colorOf('red', { type: 'color', name: 'Red', r: 9, g: 8, b: 7 }), [9, 8, 7, 255]);
  });

  it('is refused if neither knows it', () => {
    refuses(
      () => colorOf('oragne'),
      /:3:\d+: box: the colour "oragne" is not defined. Did you mean "orange"/,
    );
    for (const color of ['#12', '#12345', '#ggg', 'constructor'])
      refuses(() => colorOf(color), /not defined/);
  });
});

describe('a zone', () => {
  const zoneOf = (fields) => worldOf({ type: 'zone', ...fields }).zones[0];
  const holds = (zone, ...numbers) => pairs(...numbers).map(([x, y]) => zoneContains(zone, { x, y }));

  it('may have a number for its name, as a body may', () => {
    const lap = { type: 'match', rule: 'laps', zones: [2, '1'] };
    const { match } = worldOf({ ...RING, name: 1 }, { ...RING, name: 2 }, lap);
    assert.deepEqual(
      match.zones.map(({ name }) => name),
      ['2', '1'],
    );
  });

  it('is a circle about its x and y', () => {
    assert.deepEqual(holds(zoneOf(RING), 50, 87.9, 50, 88.1, 20, 20), [true, false, false]);
    assertNear(depthInZone(zoneOf(RING), { x: 50, y: 90 }), -2, 1e-9);
  });

  it('is a rectangle placed as a box is', () => {
    const rectangle = { x: 10, y: 20, sizex: 30, sizey: 4 };
    assert.deepEqual(holds(zoneOf(rectangle), 11, 21, 39, 23, 9, 21, 25, 30), [true, true, false, false]);
    const turned = zoneOf({ ...rectangle, angle: 90 });
    assert.deepEqual(holds(turned, 11, 21, 25, 36, 25, 38), [false, true, false]);
    assertNear(depthInZone(turned, { x: 25.5, y: 22 }), 1.5, 1e-9);
  });

  it('is any polygon', () => {
    const bent = zoneOf({ points: pairs(0, 0, 20, 0, 20, 10, 10, 10, 10, 20, 0, 20) });
    assert.deepEqual(holds(bent, 5, 15, 15, 5, 15, 15, 5, 10), [true, true, false, true]);
  });

  it('is refused without one clear shape, or with a name that is taken', () => {
    const triangle = pairs(0, 0, 1, 0, 0, 1);
    for (const fields of [
      { x: 1, y: 1 },
      { radius: 3 },
      { ...RING, sizex: 3 },
      { ...RING, points: triangle },
    ]) {
      refuses(() => zoneOf(fields), /:3:3: zone: its shape is not clear/);
    }
    refuses(() => load(RING, { ...RING, name: 'Ring ' }), /:4:\d+: zone: the name "Ring " is repeated/);
  });
});

describe('paint', () => {
  it('lies later over earlier, and only where a zone has a colour', () => {
    const line = { type: 'line', points: pairs(20, 50, 80, 50, 80, 80) };
    const spot = { type: 'zone', x: 50, y: 50, radius: 5, color: 'red' };
    const along = (paint) =>
      pairs(50, 50, 30, 51.9, 30, 52.1, 18.1, 50, 35, 57.5).map((at) => paint.colorAt(...at));
    assert.deepEqual(along(new Paint(worldOf(RING, line, spot))), [RED, BLACK, undefined, BLACK, undefined]);
    assert.deepEqual(along(new Paint(worldOf(spot, { ...line, closed: true }))), [
      BLACK,
      BLACK,
      undefined,
      BLACK,
      BLACK,
    ]);
    assert.ok(new Paint(worldOf(RING)).isEmpty);
  });

  it('is refused beyond 20,000 points', () => {
    const line = { type: 'line', points: Array(10_000).fill([1, 1]) };
    refuses(
      () => load(line, line, { type: 'zone', points: pairs(0, 0, 1, 0, 0, 1) }),
      /:5:3: .*limit of 20000/,
    );
  });

  it('agrees with trying every zone and line, and is even wherever it says so', () => {
    const place = fc.integer({ min: -100, max: 1100 }).map((n) => n / 10);
    const size = fc.integer({ min: 1, max: 600 }).map((n) => n / 10);
    const points = fc.array(fc.tuple(place, place), { minLength: 3, maxLength: 5 });
    const mark = fc.oneof(
      fc.record({ type: fc.constant('zone'), x: place, y: place, radius: size }),
      fc.record({ type: fc.constant('zone'), points }),
      fc.record({ type: fc.constant('line'), points, width: size.map((n) => n / 5) }),
    );
    const covers = (each, point) =>
      each.points
        ? each.points
            .slice(1)
            .some((to, at) => distanceToSegment(point, each.points[at], to) <= each.width / 2)
        : zoneContains(each, point);
    const check = (marks) => {
      const world = worldOf(...marks.map((each, at) => ({ ...each, color: `#00${at}` })));
      const all = [...(world.zones ?? []), ...(world.lines ?? [])].sort((a, b) => a.index - b.index);
      const paint = new Paint(world);
      for (let n = 1; n < 400; n++) {
        const [x, y] = [(n * 61.8034) % 100, (n * 41.4214) % 100];
        assert.equal(paint.colorAt(x, y), all.findLast((each) => covers(each, { x, y }))?.color);
        const even = paint.colorAround(x, y);
        const reach = PAINT_REACH - 1e-6;
        if (even !== 'edge')
          assert.equal(paint.colorAt(x + reach * Math.cos(n), y + reach * Math.sin(n)), even);
      }
    };
    fc.assert(fc.property(fc.array(mark, { maxLength: 8 }), check), { seed: 1, numRuns: 60 });
  });
});

describe('a match', () => {
  const stage = [RING, { ...RING, name: 'home' }, thymio('A'), thymio('B')];
  const matchOf = (fields) => worldOf(...stage, { type: 'match', ...fields }).match;
  const goalsOf = (fields) => matchOf(fields).goals.map(({ robot, zone }) => `${robot} ${zone.name}`);

  it('has the zones that its rule needs', () => {
    const [ring, home] = worldOf(...stage).zones;
    assert.deepEqual(matchOf({ rule: ' Sumo', zone: 'RING' }), { rule: 'sumo', zone: ring, seconds: 60 });
    const laps = { rule: 'laps', laps: 3, seconds: 90 };
    assert.deepEqual(matchOf({ ...laps, zones: ['home', 'ring'] }), { ...laps, zones: [home, ring] });
    assert.deepEqual(goalsOf({ rule: 'reach', zone: 'ring' }), ['A ring', 'B ring']);
    assert.deepEqual(goalsOf({ rule: 'collect', zone: 'ring', goals: { B: 'home' } }), ['A ring', 'B home']);
  });

  for (const [fields, message] of [
    [{ rule: 'sumoo', zone: 'ring' }, /Did you mean "sumo"/],
    [{ rule: 'sumo' }, /"zone" is missing/],
    [{ rule: 'sumo', zone: 'rink' }, /:7:\d+: match: there is no zone "rink". Did you mean "ring"/],
    [{ rule: 'sumo', zone: 'ring', laps: 2 }, /the rule "sumo" has no "laps"/],
    [{ rule: 'laps', zone: 'ring' }, /"zones" is missing/],
    [{ rule: 'laps', zones: ['ring', 'pit'] }, /there is no zone "pit"/],
    [{ rule: 'collect', goals: { A: 'ring' } }, /"B" has no goal/],
    [{ rule: 'reach', zone: 'ring', goals: { Z: 'ring' } }, /there is no robot "Z"/],
  ]) {
    it(`is refused with ${message}`, () => refuses(() => matchOf(fields), message));
  }

  it('is the only one in its world', () => {
    const match = { type: 'match', rule: 'sumo', zone: 'ring' };
    refuses(() => load(RING, match, match), /:5:3: a second "match"/);
  });
});

describe('a body', () => {
  it('has a name and a marker, and no two have one marker', () => {
    const puck = { ...PUCK, x: 5, y: 5, name: 'Puck', marker: 0 };
    const [{ name, marker }] = worldOf(puck).bodies;
    assert.deepEqual([name, marker], ['Puck', 0]);
    const elements = [ARENA, puck, { ...WALL, marker: '0' }];
    assert.throws(() => editWorld(load(), elements), /element 2: box: the marker "0" is repeated/);
  });

  it('still loads with the labels that RobWorld ignores', () => {
    const labels = [
      { id: 1, name: 'wall' },
      { id: 1, name: 'wall' },
      { id: '', name: 7 },
    ];
    const { world, warnings } = load(...labels.map((fields) => ({ ...WALL, ...fields })));
    assert.deepEqual(
      world.bodies.map(({ name }) => name),
      ['wall', 'wall', '7'],
    );
    assert.equal(new Set(world.bodies.map(({ id }) => id)).size, 3);
    assert.match(warnings.join('\n'), /^w.json:4:\d+: box: the id "1" is repeated, so this one is "1-2".$/);
  });
});
