import assert from 'node:assert/strict';
import { replaced } from '../../src/viewer/editor/elements.js';

describe('a task in the editor', () => {
  it('follows a zone, a body and a robot that are renamed', () => {
    const things = [
      { type: 'zone', id: 'z', name: 'a' },
      { type: 'box', id: 'b', name: 'a' },
      { type: 'thymio2', name: 'a' },
    ];
    const task = (zone, body, robot) => ({
      type: 'task',
      robot,
      checks: [
        { visit: [zone, 'other'], text: 'a' },
        { bring: body, to: zone },
      ],
    });
    const renamed = things.map((old) =>
      replaced([...things, task('a', 'a', 'a')], old, { ...old, name: 'new' }).at(-1),
    );
    assert.deepEqual(renamed, [task('new', 'a', 'a'), task('a', 'new', 'a'), task('a', 'a', 'new')]);
  });
});
