import assert from 'node:assert/strict';
import { compile } from '../../../src/aseba/compiler/compile.js';
import { compileFile, LONGEST_PROGRAM_FILE } from '../../../src/aseba/compiler/program-file.js';
import { thymioMachine } from '../../../src/aseba/thymio/firmware.js';

const THYMIO = thymioMachine(14);
const SOURCE = 'var a = LOW\nonevent go\n  if a < 1 then emit seen [a & 1, 2] end\n';
const ESCAPED = SOURCE.replace('&', '&amp;').replace('<', '&lt;');
const DECLARED = '<event size="0" name="go"/><event size="2" name="seen"/><constant value="-3" name="LOW"/>';

const node = (name, id, body) => `<node nodeId="${id}" name="${name}">${body}</node>`;
const network = (...parts) => `<!DOCTYPE aesl-source>\n<network>\n${parts.join('\n')}\n</network>\n`;
const inFile = (text, options = {}) => compileFile(text, THYMIO, { file: 'p.aesl', ...options });

describe('a program’s file', () => {
  const expected = compile(SOURCE, THYMIO, {
    events: [
      { name: 'go', size: 0 },
      { name: 'seen', size: 2 },
    ],
    constants: new Map([['LOW', -3]]),
  });
  const studio = network(
    '<!--list of global events-->',
    DECLARED,
    '<keywords flag="true"/>',
    node('thymio-II', 1, ESCAPED),
  );
  const blocks = (tool) =>
    `${ESCAPED}<toolsPlugins><${tool}><field name="A">var b</field></${tool}></toolsPlugins>\n`;

  for (const [form, text] of Object.entries({
    'as Studio saves it': studio,
    'with a huge constant that it does not use': studio.replace(
      '<keywords',
      '<constant name="N" value="70000"/>$&',
    ),
    'from Windows': `\ufeff${studio.replaceAll('\n', '\r\n')}`,
    'with an XML declaration': `<?xml version="1.0" encoding="UTF-8"?>\n${studio}`,
    'as VPL saves it': network(DECLARED, node('thymio-II', 31774, blocks('ThymioVisualProgramming'))),
    'as Blockly saves it': network(DECLARED, node('thymio-II', 51938, blocks('ThymioBlockly'))),
    'as the Suite saves it': network(node('Zoé’s', '{0e4f}', `\n<![CDATA[${SOURCE}]]>\n`), DECLARED),
    'beside other nodes': network(
      DECLARED,
      node('e-puck0', 1, 'x = 1'),
      node('thymio-II', 2, ' '),
      node('thymio-II', 3, ESCAPED),
    ),
  })) {
    it(`is read ${form}`, () => {
      const { bytecode, events } = inFile(text);
      assert.deepEqual([bytecode, events], [expected.bytecode, expected.events]);
    });
  }

  it('may be plain source', () => {
    assert.deepEqual(inFile('\ufeffvar a = 1\r\n').bytecode, [3, 0xffff, 3, 0x1001, 0x4080, 0]);
  });

  it('has its faults and its lines counted in the file', () => {
    assert.throws(
      () => inFile(studio.replace('[a &amp; 1', '[a &amp; b')),
      /p\.aesl:8:39: There is no variable "b"/,
    );
    assert.throws(() => inFile(network('<!--😀-->', node('t', 1, '<![CDATA[b = 1]]>'))), /p\.aesl:4:36: /);
    assert.throws(() => inFile(studio.replace(' end', '')), /p\.aesl:9:1: .* "if" on line 8/);
    assert.deepEqual([...new Set(inFile(studio).lines)], [0, 8, 6]);
  });

  it('gives each robot its own node, and does not guess', () => {
    const text = network(
      node('thymio-II', 1, 'var one'),
      node('thymio-II', 2, 'var two'),
      node('Red', 9, 'var red'),
    );
    const chosen = (options) => [...inFile(text, options).variables.keys()].join();
    assert.equal(chosen({ robot: { name: 'red', nodeId: 1 } }), 'red');
    assert.equal(chosen({ robot: { name: 'Blue', nodeId: 2 } }), 'two');
    assert.equal(chosen({ robot: { name: 'Red' }, node: '1' }), 'one');
    assert.throws(
      () => chosen({ robot: { name: 'Blue', nodeId: 3 } }),
      /none is clearly that of Blue.*"Red" with the id "9".*--node/,
    );
    assert.throws(() => chosen({ node: 'Green' }), /There is no node "Green"/);
  });

  for (const [text, reason] of [
    [network(node('t', 1, SOURCE)), /p\.aesl:5:\d+: This is not valid XML.*&lt;/],
    ['<xml><block/></xml>', /p\.aesl:1:1: The outermost element is "xml"/],
    [network(DECLARED), /has no <node>/],
    [network('<event name="e" size="two"/>'), /3:1: The size of this <event> .* but it is "two"/],
    [network('<constant value="1"/>'), /has no name/],
    ['{"program": []}', /JSON, as VPL3 saves it/],
    ['<a>'.repeat(100_000), /nested far too deeply/],
    [' '.repeat(LONGEST_PROGRAM_FILE + 1), /the limit is 1048576/],
  ]) {
    it(`is refused with ${reason}`, () => assert.throws(() => inFile(text), reason));
  }

  it('is told from a world', () => {
    assert.throws(() => inFile('\n[{"type": "world"}]'), /This is a world/);
    assert.throws(() => inFile('// Sumo\n[]', { file: 'sumo.json' }), /This is a world/);
  });

  it('compiles once an unknown event is declared as advised', () => {
    const body = node('thymio-II', 1, 'emit found');
    assert.throws(
      () => inFile(network(body)),
      ({ message }) => inFile(network(/<event .*?>/.exec(message)[0], body)).bytecode.length > 0,
    );
  });
});
