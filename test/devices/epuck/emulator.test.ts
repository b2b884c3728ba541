import assert from 'node:assert/strict';
import fc from 'fast-check';
import { encodePoll } from '../../../src/devices/epuck/asercom/batch.js';
import { RESYNCHRONISE } from '../../../src/devices/epuck/asercom/text.js';
import { encodeWifiCommand, WifiDecoder } from '../../../src/devices/epuck/asercom/wifi.js';
import { EmulatedEpuck } from '../../../src/devices/epuck/emulator/epuck.js';
import { AT_REST } from '../../../src/geometry/wheels.js';
import { assertNear } from '../../support/assertions.js';

function connected(options) {
  const robot = new EmulatedEpuck({ motorLag: 0.001, ...options });
  const heard = [];
  robot.connect((bytes) => heard.push(bytes));
  const ask = (request) => {
    robot.receive(Buffer.from(request, 'latin1'));
    return Buffer.concat(heard.splice(0)).toString('latin1');
  };
  const run = (seconds) => Array.from({ length: seconds * 100 }, () => robot.step());
  return { robot, ask, run };
}

describe('the emulated e-puck', () => {
  it('answers a batch only at its end, but sets the speeds at once', () => {
    const { robot, ask } = connected();
    assert.equal(ask('\xbc\xc8\x00\x38\xff\xb2\xaf'), '');
    assert.deepEqual(robot.board.speeds, { left: 200, right: -200 });
    assert.equal(ask('\0').length, 20);
  });

  it('swallows a batch after a spare line ending', () => {
    const { ask } = connected();
    assert.equal(ask('d,1,2\r\n'), 'd\r\n');
    assert.equal(ask('\xb2\0'), '');
    assert.equal(ask('\r'), 'z,Command not found\r\n');
  });

  it('keeps its speeds and half a command across a reconnect', () => {
    const { robot, ask, run } = connected();
    ask('D,500,500\r\xbc\x01');
    robot.disconnect();
    run(1);
    assertNear(robot.chassis.pose.x, 6.44, 0.01);
    ask('V\r\0');
    assert.deepEqual(robot.board.speeds, { left: 0x5601, right: 0x0d });
  });

  it('still reports the old speeds after S', () => {
    const { robot, ask } = connected();
    assert.equal(ask('D,2000,-5\rS\rE\r'), 'd\r\ns\r\ne,2000,-5\r\n');
    assert.deepEqual(robot.chassis.targets, AT_REST);
  });

  for (const [model, steps, ground] of [
    [1, [-32_536, 1000], 10],
    [2, [33_110, 961], 8],
  ]) {
    it(`clamps, rounds and counts as model ${model} does`, () => {
      const { ask, run } = connected({ model });
      ask('P,32000,0\rD,3000,950\r');
      run(1);
      const [left, right] = ask('Q\r').slice(2).split(',').map(Number);
      assertNear([left, right], steps, 1);
      assert.equal(ask('\xb3\0').length, ground);
    });
  }

  it('takes a new speed as an e-puck2 only when the step in progress is over, but stops at once', () => {
    const { robot, ask, run } = connected();
    ask('D,1,500\r');
    run(0.1);
    ask('D,500,500\r');
    run(0.9);
    assertNear([robot.board.counters.left, robot.board.counters.right], [250, 500], 2);
    ask('D,1,1\r');
    run(0.1);
    ask('D,0,0\r');
    assert.deepEqual(robot.chassis.targets, AT_REST);
  });

  it('is slowed as an e-puck 1 by each speed that it is sent', () => {
    const { robot, ask, run } = connected({ model: 1 });
    for (let poll = 0; poll < 100; poll++) {
      ask('D,125,25\r');
      run(0.02);
    }
    assertNear([robot.board.counters.left, robot.board.counters.right], [200, 0], 2);
  });

  it('gives a WiFi client an old report first, and serves ten clients until it restarts', () => {
    const robot = new EmulatedEpuck({ protocol: 'epuck2-wifi' });
    function visit() {
      const [decoder, counts] = [new WifiDecoder(), []];
      robot.connect((bytes) => counts.push(...decoder.push(bytes).map(({ counters }) => counters.left)));
      robot.receive(encodeWifiCommand(AT_REST, false));
      for (let step = 0; step < 8; step++) robot.step();
      robot.disconnect();
      return counts;
    }
    for (let client = 1; client <= 10; client++) {
      robot.board.counters = { left: client, right: 0 };
      assert.deepEqual(visit(), [client - 1, client]);
    }
    assert.deepEqual(visit(), []);
    robot.reboot();
    for (let step = 0; step < 100; step++) robot.step();
    assert.deepEqual(visit(), [0, 0]);
  });

  it('restarts on R only as an e-puck 1, is deaf meanwhile, and then greets', () => {
    assert.equal(connected().ask('R\r'), '');
    const { ask, run } = connected({ model: 1 });
    assert.equal(ask('P,5,5\rR\r'), 'p\r\nr\r\n');
    assert.equal(ask('V\r'), '');
    run(1);
    assert.match(ask('Q\r'), /^Selector pos 3\r\n.*WELCOME.*for help\r\nq,0,0\r\n$/s);
  });

  it('is stopped and in step after a resynchronisation, whatever came before', () => {
    const poll = encodePoll({ speeds: { left: 13, right: -2573 }, ring: true, battery: true });
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 30 }), fc.nat(poll.length), (noise, cut) => {
        const { robot, ask } = connected();
        assert.match(ask(Buffer.concat([poll, noise, poll.subarray(0, cut), RESYNCHRONISE])), /d\r\n$/);
        assert.deepEqual(robot.chassis.targets, AT_REST);
        assert.equal(ask('\xaf\0').length, 4);
      }),
      { seed: 4, numRuns: 300 },
    );
  });
});
