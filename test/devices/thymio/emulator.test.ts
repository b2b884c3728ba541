import assert from 'node:assert/strict';
import { Decoder, encode } from '../../../src/aseba/codec.js';
import { EmulatedDongle } from '../../../src/devices/thymio/emulator/dongle.js';
import { EmulatedThymio } from '../../../src/devices/thymio/emulator/thymio.js';
import { jump } from '../../../src/aseba/guard/assembler.js';
import { call, emit, increment, program, push, store } from '../../support/thymio-bench.js';

const TARGETS = 86;
const { description } = new EmulatedThymio().node;
const DRIVE = [push(100), store(TARGETS)];
const STORED = program(description, { init: DRIVE });
const LIST = { type: 'listNodes', version: 5 };

/** Opens the port, and returns a function that sends a message and gives the replies. */
function open(emulator) {
  const decoder = new Decoder();
  const inbox = [];
  emulator.connect((bytes) => inbox.push(...decoder.push(bytes)));
  return (message) => {
    emulator.receive(encode({ target: 1, ...message }));
    return inbox.splice(0);
  };
}

const during = (steps, emulator, read = () => undefined) =>
  Array.from({ length: steps }, () => (emulator.step(), read()));

describe('EmulatedThymio', () => {
  it('drives with lag, and on after the port closes', () => {
    const robot = new EmulatedThymio();
    open(robot)({ type: 'setVariables', start: TARGETS, values: [300, 300] });
    robot.disconnect();
    during(100, robot);
    assert.ok(Math.abs(robot.chassis.pose.x - 9.9 * (1 - 0.06)) < 0.01);
  });

  it('measures 0 or -1 at rest, and its speed with noise when moving', () => {
    const robot = new EmulatedThymio();
    const speed = () => robot.variable('motor.left.speed')[0];
    assert.deepEqual(new Set(during(50, robot, speed)), new Set([0, -1]));
    open(robot)({ type: 'setVariables', start: TARGETS, values: [200] });
    const errors = during(5100, robot, () => speed() - 200).slice(100);
    const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
    assert.ok(Math.abs(mean(errors)) < 0.4);
    assert.ok(Math.abs(Math.sqrt(mean(errors.map((error) => error ** 2))) - 8) < 0.4);
  });

  it('raises `motor` every 10.24 ms and `prox` every 102.4 ms', () => {
    const robot = new EmulatedThymio({
      storedProgram: program(description, { motor: increment(200), prox: increment(201) }),
    });
    open(robot);
    during(1024, robot);
    assert.deepEqual([...robot.node.memory.subarray(200, 202)], [1000, 100]);
  });

  for (const [firmware, stepsOfPass] of [
    [14, 65_535],
    [13, 1000],
  ]) {
    it(`on firmware ${firmware} takes one message and sets the motors after ${stepsOfPass} steps of an endless handler`, () => {
      const robot = new EmulatedThymio({
        firmware,
        stepTime: 10,
        storedProgram: program(description, { 0: [DRIVE, jump(0)] }),
      });
      const ask = open(robot);
      during(5, robot);
      const replies = [
        ask({ type: 'userEvent', id: 0, args: [] }),
        ...Array.from({ length: 5 }, () => ask(LIST)),
      ].flat();
      assert.equal(robot.chassis.targets.left > 0, stepsOfPass === 1000);
      during(Math.ceil((3 * stepsOfPass) / 1000), robot);
      assert.ok(robot.chassis.targets.left > 0);
      assert.equal([...replies, ...ask(LIST)].length, 3);
    });
  }

  it('lets a slow `buttons` handler starve `motor` for ever', () => {
    const slow = new Array(1100).fill(jump(1));
    const storedProgram = program(description, {
      buttons: [increment(200), new Array(10).fill(emit(0)), slow],
      motor: increment(201),
    });
    const robot = new EmulatedThymio({ stepTime: 10, storedProgram });
    open(robot);
    during(200, robot);
    assert.ok(robot.node.memory[200] > 50 && robot.node.memory[201] <= 1);
  });

  it('lets a program spoil its motors’ calibration for good', () => {
    const spoil = [push(128), store(201), call(description, '_system.settings.write', [[200], [201]])];
    const robot = new EmulatedThymio({ storedProgram: program(description, { init: spoil }) });
    const ask = open(robot);
    robot.reboot();
    ask({ type: 'setBytecode', start: 0, words: [1] });
    ask({ type: 'setVariables', start: TARGETS, values: [100, 100] });
    assert.equal(robot.chassis.targets.left, robot.chassis.targets.right / 2);
  });

  it('reads its own sensors', () => {
    const robot = new EmulatedThymio();
    robot.ground[1] = 20;
    robot.proximity[6] = 3000;
    during(11, robot);
    assert.deepEqual(robot.variable('prox.ground.delta'), [900, 20]);
    assert.equal(robot.variable('prox.horizontal')[6], 3000);
  });

  it('starts its stored program when the port first opens after a boot', () => {
    const robot = new EmulatedThymio({ storedProgram: STORED });
    const target = () => robot.variable('motor.left.target')[0];
    during(10, robot);
    assert.equal(target(), 0);
    const ask = open(robot);
    assert.equal(target(), 100);
    ask({ type: 'setVariables', start: TARGETS, values: [7] });
    robot.disconnect();
    open(robot);
    assert.equal(target(), 7);
    robot.disconnect();
    robot.reboot();
    assert.equal(robot.chassis.targets.left, 0);
    open(robot);
    assert.equal(target(), 100);
  });

  it('keeps a program across a reboot only if it was written to flash', () => {
    const robot = new EmulatedThymio();
    const ask = open(robot);
    for (const flashWrites of [0, 1]) {
      ask({ type: 'setBytecode', start: 0, words: STORED });
      if (flashWrites) assert.equal(ask({ type: 'writeBytecode' })[0].text, 'Flashing OK');
      ask({ type: 'reboot' });
      ask(LIST);
      assert.deepEqual(robot.variable('motor.left.target'), [100 * flashWrites]);
      assert.equal(robot.flashWrites, flashWrites);
    }
  });

  it('counts device information and bootloader messages as flash writes', () => {
    const robot = new EmulatedThymio();
    const ask = open(robot);
    ask({ type: 'setDeviceInfo', kind: 2, bytes: [65] });
    assert.deepEqual(ask({ type: 'getDeviceInfo', kind: 2 })[0].bytes, [65]);
    ask({ type: 'bootloader', id: 0x8002, bytes: [1, 0, 0, 0] });
    assert.equal(robot.flashWrites, 2);
  });

  it('has its own displays ended by the LED natives, and restarts all but the buttons’ at a reset', () => {
    const robot = new EmulatedThymio();
    const ask = open(robot);
    for (const native of ['leds.buttons', 'leds.prox.h']) robot.node.leds.set(native, []);
    ask({ type: 'reset', target: 1 });
    assert.deepEqual([...robot.node.leds.called], ['leds.buttons']);
    robot.reboot();
    assert.deepEqual([...robot.node.leds.called], []);
  });

  it('is jammed by a wrong length until the port closes', () => {
    const robot = new EmulatedThymio();
    const ask = open(robot);
    robot.receive(encode(LIST).fill(0x7f, 0, 2));
    for (let tries = 0; tries < 100; tries++) assert.deepEqual(ask(LIST), []);
    robot.disconnect();
    assert.equal(open(robot)(LIST).length, 1);
  });
});

describe('EmulatedDongle', () => {
  const pair = () => [1, 0x9234].map((nodeId) => new EmulatedThymio({ nodeId }));

  it('routes by node id, steps its robots and counts their traffic', () => {
    const [first, second] = pair();
    const dongle = new EmulatedDongle([first, second]);
    const ask = open(dongle);
    assert.deepEqual(
      ask(LIST).map(({ source }) => source),
      [1, 0x9234],
    );
    ask({ type: 'setVariables', target: 0x9234, start: TARGETS, values: [100, 100] });
    during(10, dongle);
    assert.deepEqual([first.chassis.pose.x > 0, second.chassis.pose.x > 0], [false, true]);
    assert.deepEqual(dongle.traffic(first).toRobot, { messages: 1, bytes: 8 });
    assert.deepEqual(dongle.traffic(second), {
      toRobot: { messages: 2, bytes: 22 },
      toHost: { messages: 1, bytes: 8 },
    });
  });

  it('passes nothing to a robot that was just switched on, until it has been called for', () => {
    const robot = new EmulatedThymio({ nodeId: 7 });
    const ask = open(new EmulatedDongle([robot]));
    const answers = (...messages) => messages.map((message) => ask(message).length);
    const reset = { type: 'reset', target: 7 };
    assert.deepEqual(answers(reset, LIST, reset), [0, 1, 1]);
    robot.reboot();
    assert.deepEqual(answers(reset, LIST, reset), [0, 1, 1]);
  });

  it('loses whole messages in both directions', () => {
    const robot = new EmulatedThymio();
    const dongle = new EmulatedDongle([robot], { loss: 0.2 });
    const ask = open(dongle);
    const replies = Array.from({ length: 2000 }, () => ask(LIST)).flat();
    assert.ok(replies.every(({ type }) => type === 'nodePresent'));
    assert.ok(Math.abs(dongle.traffic(robot).toHost.messages - 1600) < 60);
    assert.ok(Math.abs(replies.length - 1280) < 70);
  });

  it("lets robots hear each other's events, but not their own", () => {
    const storedProgram = program(description, { tap: emit(0), 0: DRIVE });
    const robots = [1, 2].map((nodeId) => new EmulatedThymio({ nodeId, storedProgram }));
    const dongle = new EmulatedDongle(robots);
    open(dongle)(LIST);
    robots[0].node.tap();
    during(2, dongle);
    assert.deepEqual(
      robots.flatMap((robot) => robot.variable('motor.left.target')),
      [0, 100],
    );
  });
});
