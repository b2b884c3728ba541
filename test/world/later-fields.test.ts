import assert from 'node:assert/strict';
import fc from 'fast-check';
import { editWorld } from '../../src/world/edit.js';
import { loadWorld } from '../../src/world/load.js';
import { formatElements } from '../../src/world/normalise.js';
import { ARENA, load, PUCK, thymio, WALL, write } from './worlds.js';

const LEGACY_BOX = { type: 'box', x: 10, y: 20, l1: 4, l2: 4, height: 5, mass: -1, color: 'gray' };

describe("an older world that uses a later field's name for something else", () => {
  const CASES = [
    [WALL, { marker: 'X' }, /box: "marker" is "X", but it must be a finite number/],
    [WALL, { marker: 600 }, /"marker" is 600, but it must be at most 586/],
    [WALL, { name: ['north', 'wall'] }, /"name" is .*, but it must be text/],
    [LEGACY_BOX, { name: null }, /"name" is null/],
    [{ ...PUCK, x: 5, y: 5 }, { id: { row: 1 } }, /cylinder: "id" is /],
    [thymio('A'), { asebaPort: false }, /thymio2: "asebaPort" is false/],
    [thymio('A'), { program: '' }, /"program" is ""/],
    [thymio('A'), { program: 'gone.aesl' }, /there is no program .*gone.aesl/],
    [thymio('A'), { program: 'wander.rb' }, /"wander.rb" is not named as a program is/],
  ];
  const open = (element) =>
    loadWorld(write({ 'w.json': formatElements([ARENA, element]), 'wander.py': 'import socket' }));

  for (const [element, stray, reason] of CASES) {
    it(`opens as without ${JSON.stringify(stray)}, and warns`, () => {
      const [plain, loaded] = [open(element), open({ ...element, ...stray })];
      assert.deepEqual([loaded.world, loaded.elements], [plain.world, plain.elements]);
      assert.equal(loaded.warnings.length, 1);
      assert.match(loaded.warnings[0], reason);
      assert.match(loaded.warnings[0], /w.json:3:\d+: .* The field is ignored.$/);
    });
  }

  it('leaves a repeated marker or port to the first that has it', () => {
    const robots = ['A', 'B'].map((name) => ({ ...thymio(name), asebaPort: 33333 }));
    const { world, warnings } = load({ ...WALL, marker: 20 }, { ...WALL, marker: '20' }, ...robots);
    assert.deepEqual(
      [...world.bodies.map(({ marker }) => marker), ...world.robots.map(({ asebaPort }) => asebaPort)],
      [20, undefined, 33333, undefined],
    );
    assert.match(warnings.join('\n'), /^w.json:4:.*marker 20 is repeated.*\nw.json:6:.*33333 is repeated/);
  });

  it('opens whatever they hold, and can then be edited', () => {
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.nat(2));
    const strays = fc.record({ name: value, id: value, marker: value, program: value, asebaPort: value });
    const property = fc.property(strays, (fields) => {
      const robots = ['A', 'B'].map((name) => ({ ...fields, ...thymio(name) }));
      const loaded = load({ ...WALL, ...fields }, { ...LEGACY_BOX, ...fields }, ...robots);
      assert.deepEqual(editWorld(loaded, loaded.elements).world, loaded.world);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('is no excuse for an edit', () => {
    assert.throws(() => editWorld(load(), [ARENA, { ...WALL, marker: 600 }]), /must be at most 586/);
  });
});
