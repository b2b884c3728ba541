import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { editWorld, saveWorld } from '../../src/world/edit.js';
import { loadWorld } from '../../src/world/load.js';
import { formatElements } from '../../src/world/normalise.js';
import { levelText, line, train } from '../railway/levels.js';
import { temporaryFolder } from '../support/processes.js';
import { ARENA, load, PUCK, refuses, RING, thymio, WALL, worldOf, write } from './worlds.js';

const ELEMENTS = [
  { type: 'color', name: 'Red', r: 200, g: 0, b: 0 },
  { ...ARENA, ground: 'mats\\floor.pgm' },
  WALL,
  { type: 'box', x: 1, y: 50, l1: 10, l2: 2, height: 5, mass: 9, color: '#ABC', name: 'old', marker: 20 },
  { ...RING, color: 'Red' },
  {
    type: 'line',
    points: [
      [1, 2],
      [30, 40],
    ],
  },
  { ...thymio('A'), program: 'go.aesl', asebaPort: 40000 },
  { type: 'scatter', count: 3, zone: 'ring', element: PUCK },
  { type: 'scatter', count: 2, element: { type: 'thymio2', program: 'go.aesl' } },
  { ...WALL, type: 'door', mass: undefined, y: 90, slide: [20, 0], zones: ['ring'] },
  { type: 'railway', level: 'level.xml' },
  { type: 'match', rule: 'collect', zone: 'ring' },
];
const open = () =>
  loadWorld(
    write({
      'w.json': formatElements(ELEMENTS),
      'mats/floor.pgm': 'P2 1 1 255 7',
      'go.aesl': '',
      'level.xml': levelText(
        line([
          [0, 0],
          [5, 0],
        ]),
        [train('n0', ['red'])],
      ),
    }),
  );
const idsOf = ({ bodies }) => bodies.map(({ id }) => id);

describe("a robot's program and port", () => {
  it("are carried, with the path taken from the world's folder", () => {
    const { world, files } = open();
    const program = join(dirname(files.path), 'go.aesl');
    assert.deepEqual(
      world.robots.map((robot) => robot.program),
      [program, program, program],
    );
    assert.equal(world.robots[0].asebaPort, 40000);
  });

  it('are refused, where no older file can be meant, if the one is missing or the other is taken', () => {
    const scatter = { type: 'scatter', count: 1, element: { type: 'thymio2', program: 'gone.aesl' } };
    refuses(() => load(scatter), /scatter: there is no program .*gone.aesl/);
    const at = (asebaPort) => ['A', 'B'].map((name) => ({ ...thymio(name), asebaPort }));
    assert.throws(() => editWorld(load(), [ARENA, ...at(33333)]), /thymio2: the asebaPort 33333 is repeated/);
    assert.equal(worldOf(...at(0)).robots.length, 2);
  });
});

describe('an edited world', () => {
  it('is the same if nothing is changed, and keeps its decoded ground', () => {
    const loaded = open();
    const edited = editWorld(loaded, JSON.parse(JSON.stringify(loaded.elements)));
    assert.deepEqual([edited.world, edited.elements, edited.warnings], [loaded.world, loaded.elements, []]);
    assert.equal(edited.world.ground, loaded.world.ground);
  });

  it('keeps the id of a body that is moved, and of all others when one is removed', () => {
    const loaded = open();
    const elements = loaded.elements.toSpliced(2, 2, { ...loaded.elements[3], x: 70 });
    assert.deepEqual(idsOf(editWorld(loaded, elements).world), idsOf(loaded.world).slice(1));
  });

  it('keeps ids as well when its file is edited by hand', () => {
    const walls = [10, 20, 30].map((y) => ({ ...WALL, y }));
    assert.deepEqual(
      idsOf(worldOf(walls[2], walls[1])),
      idsOf(worldOf(...walls))
        .slice(1)
        .reverse(),
    );
  });

  it('is refused with faults that name their elements', () => {
    const loaded = load({ ...WALL, id: 'north' }, thymio('A'));
    const [arena, wall, robot] = loaded.elements;
    for (const [elements, message] of [
      [
        [arena, { ...wall, sizex: 0 }, { ...robot, x: 'a' }],
        /^element 1 \("north"\): box: "sizex" is 0.*\nelement 2 \("A"\): /,
      ],
      [[wall], /^the world: there is no "world" element/],
      [[arena, null], /^element 1: an element must be an object/],
      [{}, /is a list of elements/],
      [JSON.parse('['.repeat(1e5) + ']'.repeat(1e5)), /nested/],
    ]) {
      assert.throws(() => editWorld(loaded, elements), { code: 'invalid', message });
    }
  });

  it('may name only the files that it was opened with, though they were taken out meanwhile', () => {
    const loaded = open();
    const emptied = editWorld(loaded, [ARENA]);
    assert.deepEqual(editWorld(emptied, loaded.elements).world, loaded.world);
    for (const elements of [
      [{ ...ARENA, ground: '../other.png' }],
      [ARENA, { type: 'railway', level: 'w.json' }],
      [ARENA, { ...thymio('A'), program: 'w.json' }],
      [ARENA, { type: 'scatter', count: 1, element: { type: 'thymio2', program: 'w.json' } }],
    ]) {
      assert.throws(() => editWorld(emptied, elements), { code: 'forbidden', message: /did not name/ });
    }
  });
});

describe('a saved world', () => {
  it('opens as the same world, from its own folder or another', () => {
    const loaded = open();
    const edited = editWorld(loaded, [...loaded.elements, { ...PUCK, x: 5, y: 5 }]);
    for (const folder of [dirname(loaded.files.path), temporaryFolder()]) {
      const [path] = saveWorld(edited, join(folder, 'saved.json'));
      const { world, warnings } = loadWorld(path);
      assert.deepEqual([world, warnings], [edited.world, []]);
    }
  });

  it('replaces a file only when told to, and never a scene', () => {
    const path = write({ 'mine.json': 'mine' });
    assert.throws(() => saveWorld(load(), path), { code: 'conflict' });
    assert.equal(readFileSync(path, 'utf8'), 'mine');
    saveWorld(load(), path, { overwrite: true });
    assert.equal(loadWorld(path).world.width, 100);
    assert.throws(() => saveWorld(load(), `${path}.playground`, { overwrite: true }), /saved as JSON/);
  });
});
