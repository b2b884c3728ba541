import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { LevelError, MissingAttributeError } from '../../src/railway/level-errors.js';
import { parseLevel } from '../../src/railway/parse-level.js';
import { temporaryFolder } from '../support/processes.js';
import { gameOf, levelText, line, node, play, train } from './levels.js';

const CLEAN = levelText(
  [
    node('a', 0, 0, 'b'),
    node('b', 2.5, -1, 'a c d', 'switch'),
    node('c', 4, 0, 'b', 'station red'),
    node('d', 4, 2, 'b e', 'loaderStation blue'),
    node('e', 6, 2, 'd', 'specialPlace'),
  ],
  [train('a', ['coal', 'red'], { speed: 1.5, time: 3 })],
);
const parse = (text) => parseLevel(text, 'level.xml');

describe('a level file', () => {
  it('gives every kind of node and part', () => {
    const { nodes, trains } = parse(CLEAN);
    assert.deepEqual(nodes[1], {
      name: 'b',
      type: 'switch',
      color: null,
      x: 2.5,
      y: -1,
      neighbours: ['a', 'c', 'd'],
    });
    assert.deepEqual(
      nodes.map(({ type, color }) => `${type} ${color}`),
      ['node null', 'switch null', 'station red', 'loaderStation blue', 'specialPlace null'],
    );
    const parts = [
      { type: 'engine', color: null },
      { type: 'coalWagon', color: null },
      { type: 'cart', color: 'red' },
    ];
    assert.deepEqual(trains, [{ startNode: 'a', startTime: 3, speed: 1.5, parts }]);
  });

  for (const [title, text] of Object.entries({
    'a declaration, a DOCTYPE and comments': `<?xml version="1.0"?><!-- é --><!DOCTYPE level SYSTEM "level.dtd">${CLEAN}`,
    'a byte-order mark and CRLF': `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
    'spaces around values': CLEAN.replace(/="([^"]*)"/g, '=" $1 "'),
    'types in capitals': CLEAN.replace(/type="(\w+)"/g, (_, type) => `type="${type.toUpperCase()}"`),
    'attributes of its own': CLEAN.replaceAll('<node ', '<node note="x" '),
  })) {
    it(`reads the same with ${title}`, () => assert.deepEqual(parse(text), parse(CLEAN)));
  }

  for (const [element, attribute, written, lineNumber] of [
    ['node', 'type', 'type="switch"', 4],
    ['node', 'name', 'name="a"', 3],
    ['node', 'color', 'color="red"', 5],
    ['node', 'color', 'color="blue"', 6],
    ['position', 'x', 'x="2.5"', 4],
    ['position', 'y', 'y="-1"', 4],
    ['neighbour', 'name', 'name="b"', 3],
    ['train', 'start_node', 'start_node="a"', 10],
    ['train', 'start_time', 'start_time="3"', 10],
    ['trainPart', 'type', 'type="engine"', 10],
    ['trainPart', 'speed', 'speed="1.5"', 10],
  ]) {
    it(`has an error of its own when <${element}> lacks ${written}, or has it empty`, () => {
      for (const replacement of ['', `${attribute}=""`]) {
        assert.throws(
          () => parse(CLEAN.replace(written, replacement)),
          (error) => {
            assert.ok(error instanceof MissingAttributeError);
            assert.deepEqual([error.element, error.attribute, error.exitStatus], [element, attribute, 2]);
            assert.match(
              error.message,
              new RegExp(`^level.xml:${lineNumber}:\\d+: <${element}>.*"${attribute}"`),
            );
            return true;
          },
        );
      }
    });
  }

  for (const [from, to, message] of [
    ['type="cart" color="red"', 'type="cart"', /:10:\d+: <trainPart>: the attribute "color"/],
    ['type="switch"', 'type="swich"', /:4:1: <node>: "type" is "swich".*Did you mean "switch"/],
    ['type="coalWagon"', 'type="tender"', /:10:\d+: .*one of engine, cart, coalWagon/],
    ['type="specialPlace" name="e"', 'type="node" name="a"', /:7:1: <node>: the name "a" is repeated/],
    ['<neighbour name="b"', '<neighbour name="far"', /:3:\d+: <neighbour>: "name" is "far", but no node/],
    ['<neighbour name="b"', '<neighbour name="a"', /its own neighbour/],
    ['start_node="a"', 'start_node="constructor"', /"start_node" is "constructor", but no node/],
    ['x="2.5"', 'x="2,5"', /:4:\d+: <position>: "x" is "2,5", but it must be a number/],
    ['x="2.5"', 'x="1e999"', /"x" is "1e999"/],
    ['speed="1.5"', 'speed="0"', /"speed" is "0"/],
    ['start_time="3"', 'start_time="0.5"', /"start_time" is "0.5", but it must be a whole number/],
    ['<trainPart type="engine" speed="1.5"/>', '', /must begin with <trainPart type="engine"/],
    [/<trainPart.*\/>/, '', /:10:1: <train>: a train must begin/],
    ['<position x="0" y="0"/>', '', /:3:1: <node>: there is no <position>/],
    ['<trains>', '<nodes/><trains>', /:9:1: <nodes>: this is the second/],
    ['<neighbour ', '<neighbor ', /<neighbor>: this does not belong in <neighbours>/],
    ['</nodes>', '</node>', /:\d+:\d+: not valid XML: Missing end tag for element nodes\.$/],
    [/level>/g, 'world>', /must be <level>/],
    [/.*/s, '', /:1:1: not valid XML/],
    [/.*/s, '<a>'.repeat(100_000), /nested far too deeply/],
    [/<train .*/, train('a', Array(300).fill('red')).repeat(2), /602 parts are more than the limit of 500/],
    ['<nodes>', `<nodes>${'<node/>'.repeat(10_000)}`, /more than the limit of 10000/],
  ]) {
    it(`is refused with ${message}`, () => {
      assert.throws(() => parse(CLEAN.replace(from, to)), { exitStatus: 2, message });
    });
  }

  it('is refused with a line for each faulty node and train, up to a limit', () => {
    const text = CLEAN.replace(' y="-1"', '').replace('"station"', '"halt"').replace('"1.5"', '"fast"');
    assert.throws(() => parse(text), {
      attribute: 'y',
      message: /^level.xml:4:.*"y".*\nlevel.xml:5:.*"halt".*\nlevel.xml:10:.*"fast".*$/,
    });
    assert.throws(() => parse(levelText(Array(500).fill('<node/>'))), { message: /^(.+\n){99}.+$/ });
  });

  it('never has an entity read or expanded', () => {
    const path = join(temporaryFolder(), 'colour.txt');
    writeFileSync(path, 'red');
    for (const definition of [`SYSTEM "file://${path}"`, '"red"']) {
      const text = `<!DOCTYPE level [<!ENTITY c ${definition}>]>${CLEAN.replace('"red"', '"&c;"')}`;
      assert.throws(() => parse(text), /entity isn't defined: &c;/);
    }
  });

  it('may have odd track, which then runs', () => {
    const odd = [
      node('a', 0, 0, 'b'),
      node('b', 1, 0, 'a', 'switch'),
      node('m', 5, 5, 'a b alone', 'specialPlace'),
      node('alone', 9, 9, ''),
    ];
    const oneSpot = line(
      [
        [20, 20],
        [20, 20],
        [20, 20],
      ],
      { closed: true },
    );
    const game = gameOf([...odd, ...oneSpot], [train('a'), train('alone'), train('n0', ['red'])]);
    play(game, 10);
    assert.deepEqual(
      game.trains.map(({ parts: [{ pose }] }) => [pose.x, pose.y]),
      [
        [0, 0],
        [9, 9],
        [20, 20],
      ],
    );
  });

  it('is read or refused with a position, however it is damaged', () => {
    const edit = fc.tuple(fc.nat(CLEAN.length), fc.nat(12), fc.string({ maxLength: 4 }));
    const check = ([at, length, insert]) => {
      try {
        assert.equal(parse(CLEAN.slice(0, at) + insert + CLEAN.slice(at + length)).trains.length, 1);
      } catch (error) {
        assert.ok(error instanceof LevelError, error);
        for (const fault of error.message.split('\n')) assert.match(fault, /^level\.xml:\d+:\d+: ./);
      }
    };
    fc.assert(fc.property(edit, check), { seed: 1, numRuns: 500 });
  });
});
