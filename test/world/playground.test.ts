import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { InputError } from '../../src/support/errors.js';
import { editWorld, saveWorld } from '../../src/world/edit.js';
import { loadWorld } from '../../src/world/load.js';
import { openScene } from '../../src/world/playground/open.js';
import { assertNear } from '../support/assertions.js';
import { temporaryFolder } from '../support/processes.js';
import { refuses, write } from './worlds.js';

const FLOOR = 'P2 1 1 255 7';
const SCENE = `<!DOCTYPE aseba-playground>
<aseba-playground>
  <description lang="en">Ports 1&ndash;2, <i>and</i> a door</description>
  <color name="brick" r="0.8" g="0.2" b="0." />
  <world w="120" h="80" color="brick" groundTexture="floor.pgm" />
  <wall x="30" y="2" l1="10" l2="6" h="5" color="brick" angle="1.5" />
  <cylinder x="60" y="40" r="3" h="4" mass="25" color="brick" />
  <area name="mat"><point x="-5" /><point x="5" /><point y="10" /></area>
  <door name="gate" closedX="90" closedY="40" openedX="90" openedY="60" l1="2" l2="20" h="9" moveDuration="2" color="brick" />
  <activation area="mat" door="gate" x="70" y="10" l1="2" l2="2" />
  <robot x="20" y="50" angle="-1" port="33340" />
  <robot type="e-puck" x="20" y="70" />
  <robot type="thymio2" x="40" y="70" name="Zoë" />
</aseba-playground>`;

const zip = (files, level = 6) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])), {
      level,
    }),
  );
const replacing = (bytes, old, text) => Buffer.from(bytes.toString('latin1').replaceAll(old, text), 'latin1');
function withAccent(nameBytes) {
  const standIn = '#'.repeat(nameBytes.length);
  const files = { 'world.xml': SCENE.replace('floor', 'floôr'), [standIn]: FLOOR };
  return replacing(zip(files), standIn, nameBytes);
}
const open = (content) => loadWorld(write({ 's.playground': content, 'floor.pgm': FLOOR }));
const adding = (xml) => SCENE.replace('</aseba-playground>', `${xml}$&`);

describe('a Playground scene', () => {
  it('gives its ground, bodies, doors and robots, from centres and radians', () => {
    const { world, warnings } = open(SCENE);
    assert.deepEqual(
      [world.width, world.height, world.color, world.ground.data[0]],
      [120, 80, [204, 51, 0, 255], 7],
    );
    const figures = ({ pose, sizeX, sizeY, radius = 0, height }) => [
      pose.x,
      pose.y,
      pose.angle,
      sizeX ?? radius,
      sizeY ?? radius,
      height,
    ];
    assertNear(
      world.bodies.map(figures),
      [
        [30, 2, 1.5, 10, 6, 5],
        [60, 40, 0, 3, 3, 4],
        [70, 10, 0, 2, 2, 6],
        [90, 40, 0, 2, 20, 9],
      ],
      1e-9,
    );
    assert.deepEqual(
      world.bodies.map(({ mass }) => mass),
      [Infinity, 25, Infinity, Infinity],
    );
    assert.deepEqual(world.doors, [
      { index: world.bodies[3].index, opened: { x: 90, y: 60 }, seconds: 2, zones: world.zones },
    ]);
    assert.deepEqual(world.zones[0].corners.flatMap(Object.values), [65, 10, 75, 10, 70, 20]);
    assert.deepEqual(
      world.robots.map(({ type, name, asebaPort }) => `${type}, ${name}, ${asebaPort}`),
      ['thymio2, Thymio II 0, 33340', 'epuck, E-Puck 0, undefined', 'thymio2, Zoë, undefined'],
    );
    assertNear(Object.values(world.robots[0].pose), [20, 50, -1], 1e-9);
    assert.deepEqual(warnings, []);
  });

  for (const [title, content] of Object.entries({
    zipped: zip({ 'world.xml': SCENE, 'floor.pgm': FLOOR }),
    'zipped without compression': zip({ 'world.xml': SCENE, 'floor.pgm': FLOOR }, 0),
    'zipped with its folder on a Mac': zip({
      '__MACOSX/a/._world.xml': '',
      'a/World.xml': SCENE,
      'a/Floor.PGM': FLOOR,
    }),
    'zipped under its own name': zip({ 'maze.playground': SCENE, 'floor.pgm': FLOOR }),
    'zipped by a tool that does not mark its names as UTF-8': withAccent('flo\xc3\xb4r.pgm'),
    'zipped on a Mac, which writes an accent after its letter': withAccent('floo\xcc\x82r.pgm'),
    'zipped by Windows, in its old code page': withAccent('flo\x93r.pgm'),
    'saved on Windows': `\ufeff${SCENE.replace('floor.pgm', '.\\floor.pgm').replaceAll('\n', '\r\n')}`,
  })) {
    it(`is the same when ${title}`, () => {
      const path = write({
        'scene.txt': content,
        ...(typeof content === 'string' && { 'floor.pgm': FLOOR }),
      });
      const before = readdirSync(dirname(path));
      const { world, warnings } = loadWorld(path);
      assert.deepEqual([world, warnings, readdirSync(dirname(path))], [open(SCENE).world, [], before]);
    });
  }

  it('names what it cannot carry over in one warning, and runs no process', () => {
    const trace = join(temporaryFolder(), 'trace');
    const { world, warnings } = open(
      adding(`<process command="touch ${trace}"/><process command="b"/><feeder/><lamp/><robot type="marxbot"/>
        <robot name="Zoë" port="33340" nodeId="2"/><cylinder r="1" color="mauve"/><activation area="mat" door="x"/>`),
    );
    assert.equal(warnings.length, 1);
    for (const loss of [
      '<process>',
      'feeders',
      '"lamp"',
      '"marxbot"',
      '"Zoë-2"',
      'port',
      'node ids',
      '"mauve"',
      'door "x"',
    ]) {
      assert.ok(warnings[0].includes(loss), loss);
    }
    assert.deepEqual([world.robots.length, existsSync(trace)], [4, false]);
  });

  it('names what is mistyped or out of place, which Playground passes over', () => {
    for (const [xml, loss] of [
      ['<wall l1="1" l2="1" angel="1"/>', 'the unknown attribute "angel" of <wall>'],
      ['<area name="b"><point X="1"/></area>', 'the unknown attribute "X" of <point>'],
      ['<wall l1="1" l2="1"><robot/></wall>', 'each <robot> inside <wall>'],
      ['<point/>', 'each <point> inside <aseba-playground>'],
      ['<world w="5" h="5"/>', 'every <world> but the first'],
      ['<color name="tan" r="210" g="180" b="140"/>', 'what is above 1 in the colour "tan"'],
    ]) {
      assert.equal(open(adding(xml)).warnings[0]?.split('not carried over: ')[1], `${loss}.`);
    }
  });

  it('has a plain floor, and a warning, if its image is missing or unusable', () => {
    for (const [files, warning] of [
      [{ 's.playground': SCENE }, /floor.pgm does not exist/],
      [
        { 's.playground': zip({ 'world.xml': SCENE, 'floor.pgm': 'P5 9000 9000 255\n' }) },
        /in the zip: .* 9000 x 9000 pixels/,
      ],
    ]) {
      const { world, warnings } = loadWorld(write(files));
      assert.deepEqual([world.ground, warnings.length], [undefined, 1]);
      assert.match(warnings[0], warning);
    }
  });

  it('reads no entity from outside', () => {
    const doctype = '<!DOCTYPE aseba-playground [<!ENTITY x SYSTEM "floor.pgm">]>';
    const { robots } = open(SCENE.replace(/.*/, doctype).replace('Zoë', '&x;')).world;
    assert.equal(robots[2].name, '&x;');
  });

  const understated = zip({ 'world.xml': ' '.repeat(2 ** 22) });
  understated.writeUInt32LE(100, 22);
  understated.writeUInt32LE(100, understated.lastIndexOf('PK\x01\x02') + 24);
  const altered = SCENE.replace('x="30"', 'x="38"');
  const besideItsChecksum = replacing(zip({ 'world.xml': SCENE }, 0), 'x="30"', 'x="38"');
  // In the archive's comment.
  besideItsChecksum.writeUInt16LE(4, besideItsChecksum.length - 2);
  const checksum = Buffer.from(Uint32Array.of(crc32(altered)).buffer);
  for (const [content, message] of [
    [SCENE.replace('x="30"', 'x="30,5"'), /s.playground:6:3: <wall>: "x" is "30,5", but it must be a number/],
    [SCENE.replace('r="3"', 'r="-3"'), /s.playground:7:3: cylinder: "radius" is -3/],
    [SCENE.replace('w="120"', ''), /:5:3: <world>: "w" and "h" must give its size/],
    [SCENE.replace('<world', '<earth'), /there is no <world>/],
    [SCENE.replace('<wall', '<wall <'), /:6:\d+: not valid XML/],
    ['<level/>', /the outermost element is "level"/],
    ['<a>'.repeat(1e5), /nested far too deeply/],
    [Buffer.from(SCENE, 'latin1'), /not UTF-8/],
    [SCENE.padEnd(2 ** 21), /the limit for a scene is 2 MB/],
    [understated, /"world.xml" unpacks to more than the limit of 2 MB/],
    [replacing(zip({ 'world.xml': SCENE }, 0), 'x="30"', 'x="38"'), /"world.xml" is damaged or encrypted/],
    [zip({ 'a.playground': zip({ 'world.xml': SCENE }) }), /holds the zipped scene "a.playground". Unpack/],
    [Buffer.concat([besideItsChecksum, checksum]), /"world.xml" is damaged/],
    [zip({ ['a/'.repeat(30_000) + 'b']: 'a' }), /zip holds no world.xml/],
    [zip({ 'notes.txt': 'a' }), /holds no world.xml/],
    [zip({ 'a/world.xml': SCENE, 'b/world.xml': SCENE }), /several scenes/],
    [zip({ 'world.xml': SCENE }).subarray(0, 200), /this zip cannot be read/],
    [zip(Object.fromEntries(Array.from({ length: 1001 }, (_, at) => [at, 'a'])), 0), /limit of 1000 files/],
  ]) {
    it(`is refused with ${message}`, () => refuses(() => open(content), message));
  }

  it('is opened or refused, however it or its zip is damaged', () => {
    const check = (whole, at, length, insert) => {
      const bytes = Buffer.concat([whole.subarray(0, at), insert, whole.subarray(at + length)]);
      try {
        assert.ok(openScene(bytes, 'none/s.playground').world.width > 0);
      } catch (error) {
        assert.ok(error instanceof InputError && error.message.startsWith('none/s.playground'), error);
      }
    };
    const wholes = fc.constantFrom(Buffer.from(SCENE), zip({ 'world.xml': SCENE, 'floor.pgm': FLOOR }));
    const damage = [fc.nat(SCENE.length), fc.nat(3), fc.uint8Array({ maxLength: 3 })];
    fc.assert(fc.property(wholes, ...damage, check), { seed: 1, numRuns: 500 });
  });

  it('is saved, once edited, with its zipped ground beside it and over no other file', () => {
    const loaded = loadWorld(write({ 's.playground': zip({ 'world.xml': SCENE, 'floor.pgm': FLOOR }) }));
    const edited = editWorld(loaded, loaded.elements.slice(0, -1));
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'w-ground.pgm'), 'mine');
    for (let time = 0; time < 2; time++) saveWorld(edited, join(folder, 'w.json'), { overwrite: true });
    assert.deepEqual(loadWorld(join(folder, 'w.json')).world, edited.world);
    assert.deepEqual(readdirSync(folder).sort(), ['w-ground-2.pgm', 'w-ground.pgm', 'w.json']);
    assert.equal(readFileSync(join(folder, 'w-ground.pgm'), 'utf8'), 'mine');
  });
});
