import assert from 'node:assert/strict';
import fc from 'fast-check';
import { encodePoll } from '../../../src/asercom/batch.js';
import { RESYNCHRONISE } from '../../../src/asercom/text.js';
import { EmulatedEpuck } from '../../../src/robots/epuck/emulator/epuck.js';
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
