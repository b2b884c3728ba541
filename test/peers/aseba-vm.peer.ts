import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { SerialPort } from 'serialport';
import { Decoder, encode } from '../../src/aseba/codec.js';
import { DescriptionCollector } from '../../src/aseba/description.js';
import { BinaryOperator, instruction, Opcode, WHEN_BIT } from '../../src/aseba/opcodes.js';
import { EmulatedThymio } from '../../src/devices/thymio/emulator/thymio.js';
import { toInt16 } from '../../src/support/numbers.js';
import { Random } from '../../src/support/random.js';
import { startMassloader, writeAesl } from '../support/aseba-tools.js';
import { startPlayground } from '../support/playground.js';
import { afterTest, eventually } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import {
  binary,
  call,
  emit,
  increment,
  load,
  program,
  push,
  store,
  ThymioBench,
} from '../support/thymio-bench.js';

/** Words that are free on both VMs. Programs work on these, and on a loop counter just past them. */
const START = 200;
const COUNT = 200;
const FINISHED = 0;
const ENDINGS = ['userEvent', 'divisionByZero', 'arrayOutOfBounds', 'nodeError'];

/** Debian interpolates short tables where we round the true value. In units of 1/32768, of 1 or of pi. */
const TOLERANCE = { 'math.sin': 2, 'math.cos': 2, 'math.atan2': 16, 'math.rot2': 2 };

async function debianVm() {
  const { path } = await startPlayground();
  const port = new SerialPort({ path, baudRate: 115200 });
  afterTest(() => new Promise((closed) => port.close(closed)));
  const decoder = new Decoder();
  const inbox = [];
  port.on('data', (bytes) => inbox.push(...decoder.push(bytes)));
  const send = (message) => port.write(encode({ target: 1, ...message }));
  const collector = new DescriptionCollector();
  send({ type: 'getNodeDescription', version: 5 });
  const description = await eventually(() => inbox.splice(0).map(collector.add, collector).find(Boolean));
  return { description, inbox, send };
}

function ourVm(options = {}) {
  const bench = new ThymioBench({ budget: 1e6, ...options });
  return {
    description: bench.description,
    inbox: bench.sent,
    send: (message) => bench.ask(message.type, message),
  };
}

/** Runs the init handler that `build` makes for this VM's description, and tells how it ended. */
async function outcome({ description, inbox, send }, build, values) {
  inbox.length = 0;
  const words = program(description, { init: [build(description), emit(FINISHED)] });
  for (let start = 0; start < words.length; start += 256)
    send({ type: 'setBytecode', start, words: words.slice(start, start + 256) });
  send({ type: 'setVariables', start: START, values });
  send({ type: 'run' });
  const { type, pc } = await eventually(() => inbox.find(({ type }) => ENDINGS.includes(type)));
  send({ type: 'getVariables', start: START, count: COUNT });
  const read = () => inbox.flatMap((message) => (message.type === 'variables' ? message.values : []));
  await eventually(() => read().length === COUNT);
  return { type, pc, variables: read() };
}

class Dice {
  constructor(seed) {
    this.random = new Random(seed);
  }

  below = (limit) => Math.floor(this.random.uniform(0, limit));
  pick = (items) => items[this.below(items.length)];
  times = (count, make) => Array.from({ length: count }, make);
  address = (length = 1) => START + this.below(COUNT - length + 1);
  value = () =>
    this.pick([this.below(65536) - 32768, this.below(41) - 20, this.pick([-32768, -1, 0, 1, 32767])]);

  /** The operator and its operands. Most divisors are made odd, so that most programs get to their end. */
  operation(depth) {
    const operator = this.pick(Object.values(BinaryOperator));
    const divides = operator === BinaryOperator.divide || operator === BinaryOperator.modulo;
    const odd = divides && this.random.chance(0.95) ? [push(1), binary(BinaryOperator.bitOr)] : [];
    return [operator, [this.expression(depth), this.expression(depth), odd]];
  }

  /** An index into an array of 8, which now and then is out of bounds. */
  element(opcode, depth) {
    const mask = this.random.chance(0.97) ? 7 : -1;
    const index = [this.expression(depth), push(mask), binary(BinaryOperator.bitAnd)];
    return [index, instruction(opcode, this.address(8)), 8];
  }

  expression(depth) {
    switch (this.below(depth > 0 ? 6 : 2)) {
      case 0:
        return push(this.value());
      case 1:
        return load(this.address());
      case 2:
        return [this.expression(depth - 1), instruction(Opcode.unary, this.below(3))];
      case 3:
        return this.element(Opcode.loadIndirect, depth - 1);
      default: {
        const [operator, operands] = this.operation(depth - 1);
        return [operands, binary(operator)];
      }
    }
  }

  statement(depth) {
    switch (this.below(depth > 0 ? 4 : 2)) {
      case 0:
        return [this.expression(3), store(this.address())];
      case 1:
        return [this.expression(2), this.element(Opcode.storeIndirect, 1)];
      default: {
        const [operator, operands] = this.operation(1);
        const [then, otherwise] = this.times(2, () => this.statement(depth - 1).flat(Infinity));
        const branch = instruction(Opcode.branch, operator | this.pick([0, WHEN_BIT]));
        return [
          operands,
          branch,
          then.length + 3,
          then,
          instruction(Opcode.jump, otherwise.length + 1),
          otherwise,
        ];
      }
    }
  }

  /** A subroutine at address 4, called three times from a loop, so that each `when` has a past. */
  program() {
    const counter = START + COUNT;
    const body = [this.times(8, () => this.statement(2)), instruction(Opcode.subroutineReturn)].flat(
      Infinity,
    );
    const loop = [instruction(Opcode.subroutineCall, 4), increment(counter), load(counter), push(3)].flat(
      Infinity,
    );
    const repeat = [instruction(Opcode.branch, BinaryOperator.greaterOrEqual), -loop.length & 0xffff];
    return [instruction(Opcode.jump, body.length + 1), body, push(0), store(counter), loop, repeat];
  }

  /** Arguments anywhere in memory, so they sometimes overlap. */
  argumentsOf({ parameters }) {
    const length = 1 + this.below(12);
    return parameters.map(({ size }) => (size > 0 ? size : length)).map((size) => [this.address(size), size]);
  }
}

describeWithPeers("Our Aseba VM beside Debian's", () => {
  let debian;
  beforeEach(async () => (debian = await debianVm()));

  async function compare(build, values, label) {
    const theirs = await outcome(debian, build, values);
    assert.deepEqual(await outcome(ourVm(), build, values), theirs, label);
    return theirs;
  }

  it('has every variable, event and native that Debian has, with the same sizes', () => {
    const shapes = ({ variables, events, natives }) => [
      ...variables.map(({ name, size }) => `${name}[${size}]`),
      ...events.map(({ name }) => `onevent ${name}`),
      ...natives.map(({ name, parameters }) => `${name}(${parameters.map(({ size }) => size)})`),
    ];
    const ours = shapes(ourVm().description);
    assert.deepEqual(
      shapes(debian.description).filter((shape) => !ours.includes(shape)),
      [],
    );
  });

  it('ends 150 random programs with the same variables, or the same error at the same place', async () => {
    const endings = new Set();
    for (let seed = 1; seed <= 150; seed++) {
      const dice = new Dice(seed);
      const code = dice.program();
      endings.add((await compare(() => code, dice.times(COUNT, dice.value), `seed ${seed}`)).type);
    }
    assert.deepEqual([...endings].sort(), ['arrayOutOfBounds', 'divisionByZero', 'userEvent']);
  });

  it('gives the same results for the exact math natives', async () => {
    const isExact = ({ name }) => name.startsWith('math.') && !(name in TOLERANCE) && name !== 'math.rand';
    const natives = debian.description.natives.filter(isExact);
    assert.equal(natives.length, 16);
    const dice = new Dice(1);
    for (const native of natives) {
      // The later rounds have no zero or negative value, which would end a division or a root early.
      for (const value of [dice.value, dice.value, () => 1 + dice.below(32767), () => 1 + dice.below(40)]) {
        const calls = dice.times(12, () => dice.argumentsOf(native));
        const build = (description) => calls.map((args) => call(description, native.name, args));
        await compare(build, dice.times(COUNT, value), native.name);
      }
    }
  });

  it('agrees on trigonometry within the tolerance', async () => {
    const dice = new Dice(2);
    const thirds = (count) => dice.times(count, (_, index) => [START + 66 * index, 66]);
    const calls = {
      'math.sin': [thirds(2)],
      'math.cos': [thirds(2)],
      'math.atan2': [thirds(3)],
      'math.rot2': dice.times(40, (_, index) => [0, 2, 4].map((offset) => [START + 5 * index + offset])),
    };
    for (const [name, tolerance] of Object.entries(TOLERANCE)) {
      const build = (description) => calls[name].map((args) => call(description, name, args));
      let worst = 0;
      for (let round = 0; round < 15; round++) {
        // Debian's atan2 is far out when an input is -32768, whose absolute value does not fit in 16 bits.
        const values = dice.times(COUNT, () =>
          Math.max(dice.value(), name === 'math.atan2' ? -32767 : -32768),
        );
        const ours = await outcome(ourVm(), build, values);
        const { variables } = await outcome(debian, build, values);
        const errors = variables.map((value, index) => Math.abs(toInt16(value - ours.variables[index])));
        worst = Math.max(worst, ...errors);
      }
      assert.ok(worst <= tolerance, `${name} differs by ${worst}`);
    }
  });

  it('draws the same random numbers from the same state', async () => {
    const build = (description) => call(description, 'math.rand', [[START, COUNT]]);
    const seed = (await outcome(debian, build, [])).variables.at(-1);
    assert.deepEqual(await outcome(ourVm({ seed }), build, []), await outcome(debian, build, []));
  });

  it('keeps deques word for word the same, and fails on the same call', async () => {
    const capacity = 12;
    const [deque, scalars] = [[START, capacity + 2], START + 20];
    const endings = new Set();
    for (let seed = 1; seed <= 60; seed++) {
      const dice = new Dice(seed);
      const calls = [];
      for (let size = 0; calls.length < 40;) {
        const count = 1 + dice.below(3);
        const index = dice.below(Math.min(size + 1, capacity));
        const [items, at, many] = [
          [START + 40 + dice.below(150), count],
          [scalars + index],
          [scalars + count],
        ];
        const [name, args, growth, fits] = dice.pick([
          ['size', [items], 0, true],
          ['get', [items, at], 0, index + count <= size],
          ['set', [items, at], 0, index + count <= size],
          ['insert', [items, at], count, true],
          ['erase', [at, many], -count, index + count <= size],
          ['push_front', [items], count, true],
          ['push_back', [items], count, true],
          ['pop_front', [items], -count, count <= size],
          ['pop_back', [items], -count, count <= size],
        ]);
        // Debian's insert scrambles the items before an index in the front half. Ours keeps them.
        if (name === 'insert' && index > 0 && index < size >> 1) continue;
        if (!(fits && size + growth <= capacity) && dice.random.chance(0.97)) continue;
        calls.push([`deque.${name}`, [deque, ...args]]);
        size = Math.max(0, size + growth);
      }
      const values = dice.times(COUNT, (_, index) =>
        index < 20 ? 0 : index < 40 ? index - 20 : dice.value(),
      );
      const build = (description) => calls.map(([name, args]) => call(description, name, args));
      endings.add((await compare(build, values, `seed ${seed}`)).type);
    }
    assert.deepEqual([...endings].sort(), ['arrayOutOfBounds', 'userEvent']);
  });
});

describeWithPeers("Debian's asebamassloader and the emulated Thymio", () => {
  const SOURCE = `
    var speeds[2] = [30, 40]
    var queue[6]
    var status
    call math.addscalar(speeds, speeds, 70)
    call deque.push_back(queue, speeds)
    call leds.top(32, 0, 16)
    call sd.open(1, status)
    call sound.system(1)
    onevent sound.finished
      call deque.pop_back(queue, motor.right.target)
    onevent prox
      when prox.horizontal[2] < 1000 do
        motor.left.target = speeds[0] * status
      end`;

  it('compiles a program against its description, which then drives it', async () => {
    // The newest firmware whose protocol Aseba 1.6 accepts.
    const robot = new EmulatedThymio({ firmware: 12, hasCard: false });
    const server = createServer((socket) => {
      robot.connect((bytes) => socket.write(bytes));
      socket.on('data', (bytes) => robot.receive(bytes)).on('error', () => robot.disconnect());
    }).listen(0, '127.0.0.1');
    afterTest(() => server.close());
    await once(server, 'listening');

    const loader = startMassloader(writeAesl(SOURCE), server.address().port);
    await eventually(
      () => (robot.step(), robot.chassis.targets.left !== 0 && robot.chassis.targets.right !== 0),
      () => `the program to run. The loader said:\n${loader.stdout}${loader.stderr}`,
    );
    assert.deepEqual(robot.variable('motor.left.target'), [-100]);
    assert.deepEqual(robot.variable('motor.right.target'), [110]);
    assert.deepEqual(robot.node.leds.topColor, [1, 0, 0.5]);
    assert.equal(robot.flashWrites, 0);
  });
});
