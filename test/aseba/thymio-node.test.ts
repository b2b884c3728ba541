import assert from 'node:assert/strict';
import { descriptionMessages, variableSpans } from '../../src/aseba/description.js';
import { LED_COUNT, LED_NATIVE_NAMES, ledArguments, Leds } from '../../src/aseba/leds.js';
import { instruction, Opcode } from '../../src/aseba/opcodes.js';
import { call, emit, increment, push, store, ThymioBench } from '../support/thymio-bench.js';

const X = 200;
const types = (messages) => messages.map(({ type }) => type);

describe('Thymio node', () => {
  let bench;
  beforeEach(() => (bench = new ThymioBench()));
  const addressOf = (name) => variableSpans(bench.description).get(name).address;
  const write = (name, values) => bench.ask('setVariables', { start: addressOf(name), values });
  const callWith = (name, ...values) => [
    values.map((value, index) => [push(value), store(300 + index)]),
    call(
      bench.description,
      name,
      values.map((_, index) => [300 + index]),
    ),
  ];

  it('is found as the protocol of its firmware says', () => {
    const answers = (firmware) =>
      [
        ['getDescription', { version: 4 }],
        ['getDescription', { version: 5 }],
        ['listNodes', { version: 5 }],
        ['getNodeDescription', { version: 5 }],
        ['getDeviceInfo', { kind: 2 }],
        ['getDescriptionFragment', { version: 9, fragment: -2 }],
      ].map((request) => new ThymioBench({ firmware }).ask(...request).length > 0);
    assert.deepEqual(answers(9), [true, true, false, false, false, false]);
    assert.deepEqual(answers(10), [true, false, true, true, false, false]);
    assert.deepEqual(answers(13), [true, false, true, true, true, true]);
    assert.equal(new ThymioBench({ protocol: 5 }).ask('listNodes', { version: 5 })[0].version, 5);
  });

  it('gives one fragment of its description at a time', () => {
    const messages = descriptionMessages(bench.description).map((body) => ({ ...body, source: 1 }));
    const fragments = [...messages, 'one too many'].flatMap((_, index) =>
      bench.ask('getDescriptionFragment', { version: 9, fragment: index - 1 }),
    );
    assert.deepEqual(fragments, messages);
  });

  it('ignores commands for another node', () => assert.deepEqual(bench.ask('reset', { target: 2 }), []));

  it('splits a reply at 47 words', () => {
    const replies = bench.ask('getVariables', { start: 10, count: 100 });
    assert.deepEqual(
      replies.map(({ start, values }) => [start, values.length]),
      [
        [10, 47],
        [57, 47],
        [104, 6],
      ],
    );
  });

  it('reports the variables that changed since it was last asked', () => {
    bench.ask('getChangedVariables');
    bench.ask('setVariables', { start: X, values: [5, 6, 0, 7] });
    assert.deepEqual(
      bench.ask('getChangedVariables').map(({ words }) => words),
      [
        [X, 2, 5, 6],
        [X + 3, 1, 7],
      ],
    );
  });

  for (const [firmware, left] of [
    [9, 1000],
    [10, 0],
  ]) {
    it(`keeps driving after a stop, and on firmware ${firmware} has a target of ${left} after a reset`, () => {
      bench = new ThymioBench({ firmware });
      write('motor.left.target', [2000]);
      bench.ask('stop');
      assert.equal(bench.targets.left, 1000);
      bench.ask('reset');
      assert.equal(bench.targets.left, left);
      assert.deepEqual(bench.read(addressOf('_fwversion')), [firmware]);
    });
  }

  it("raises local events at the firmware's rates", () => {
    const rates = { motor: 100, buttons: 20, acc: 16, prox: 10, temperature: 1, timer0: 1000, timer1: 8 };
    bench.run(Object.fromEntries(Object.keys(rates).map((event, index) => [event, increment(X + index)])));
    write('timer.period', [1, 125]);
    bench.advance(1);
    assert.deepEqual(bench.read(X, 7), Object.values(rates));
  });

  it('restarts a timer when its period changes', () => {
    bench.run({ timer0: increment(X) });
    write('timer.period', [100]);
    bench.advance(0.09);
    write('timer.period', [50]);
    bench.advance(0.04);
    assert.deepEqual(bench.read(X), [0]);
    bench.advance(0.01);
    assert.deepEqual(bench.read(X), [1]);
  });

  it('overwrites its sensor variables before `prox`', () => {
    bench.run({
      prox: [emit(0, addressOf('prox.horizontal'), 7), emit(1, addressOf('prox.ground.delta'), 2)],
    });
    write('prox.horizontal', [99]);
    bench.advance(0.1);
    assert.deepEqual(
      bench.sent.slice(-2).map(({ args }) => args),
      [
        [1, 2, 3, 4, 5, 6, 7],
        [800, 100],
      ],
    );
  });

  it('lets a user event, but no local one, replace a handler', () => {
    bench.run({
      init: instruction(Opcode.jump, 0),
      3: emit(4, addressOf('event.source'), 3),
      tap: increment(X),
    });
    bench.node.tap();
    bench.node.tap();
    bench.advance(0.1);
    assert.deepEqual(bench.read(X), [0]);
    assert.deepEqual(types(bench.ask('userEvent', { id: 3, source: 9, args: [-5, 6] })), ['eventKilled']);
    bench.advance(0.01);
    assert.deepEqual(bench.sent.at(-1), { type: 'userEvent', source: 1, id: 4, args: [9, -5, 6] });
    assert.deepEqual(bench.read(X), [1]);
  });

  it('arms one event in step mode and ignores the next', () => {
    bench.load({ 0: increment(X) });
    assert.deepEqual(types(bench.ask('userEvent', { id: 0, args: [] })), ['executionState']);
    assert.deepEqual(bench.ask('userEvent', { id: 0, args: [] }), []);
  });

  it('sends and hears prox.comm only while that is on', () => {
    bench.run({ 0: callWith('prox.comm.enable', 1), 'prox.comm': increment(X) });
    write('prox.comm.tx', [42]);
    for (const heard of [0, 1]) {
      bench.advance(0.2);
      bench.node.hear(7, [0, 0, 3000, 0, 0, 0, 0]);
      assert.deepEqual(bench.read(X), [heard]);
      bench.ask('userEvent', { id: 0, args: [] });
    }
    assert.deepEqual(bench.transmitted, [42, 42]);
    assert.deepEqual([...bench.node.variable('prox.comm.rx')], [7]);
    assert.deepEqual([...bench.node.variable('prox.comm.rx._payloads')], [0, 0, 7, 0, 0, 0, 0]);
  });

  it('sends no negative prox.comm value, and none above the firmware’s highest', () => {
    bench.run({ init: callWith('prox.comm.enable', 1) });
    for (const value of [-1, 2048, 30_000]) {
      write('prox.comm.tx', [value]);
      bench.advance(0.1);
    }
    assert.deepEqual(bench.transmitted, [2048, 2056]);
  });

  it('finishes a tone after its length, and has no SD card', () => {
    bench.run({ init: callWith('sound.freq', 440, 30), 'sound.finished': increment(X) });
    bench.advance(0.49);
    assert.deepEqual(bench.read(X), [0]);
    bench.advance(1);
    assert.deepEqual(bench.read(X), [1]);
    assert.deepEqual(bench.native('sd.open', [1], [0]).arrays[1], [-1]);
  });

  it('refuses to write flash that its hardware lacks', () => {
    assert.match(bench.ask('writeBytecode')[0].text, /no flash/);
    assert.match(bench.native('_system.settings.flash').error.text, /no flash/);
  });

  it('stops its wheels and forgets a program that restarts it', () => {
    const drive = [push(100), store(addressOf('motor.left.target'))];
    bench.run({ init: [drive, callWith('_system.reboot')], motor: drive });
    bench.advance(0.1);
    assert.equal(bench.targets.left, 0);
  });

  it('lights LEDs by native and by variable, until a reset', () => {
    bench.run({ init: [callWith('leds.buttons', 0, 99, 0, 0), callWith('_leds.set', 31, 8)] });
    write('leds.top', [0, 16, 8]);
    const lit = () => [...bench.node.leds.intensities.entries()].filter(([, intensity]) => intensity > 0);
    assert.deepEqual(lit(), [
      [0, 0.5],
      [6, 1],
      [14, 0.25],
    ]);
    assert.deepEqual(bench.node.leds.topColor, [0, 0.5, 0.25]);
    bench.ask('reset');
    assert.deepEqual(lit(), []);
  });

  it("reaches each of RobWorld's LEDs through the natives", () => {
    const intensities = Array.from({ length: LED_COUNT }, (_, index) => (index + 1) / 32);
    const leds = new Leds();
    for (const native of LED_NATIVE_NAMES) leds.set(native, ledArguments(native, intensities));
    assert.deepEqual(leds.intensities, intensities);
  });
});
