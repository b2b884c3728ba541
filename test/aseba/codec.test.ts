import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Decoder, encode } from '../../src/aseba/codec.js';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const PRESENT = { type: 'nodePresent', source: 1, version: 5 };

const word = fc.nat(0xffff);
const values = fc.array(fc.integer({ min: -32768, max: 32767 }), { maxLength: 256 });
const text = fc.string({ unit: 'binary', maxLength: 12 });
const message = (type, fields) =>
  fc.record({ type: fc.constant(type), source: word, ...fields }).map((record) => ({ ...record }));
const anyMessage = fc.oneof(
  message('userEvent', { id: fc.nat(0x7fff), args: values }),
  message('bootloader', { id: fc.integer({ min: 0x8000, max: 0x8006 }), bytes: fc.array(fc.nat(255)) }),
  message('setVariables', { target: word, start: word, values }),
  message('setBytecode', { target: word, start: word, words: fc.array(word) }),
  message('setDeviceInfo', { target: word, kind: word, bytes: fc.array(fc.nat(255)) }),
  message('nodeError', { pc: word, text }),
  message('nativeFunction', {
    name: text,
    doc: text,
    parameters: fc.array(
      fc.tuple(fc.integer({ min: -2, max: 142 }), text).map(([size, name]) => ({ size, name })),
      { maxLength: 4 },
    ),
  }),
  message('disconnected', {}),
);

describe('Aseba codec', () => {
  for (const [bytes, captured] of [
    ['02 00 00 00 11 a0 05 00', { type: 'listNodes', source: 0, version: 5 }],
    ['06 00 01 00 01 90 01 00 03 5f 69 64', { type: 'namedVariable', source: 1, size: 1, name: '_id' }],
    [
      '08 00 00 00 0c a0 01 00 39 00 9c ff 9c ff',
      { type: 'setVariables', source: 0, target: 1, start: 57, values: [-100, -100] },
    ],
    ['06 00 01 00 06 90 04 00 07 00 09 00', { type: 'arrayOutOfBounds', source: 1, pc: 4, details: [7, 9] }],
    ['02 00 34 92 06 90 04 00', { type: 'arrayOutOfBounds', source: 0x9234, pc: 4, details: [] }],
  ]) {
    it(`reads and writes ${bytes}`, () => {
      assert.deepEqual(new Decoder().push(hex(bytes)), [captured]);
      assert.deepEqual(encode(captured), hex(bytes));
    });
  }

  it('gets back what was encoded, however the stream is cut', () => {
    const property = fc.property(fc.array(anyMessage), fc.integer({ min: 1, max: 40 }), (messages, size) => {
      const bytes = Buffer.concat(messages.map(encode));
      const decoder = new Decoder();
      const decoded = [];
      for (let at = 0; at < bytes.length; at += size)
        decoded.push(...decoder.push(bytes.subarray(at, at + size)));
      assert.deepEqual(decoded, messages);
    });
    fc.assert(property, { seed: 1 });
  });

  it('holds less than one frame of any garbage', () => {
    const property = fc.property(fc.array(fc.uint8Array({ maxLength: 2000, size: 'max' })), (chunks) => {
      const decoder = new Decoder();
      return chunks.every((chunk) => decoder.push(chunk) && decoder.pendingBytes < 522);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  it('reports garbage once and finds the next message', () => {
    const [malformed, ...rest] = new Decoder().push(
      Buffer.concat([hex('ff ff ff ff ff ff ff'), encode(PRESENT)]),
    );
    assert.deepEqual(malformed, {
      type: 'malformed',
      reason: '0xffff is not an Aseba message type',
      skipped: 7,
    });
    assert.deepEqual(rest, [PRESENT]);
  });

  for (const [what, bytes, reason] of [
    ['too long for its type, before the payload comes', '04 00 00 00 03 a0', /run cannot have 4 bytes/],
    ['past the largest payload', '06 02 00 00 0c a0', /cannot have 518 bytes/],
    ['with half a word', '05 00 00 00 0c a0 01 00 39 00 9c', /do not fill 5 bytes/],
    ['whose text runs past its end', '04 00 01 00 01 90 01 00 09 5f', /do not fill 4 bytes/],
  ]) {
    it(`refuses a frame ${what}`, () => assert.match(new Decoder().push(hex(bytes))[0].reason, reason));
  }

  it('refuses headers that its owner does not expect', () => {
    const decoder = new Decoder(({ source }) => source === 2);
    assert.match(decoder.push(encode(PRESENT))[0].reason, /node 1 is not expected/);
  });

  it('drops half a frame on request', () => {
    const decoder = new Decoder();
    assert.deepEqual(decoder.push(hex('10 00 01 00 05 90 2a')), []);
    decoder.dropPending();
    assert.deepEqual(decoder.push(encode(PRESENT)), [PRESENT]);
  });

  it('cuts long text between characters, and refuses a payload that cannot fit', () => {
    const [{ text }] = new Decoder().push(encode({ type: 'nodeError', pc: 0, text: 'é'.repeat(200) }));
    assert.equal(text, 'é'.repeat(127));
    assert.throws(() => encode({ type: 'userEvent', id: 0, args: Array(259).fill(0) }), /518 bytes/);
  });
});
