import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { z } from 'zod';
import { Arena } from '../../src/arena/arena.js';
import { THYMIO } from '../../src/models/built-in.js';
import { InputError } from '../../src/support/errors.js';
import { ELEMENT_SCHEMAS } from '../../src/world/elements.js';
import { loadWorld, parseWorld } from '../../src/world/load.js';
import { drive } from '../arena/scenes.js';
import { levelText, line, train } from '../railway/levels.js';
import { refuses, write } from './worlds.js';

const WHITE = { type: 'color', name: 'white', r: 255, g: 255, b: 255, a: 255 };
const RED = { type: 'color', name: 'red', r: 200, g: 0, b: 0, a: 255 };
const WORLD = {
  type: 'world',
  width: 100,
  height: 80,
  walls: 0,
  color: 'white',
  ground: '',
  host: '127.0.0.1',
  port: 44444,
};
const BOX = { type: 'box', x: 10, y: 20, sizex: 30, sizey: 4, angle: 90, height: 5, mass: -1, color: 'red' };
const CYLINDER = { type: 'cylinder', x: 70, y: 60, radius: 2.5, angle: 0, height: 5, mass: 40, color: 'red' };
const ROBOT = { type: 'thymio2', name: 'Zoë 一', x: 50, y: 40, angle: 180 };
const ELEMENTS = [WHITE, RED, WORLD, BOX, CYLINDER, ROBOT];

/** Element k is on line k + 2. */
const textOf = (elements) => `[\n${elements.map((element) => JSON.stringify(element)).join(',\n')}\n]\n`;
const CLEAN = textOf(ELEMENTS);
const parse = (elements) => parseWorld(typeof elements === 'string' ? elements : textOf(elements), 'w.json');

describe('a world file', () => {
  it('gives centres, radians and grams', () => {
    const common = { height: 5, color: [200, 0, 0, 255] };
    assert.deepEqual(parse(CLEAN).world, {
      ...{
        width: 100,
        height: 80,
        host: '127.0.0.1',
        port: 44444,
        color: [255, 255, 255, 255],
        ground: undefined,
      },
      bodies: [
        {
          ...common,
          index: 3,
          id: 'box-x73sge',
          type: 'box',
          sizeX: 30,
          sizeY: 4,
          mass: Infinity,
          pose: { x: 25, y: 22, angle: Math.PI / 2 },
        },
        {
          ...common,
          index: 4,
          id: 'cylinder-4rhn8k',
          type: 'cylinder',
          radius: 2.5,
          mass: 40,
          pose: { x: 70, y: 60, angle: 0 },
        },
      ],
      robots: [{ type: 'thymio2', model: THYMIO, name: 'Zoë 一', pose: { x: 50, y: 40, angle: Math.PI } }],
    });
  });

  for (const [title, text] of Object.entries({
    'a byte-order mark': `\ufeff${CLEAN}`,
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    comments: `// mine\n${CLEAN.replaceAll('},', '}, /* "a" */ // ]')}`,
    'trailing commas': CLEAN.replaceAll('}', ',}').replace('\n]', ',\n]'),
    'its elements in another order': textOf([BOX, CYLINDER, ROBOT, WORLD, WHITE, RED]),
    'types and colours in capitals and spaces': CLEAN.replace(
      /("(?:type|color)":)"(\w+)"/g,
      (_, key, word) => `${key}" ${word.toUpperCase()} "`,
    ),
    'colours defined in capitals and spaces': CLEAN.replace('"name":"red"', '"name":" Red "'),
    'numbers in quotes': CLEAN.replace(/:(-?[\d.]+)/g, ':"$1"'),
    'a legacy box': CLEAN.replace('"x":10,"y":20,"sizex":30,"sizey":4', '"x":25,"y":22,"l1":30,"l2":4'),
    'no a, walls, ground, host or port': CLEAN.replace(/,"(a|walls|ground|host|port)":[^,}]*/g, ''),
  })) {
    it(`loads like a clean one with ${title}`, () => {
      const { normalised, warnings } = loadWorld(write({ 'mundo pequeño.txt': text }));
      assert.notEqual(text, CLEAN);
      assert.deepEqual([normalised, warnings], [ELEMENTS, []]);
    });
  }

  it('finds its ground through backslashes, doubled or not, and folders with any name', () => {
    for (const written of [
      'größe/new/floor.pgm',
      'größe\\\\new\\\\floor.pgm',
      'größe\\new\\floor.pgm',
      '.\\gr\\u00f6ße\\new\\floor.pgm',
    ]) {
      const text = CLEAN.replace('"ground":""', `"ground":"${written}"`);
      const { world, warnings } = loadWorld(
        write({ 'año/w.world': text, 'año/größe/new/floor.pgm': 'P2 1 1 255 7' }),
      );
      assert.deepEqual([world.ground?.data[0], warnings], [7, []], written);
    }
  });

  it('lets a colour be defined again for the elements after it', () => {
    const { world, normalised } = parse([WHITE, RED, WORLD, BOX, { ...RED, r: 9 }, CYLINDER]);
    for (const { bodies } of [world, parse(normalised).world])
      assert.deepEqual(
        bodies.map(({ color }) => color[0]),
        [200, 9],
      );
  });

  it('warns of a missing image and an unknown field, and goes on', () => {
    const path = write({
      'w.json': textOf([WHITE, { ...WORLD, ground: 'gone.png' }, { ...ROBOT, angel: 5 }]),
    });
    const { world, warnings } = loadWorld(path);
    assert.deepEqual([world.ground, world.robots.length, warnings.length], [undefined, 1, 2]);
    assert.ok(warnings[0].startsWith(`${path}:3:`) && warnings[0].includes(join(dirname(path), 'gone.png')));
    assert.match(warnings[1], /:4:\d+: thymio2: unknown field "angel". Did you mean "angle"\?$/);
  });

  it('is refused with every fault, by file, line and column', () => {
    const faulty = [
      { type: 'cilinder' },
      { ...BOX, color: 'rde' },
      ROBOT,
      { ...BOX, mass: 0 },
      WORLD,
      { ...CYLINDER, radius: '2,5', y: undefined },
      7,
    ];
    const expected = [
      /^w.json:8:9: unknown element type "cilinder". Did you mean "cylinder"/,
      /^w.json:9:\d+: box: the colour "rde" is not defined/,
      /^w.json:10:26: thymio2: the name "Zoë 一" is repeated/,
      /^w.json:11:\d+: box: "mass" is 0, but it must be -1 for a fixed body/,
      /^w.json:12:1: a second "world"/,
      /^w.json:13:1: cylinder: "y" is missing/,
      /^w.json:13:\d+: cylinder: "radius" is "2,5", but it must be a finite number/,
      /^w.json:14:1: an element must be an object/,
    ];
    assert.throws(
      () => parse([...ELEMENTS, ...faulty]),
      ({ exitStatus, message }) => {
        const lines = message.split('\n');
        assert.deepEqual([exitStatus, lines.length], [2, expected.length]);
        expected.forEach((pattern, at) => assert.match(lines[at], pattern));
        return true;
      },
    );
  });

  for (const [text, message] of [
    ['', /^w.json:1:1: the file is empty/],
    ['{}', /is a list of elements/],
    ['[]', /there is no "world" element/],
    [CLEAN.replace('},', '}'), /^w.json:3:1: not valid JSON at "\{": a comma is missing/],
    [CLEAN.replace('"red"', '“red”'), /:3:\d+: .*straight double quotes/],
    [CLEAN.replace('127.0.0.1', 'lab pc'), /"host" is "lab pc"/],
    [CLEAN.replace('"x":50', '"x":1e999'), /"x" is Infinity/],
    [CLEAN.replace('"width":100', '"width":100001'), /"width" is 100001, but it must be at most 100000/],
    ['['.repeat(1e6), /:1:33: nested deeper than the limit of 32/],
    [`[${'0,'.repeat(50_001)}]`, /50001 elements are more than the limit of 50000/],
    [`[[${'0,'.repeat(1e6)}]]`, /more than the limit of 1000000 values/],
    [`[${'0,'.repeat(5000)}]`, /gave up after 1000 faults\.$/],
    [
      textOf([WHITE, WORLD, ...Array(33).fill({ type: 'railway', level: 'a' })]),
      /:36:1: more railways than the limit of 32/,
    ],
  ]) {
    it(`is refused with ${message}`, () => refuses(() => parse(text), message));
  }

  it('is refused with the true column after a path with backslashes', () => {
    const line = '{"type":"world","ground":"a\\b\\c.png","width":0,"height":1,"color":"white"}';
    const text = `[${JSON.stringify(WHITE)},\n${line}]`;
    refuses(() => parse(text), new RegExp(`:2:${line.indexOf('0') + 1}: world: "width"`));
  });

  it('is refused when it or its image cannot be read', () => {
    const path = write({ 'w.json': Buffer.from(CLEAN, 'utf16le') });
    refuses(() => loadWorld(path), /not UTF-8/);
    truncateSync(path, 17 * 2 ** 20);
    refuses(() => loadWorld(path), /the limit is 16 MB/);
    refuses(() => loadWorld(dirname(path)), /it is a folder/);
    refuses(() => loadWorld(`${path}.gone`), /no such file/);
    const files = { 'w.json': textOf([WHITE, { ...WORLD, ground: 'a.png' }]), 'a.png': 'text' };
    refuses(() => loadWorld(write(files)), /w.json:3:\d+: world: ground image .*a.png: cannot be used/);
  });

  it('runs with clear colours, no angles, a lost image and movable boxes that overlap', () => {
    const movable = { ...BOX, angle: undefined, mass: 500 };
    const { world, warnings } = parse([
      ...[WHITE, RED].map((color) => ({ ...color, a: 0 })),
      { ...WORLD, height: 100, ground: 'lost.ppm', host: '' },
      { ...movable, x: 40, y: 61, sizex: 36, sizey: 2 },
      { ...movable, x: 60, y: 45, sizex: 2, sizey: 36 },
      { type: 'thymio2', name: 'T', x: 20, y: 20 },
      { type: 'epuck', name: 'E', x: 0, y: 0 },
    ]);
    const arena = new Arena(world, { seed: 1, noise: false });
    drive(arena, [[10, 10]], 1);
    const [across, upright] = arena.passiveBodies.values();
    assert.deepEqual(
      [warnings.length, world.host, Math.round(arena.robots[0].x), arena.robots[1].y],
      [1, '', 30, 3.7],
    );
    assert.ok(Math.abs(upright.x - across.x) > 18.9 || Math.abs(upright.y - across.y) > 18.9);
  });

  it('is the same world when its normalised form is loaded', () => {
    const size = fc.integer({ min: 1, max: 400 }).map((n) => n / 4);
    const color = fc.constantFrom('red', 'RED', 'red-2', 'white');
    const element = fc.oneof(
      fc.record({ name: color, r: fc.nat(255) }).map((fields) => ({ ...RED, ...fields })),
      fc
        .record({ x: size, y: size, l1: size, l2: size, color })
        .map((fields) => ({ ...BOX, sizex: undefined, sizey: undefined, ...fields })),
      fc.record({ x: size, color }).map((fields) => ({ ...CYLINDER, ...fields })),
    );
    const withoutIndexes = ({ world }) => world.bodies.map((body) => ({ ...body, index: 0 }));
    const check = (elements) => {
      const first = parse([...elements, WORLD, WHITE, RED, { ...RED, name: 'red-2' }]);
      const second = parse(first.normalised);
      assert.deepEqual(
        [withoutIndexes(second), second.normalised],
        [withoutIndexes(first), first.normalised],
      );
    };
    fc.assert(fc.property(fc.array(element), check), { seed: 1, numRuns: 100 });
  });

  it('is loaded or refused with positions, however it is damaged', () => {
    const check = (at, length, insert) => {
      try {
        assert.ok(parse(CLEAN.slice(0, at) + insert + CLEAN.slice(at + length)).world.width > 0);
      } catch (error) {
        assert.ok(error instanceof InputError, error);
        for (const fault of error.message.split('\n')) assert.match(fault, /^w\.json:\d+:\d+: /);
      }
    };
    const inserts = fc.oneof(fc.string({ maxLength: 3 }), fc.json({ maxDepth: 1 }));
    fc.assert(fc.property(fc.nat(CLEAN.length), fc.nat(8), inserts, check), { seed: 1, numRuns: 500 });
  });

  it('has elements that can be described in JSON Schema', () => {
    for (const schema of Object.values(ELEMENT_SCHEMAS))
      assert.ok(z.toJSONSchema(schema).required.includes('type'));
  });
});

describe('a railway element', () => {
  const LEVEL = levelText(
    line([
      [0, 0],
      [5, 0],
    ]),
    [train('n0', ['Red', 'blue', 'mauve', 'mauve'])],
  );
  function load(fields, level = LEVEL) {
    const text = textOf([WHITE, RED, WORLD, { type: 'railway', level: 'PATH', ...fields }]);
    return loadWorld(write({ 'w.json': text.replace('PATH', 'levels\\ring.xml'), 'levels/ring.xml': level }));
  }

  it('needs only a level', () => {
    const expected = {
      type: 'railway',
      level: 'levels/ring.xml',
      x: 0,
      y: 0,
      scale: 10,
      period: 1,
      cartHeight: 12,
      restart: false,
    };
    assert.deepEqual(load({}).normalised.at(-1), expected);
  });

  it('has carts of a usable size on either scale, or of the size that it gives', () => {
    const cartOf = (fields) => Object.values(load(fields).world.railways[0].layout.cart);
    const sizes = [{ scale: 6 }, { scale: 0.2 }, { cartLength: 14, cartWidth: '4.5', cartHeight: 3 }].map(
      cartOf,
    );
    assert.deepEqual(sizes, [
      [6, 3, 12],
      [10, 5, 12],
      [14, 4.5, 3],
    ]);
  });

  it("paints with the world's colours, then common ones, and warns once of others", () => {
    const { world, warnings } = load({});
    assert.deepEqual(world.railways[0].paints[0].slice(1, 4), [
      [200, 0, 0, 255],
      [0, 0, 255, 255],
      [128, 128, 128, 255],
    ]);
    assert.deepEqual(
      warnings.map((warning) => /"mauve" is shown as grey/.test(warning)),
      [true],
    );
  });

  it('is refused for a missing or faulty level, and for trains that are too fast', () => {
    refuses(() => load({ level: 'gone.xml' }), /w.json:5:\d+: railway: level .*gone.xml: cannot be read/);
    refuses(
      () => load({}, LEVEL.replace(' x="5"', '')),
      /w.json:5:\d+: railway: level .*ring.xml:4:\d+: <position>: the attribute "x"/,
    );
    assert.throws(() => load({}, LEVEL.replaceAll(' y="0"', '')), {
      message: /^.*w.json:5:.*ring.xml:3:.*\n.*w.json:5:.*ring.xml:4:.*$/,
    });
    refuses(() => load({}, ' '.repeat(2 ** 21 + 1)), /the limit is 2 MB/);
    refuses(() => load({ scale: 20, period: 0.01 }), /would run at 2000 cm\/s/);
  });
});
