import assert from 'node:assert/strict';
import fc from 'fast-check';
import { objectionTo, shapedInside } from '../../src/viewer/editor/bounds.js';
import { fromFile, inFormWords, madeUnique, replaced, toFile } from '../../src/viewer/editor/elements.js';
import {
  cornersOf,
  distanceTo,
  handlesOf,
  isThin,
  poseOf,
  retyped,
  running,
} from '../../src/viewer/editor/figures.js';
import { check } from '../geometry/arbitraries.js';
import { assertNear } from '../support/assertions.js';
import { box, worldOf } from '../support/worlds.js';

const tenths = (least, most) => fc.integer({ min: 10 * least, max: 10 * most }).map((value) => value / 10);
const point = fc.record({ x: tenths(0, 100), y: tenths(0, 100) });
const boxes = fc
  .tuple(point, tenths(1, 80), tenths(1, 30), tenths(0, 359))
  .map(([{ x, y }, sizex, sizey, angle]) => box(x - sizex / 2, y - sizey / 2, sizex, sizey, -1, angle));
const pair = ({ x, y }) => [x, y];

describe("the world editor's elements", () => {
  it('writes a box that the daemon puts where the page drew it, and reads it back', () => {
    check([boxes], (drawn) => {
      const written = toFile(drawn);
      assertNear(pair(worldOf([written]).bodies[0].pose), pair(poseOf(drawn)), 1e-6);
      assertNear(cornersOf(fromFile(written)).map(pair), cornersOf(drawn).map(pair), 1e-6);
    });
  });

  it('keeps the opposite corner or end in place while a handle is dragged', () => {
    check([boxes, fc.nat(3), point], (before, choice, target) => {
      const handles = handlesOf(before);
      const opposite = handles[(choice + handles.length / 2) % handles.length];
      const after = handles[choice % handles.length].draggedTo(target);
      assertNear(distanceTo(after, opposite), 0, 0.01);
      assert.ok(distanceTo(after, target) < 0.01);
      assert.equal(isThin(before) ? after.sizey : after.angle, isThin(before) ? before.sizey : before.angle);
    });
  });

  it('keeps the centre in place when a size or an angle is typed', () => {
    check([boxes, fc.constantFrom('sizex', 'sizey', 'angle'), tenths(1, 90)], (before, field, value) => {
      assertNear(pair(poseOf(retyped(before, field, value))), pair(poseOf(before)), 0.001);
    });
  });

  it('draws a wall inside the arena, wherever the pointer goes', () => {
    const world = { type: 'world', width: 100, height: 100 };
    const anywhere = fc.record({ x: tenths(-50, 150), y: tenths(-50, 150) });
    check([anywhere, anywhere], (from, to) => {
      const wall = shapedInside((end) => running(box(0, 0, 40, 2), from, end), to, { ...world, models: {} });
      assert.equal(objectionTo([world], [world, wall], {}), undefined);
      assert.ok(
        cornersOf(wall)
          .flatMap(pair)
          .every((value) => value > -0.06 && value < 100.06),
      );
    });
  });

  it('words a refusal as the form does, and leaves what the user typed', () => {
    assert.equal(
      inFormWords('element 3 ("box-1"): box: "l1" is 0, but it must be more.'),
      'Length is 0, but it must be more.',
    );
    assert.equal(
      inFormWords('element 2: match: there is no zone "width".'),
      'match: there is no zone "width".',
    );
  });

  it('renames a zone or a robot wherever it is named', () => {
    const [zone, robot] = [
      { type: 'zone', id: 'z', name: 'Goal' },
      { type: 'thymio2', name: 'A' },
    ];
    const match = { type: 'match', zones: ['goal', 'other'], goals: { A: 'Goal', Goal: 'other' } };
    const renamed = replaced(replaced([zone, robot, match], zone, { ...zone, name: 'Home' }), robot, {
      ...robot,
      name: 'B',
    });
    assert.deepEqual(renamed[2], {
      type: 'match',
      zones: ['Home', 'other'],
      goals: { B: 'Home', Goal: 'other' },
    });
  });

  it('gives a copy a name and an id of its own, and no marker or port', () => {
    const elements = [
      { type: 'thymio2', name: 'Thymio-01', asebaPort: 33333 },
      { type: 'box', id: 'box-1', name: 'brick', marker: 40 },
    ];
    const copies = [madeUnique(elements[0], elements, true), madeUnique(elements[1], elements, false)];
    assert.deepEqual(JSON.parse(JSON.stringify(copies)), [
      { type: 'thymio2', name: 'Thymio-02' },
      { type: 'box', id: 'box-2', name: 'brick' },
    ]);
  });
});
