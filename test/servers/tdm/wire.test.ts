import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Builder } from 'flatbuffers';
import { encode as encodeFlex, toObject } from 'flatbuffers/js/flexbuffers.js';
import { decode, encode } from '../../../src/servers/tdm/wire/messages.js';
import { decodeWords, encodeNumber, encodeWords, NO_VALUE } from '../../../src/servers/tdm/wire/values.js';

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const word = fc.integer({ min: -32768, max: 32767 });
const SAMPLE = {
  type: 'setVariables',
  request: 2 ** 32 - 1,
  node: '00112233445566778899aabbccddeeff',
  values: [{ name: 'größe 😀', value: encodeWords([1, 2]) }],
};

describe('the device manager’s wire format', () => {
  it('writes values as Mobsya’s device manager does', () => {
    assert.equal(hex(encodeWords([42, -300])), '02002a00d4fe050506002902');
    assert.equal(hex(encodeNumber(-300)), 'd4fe0502');
    assert.equal(hex(NO_VALUE), '000001');
  });

  it('writes arrays that the FlexBuffers library reads, and reads those that it writes', () => {
    const property = fc.property(fc.array(word, { maxLength: 520, size: 'max' }), (words) => {
      assert.deepEqual(toObject(Uint8Array.from(encodeWords(words)).buffer), words);
      assert.deepEqual(decodeWords(encodeFlex(words)), words);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('shows tdmclient, which reads one byte of the distance, up to 127 small values, and too long an array as empty', () => {
    for (const [value, longest] of [
      [-128, 127],
      [127, 127],
      [128, 84],
      [-129, 84],
    ]) {
      for (let length = 1; length <= 512; length++) {
        const words = Array(length).fill(value);
        const bytes = Buffer.from(encodeWords(words));
        const [root, width] = [bytes.length - 2 - bytes.at(-1), 2 ** (bytes.at(-2) & 3)];
        assert.equal(bytes.readUIntLE(root - bytes[root] - width, width), length <= longest ? length : 0);
        assert.deepEqual(toObject(Uint8Array.from(bytes).buffer), words);
      }
    }
  });

  it('takes null and whole numbers of 16 bits, and nothing else', () => {
    assert.deepEqual(
      [null, 0, -5, []].map((value) => decodeWords(encodeFlex(value))),
      [[], [0], [-5], []],
    );
    for (const value of [1.5, 32768, -32769, 'a', true, [1, 'a'], [[1]], { a: 1 }])
      assert.equal(decodeWords(encodeFlex(value)), undefined, JSON.stringify(value));
    const bytes = fc.uint8Array({ maxLength: 24 });
    fc.assert(
      fc.property(bytes, (value) => (decodeWords(value) ?? []).every(Number.isInteger)),
      { seed: 1, numRuns: 2000 },
    );
  });

  it('reads what it writes, and a damaged message whole or not at all', () => {
    const frame = Buffer.from(encode(SAMPLE));
    assert.deepEqual(decode(frame), SAMPLE);
    const damage = fc.array(fc.tuple(fc.nat(frame.length - 1), fc.nat(255)), { maxLength: 4 });
    const property = fc.property(damage, fc.nat(8), (changes, cut) => {
      const damaged = Buffer.from(frame);
      for (const [at, byte] of changes) damaged[at] = byte;
      try {
        const message = decode(damaged.subarray(0, frame.length - cut));
        assert.ok(Object.values(message ?? {}).every((value) => value !== undefined));
      } catch (error) {
        assert.ok(error instanceof RangeError, error);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('refuses a message whose parts all point at one long text', () => {
    const builder = new Builder();
    const table = (slots, slot, offset, fill = () => undefined) => {
      builder.startObject(slots);
      builder.addFieldOffset(slot, offset, 0);
      fill();
      return builder.endObject();
    };
    const value = table(2, 0, builder.createString('a'.repeat(50_000)));
    builder.startVector(4, 10_000, 4);
    for (let count = 0; count < 10_000; count++) builder.addOffset(value);
    builder.finish(table(2, 1, table(3, 2, builder.endVector()), () => builder.addFieldInt8(0, 17, 0)));
    assert.throws(() => decode(Buffer.from(builder.asUint8Array())), /over and over/);
  });
});
