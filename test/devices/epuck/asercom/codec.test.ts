import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodeReply, encodePoll, encodeSpeeds } from '../../../../src/devices/epuck/asercom/batch.js';
import { batteryVolts, difference } from '../../../../src/devices/epuck/asercom/readings.js';
import { parseCounters, parseVersion } from '../../../../src/devices/epuck/asercom/text.js';
import { encodeWifiCommand, WifiDecoder } from '../../../../src/devices/epuck/asercom/wifi.js';
import { assertNear } from '../../../support/assertions.js';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const SPEEDS = { left: 200, right: -200 };

describe('the asercom codec', () => {
  const poll = { speeds: SPEEDS, ring: true, battery: true };
  const reply = hex(`ff7f 0180 ${'0100'.repeat(7)} ff0f c800 38ff 0080 0080 cd0c`);

  it('writes batches in little-endian, closed by one zero', () => {
    assert.deepEqual(Buffer.from(encodeSpeeds(SPEEDS)), hex('bc c800 38ff 00'));
    assert.deepEqual(Buffer.from(encodePoll(poll)), hex('bc c800 38ff b4 0a 01 af b2 bb af 9e 00'));
  });

  it('reads a reply in which the counters wrap', () => {
    assert.deepEqual(decodeReply(poll, reply), {
      counters: { left: -32_768, right: -32_768 },
      proximity: [1, 1, 1, 1, 1, 1, 1, 4095],
      battery: 3277,
    });
    assert.deepEqual(difference({ left: -32_760, right: 32_760 }, { left: 32_760, right: -32_760 }), {
      left: 16,
      right: -16,
    });
  });

  it('refuses a reply that is shifted by any number of bytes', () => {
    for (let shift = 1; shift < reply.length; shift++) {
      assert.equal(
        decodeReply(poll, Buffer.concat([reply.subarray(shift), reply.subarray(0, shift)])),
        undefined,
      );
    }
  });

  it('tells the firmwares apart', () => {
    const read = (line) => Object.values(parseVersion(line) ?? {});
    assert.deepEqual(read('v,Version 2.0 January 2018 GCtronic'), [2, '2.0', true]);
    assert.deepEqual(read('v,Version 1.2.2 August 2008 GCtronic'), [1, '1.2.2', true]);
    assert.deepEqual(read('v,Version 2.0.0 January 2008'), [1, '2.0.0', false]);
    assert.deepEqual(read('HW version: FFF7'), []);
  });

  it("cuts an e-puck2's counters in text to the 16 bits of a batch", () => {
    assert.deepEqual(parseCounters('q,100000,-70000'), { left: -31_072, right: -4464 });
    assert.equal(parseCounters('q,1,2x'), undefined);
  });

  it('knows both battery scales, and the board that has none', () => {
    assertNear([batteryVolts(1, 2070), batteryVolts(1, 2560), batteryVolts(2, 3441)], [3.4, 4.2, 4.2], 0.001);
    assert.equal(batteryVolts(1, 1), undefined);
  });
});

describe('the WiFi codec', () => {
  it('writes commands of 21 bytes', () => {
    assert.deepEqual(
      Buffer.from(encodeWifiCommand(SPEEDS, true)),
      hex(`80 02 00 c800 38ff 0f ${'640000'.repeat(4)} 00`),
    );
  });

  it('finds the reports among images and empty packets, however the stream is cut', () => {
    const sensors = Buffer.alloc(104, 0xee);
    sensors.fill(0, 37, 53).writeUInt16LE(900, 37);
    hex('0500 fbff cd0c').copy(sensors, 79);
    sensors[103] = 0;
    const stream = Buffer.concat([
      hex('03 02'),
      sensors,
      hex('01'),
      Buffer.alloc(38_400, 2),
      hex('02'),
      sensors,
    ]);
    const report = { counters: { left: 5, right: -5 }, proximity: [900, 0, 0, 0, 0, 0, 0, 0], battery: 3277 };
    fc.assert(
      fc.property(fc.nat(110), fc.nat(110), (head, tail) => {
        const decoder = new WifiDecoder();
        const pieces = [
          stream.subarray(0, head),
          stream.subarray(head, -1 - tail),
          stream.subarray(-1 - tail),
        ];
        assert.deepEqual(
          pieces.flatMap((piece) => decoder.push(piece)),
          [report, report],
        );
      }),
      { seed: 4 },
    );
  });

  it('is out of step after a byte that starts no packet, until only empty packets come', () => {
    const decoder = new WifiDecoder();
    const inStepAfter = (text) => (decoder.push(hex(text)), decoder.isInStep);
    const pieces = ['03', '07', '03 03 03 00', '03 03 03', '03', '03'];
    assert.deepEqual(pieces.map(inStepAfter), [true, false, false, false, true, true]);
  });
});
