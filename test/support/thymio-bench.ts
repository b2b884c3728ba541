import { indexByName } from '../../src/aseba/description.js';
import { INIT_EVENT, instruction, localEventId, Opcode } from '../../src/aseba/opcodes.js';
import { ThymioNode } from '../../src/aseba/thymio/node.js';
import { NOMINAL_PACE } from '../../src/aseba/thymio/pace.js';

// Pieces of bytecode, as nested lists of words.
export const push = (value) =>
  Math.abs(value) < 2048
    ? [instruction(Opcode.smallImmediate, value)]
    : [instruction(Opcode.largeImmediate), value & 0xffff];
export const load = (address) => [instruction(Opcode.load, address)];
export const store = (address) => [instruction(Opcode.store, address)];
export const binary = (operator) => [instruction(Opcode.binary, operator)];
export const emit = (id, address = 0, size = 0) => [instruction(Opcode.emit, id), address, size];
export const increment = (address) => [load(address), push(1), binary(2), store(address)];

/** Calls a native with arguments given as `[address, length]`. */
export function call(description, name, args) {
  const index = indexByName(description.natives, name);
  const { parameters } = description.natives[index];
  const lengths = [-2, -1].flatMap((template) => {
    const position = parameters.findIndex(({ size }) => size === template);
    return position < 0 ? [] : push(args[position][1]);
  });
  return [lengths, args.map(([address]) => push(address)).reverse(), instruction(Opcode.nativeCall, index)];
}

/** Links handlers, keyed by `init`, a local event's name or a user event's number. */
export function program(description, handlers) {
  const table = [1 + 2 * Object.keys(handlers).length];
  const code = [];
  for (const [event, handler] of Object.entries(handlers)) {
    const local = indexByName(description.events, event);
    const id = event === 'init' ? INIT_EVENT : local === undefined ? Number(event) : localEventId(local);
    table.push(id, table[0] + code.length);
    code.push(...[handler].flat(Infinity), instruction(Opcode.stop));
  }
  return [...table, ...code];
}

/** A Thymio node on hardware that only records. */
export class ThymioBench {
  sent = [];
  transmitted = [];
  targets = { left: 0, right: 0 };

  /** `budget` is the VM's steps in 10 ms. */
  constructor({ budget = 2000, ...options } = {}) {
    this.node = new ThymioNode(
      {
        send: (message) => this.sent.push(message),
        drive: (targets) => (this.targets = targets),
        speeds: () => this.targets,
        infrared: () => ({ proximity: [1, 2, 3, 4, 5, 6, 7], ground: [800, 100] }),
        transmit: (value) => this.transmitted.push(value),
      },
      { pace: { ...NOMINAL_PACE, stepTime: 10_000 / budget }, ...options },
    );
    this.description = this.node.description;
  }

  /** Returns the replies. */
  ask(type, fields = {}) {
    const before = this.sent.length;
    const isBroadcast = ['listNodes', 'getDescription', 'userEvent'].includes(type);
    this.node.receive({ type, source: 0, ...(!isBroadcast && { target: this.node.id }), ...fields });
    return this.sent.slice(before);
  }

  load(handlers) {
    return this.ask('setBytecode', { start: 0, words: program(this.description, handlers) });
  }

  /** Returns what the node says after it has confirmed that it runs. */
  run(handlers) {
    this.load(handlers);
    return this.ask('run').slice(1);
  }

  read(start, count = 1) {
    return this.ask('getVariables', { start, count }).flatMap(({ values }) => values);
  }

  /** Runs one native on these arrays, and returns them as it left them, with any error. */
  native(name, ...arrays) {
    // A step renews the VM's budget.
    this.node.advance(10_000);
    let free = 200;
    const args = arrays.map(({ length }) => [(free += length) - length, length]);
    this.load({ init: call(this.description, name, args) });
    this.ask('setVariables', { start: 200, values: arrays.flat() });
    const [, error] = this.ask('run');
    return { arrays: args.map(([address, length]) => this.read(address, length)), error };
  }

  advance(seconds) {
    for (let step = 0; step < Math.round(seconds * 100); step++) this.node.advance(10_000);
  }
}
