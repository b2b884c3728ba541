import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { WebSocket } from 'ws';
import { Access } from '../../../src/servers/access.js';
import { startTdmServer } from '../../../src/servers/tdm/server.js';
import { COMMANDS, decode, encode, LARGEST_MESSAGE } from '../../../src/servers/tdm/wire/messages.js';
import { decodeWords, encodeNumber, encodeWords, NO_VALUE } from '../../../src/servers/tdm/wire/values.js';
import { afterTest, eventually } from '../../support/processes.js';
import { startRig } from '../../support/rig.js';
import { thymio } from '../../support/worlds.js';

export const DRIVE = 'motor.left.target = 200 motor.right.target = 200';

export const HANDSHAKE = {
  type: 'handshake',
  leastVersion: 1,
  version: 1,
  largestMessage: LARGEST_MESSAGE,
  token: new Uint8Array(),
  isLocalPeer: 0,
  webSocketPort: 0,
  uuid: '',
  password: '',
};

export function framed(bytes) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([length, bytes]);
}

const encodeValue = (value) =>
  value === null ? NO_VALUE : Array.isArray(value) ? encodeWords(value) : encodeNumber(value);
const named = (values) =>
  Object.entries(values).map(([name, value]) => ({ name, value: encodeValue(value) }));

/** A client of a device manager, on TCP or, given `webSocket`'s options, on a WebSocket. */
export class TdmClient {
  heard = [];
  isClosed = false;
  #requests = 0;

  /** `pass` lets a little time pass while the client waits. */
  static async open({ port, webSocketPort }, { webSocket, pass = () => undefined, ...handshake } = {}) {
    const client = new TdmClient();
    client.until = (probe) =>
      eventually(
        async () => probe() || (await pass()),
        () => `${probe}, after ${JSON.stringify(client.heard.slice(-3))}`,
      );
    const hear = (frame) => client.heard.push(decode(frame));
    if (webSocket) {
      const link = new WebSocket(`ws://127.0.0.1:${webSocketPort}`, webSocket).on('message', hear);
      link.on('upgrade', ({ socket }) => (client.socket = socket)).on('error', () => undefined);
      client.write = (bytes) => link.send(bytes);
      await once(link, 'open');
    } else {
      let pending = Buffer.alloc(0);
      client.socket = connect({ host: '127.0.0.1', port, noDelay: true }).on('data', (bytes) => {
        pending = Buffer.concat([pending, bytes]);
        for (let end; pending.length >= 4 && pending.length >= (end = 4 + pending.readUInt32LE());) {
          hear(pending.subarray(4, end));
          pending = pending.subarray(end);
        }
      });
      client.write = (bytes) => client.socket.write(framed(bytes));
    }
    client.socket.on('error', () => undefined).on('close', () => (client.isClosed = true));
    afterTest(() => client.socket.destroy());
    client.write(encode({ ...HANDSHAKE, ...handshake }));
    await client.until(() => client.all('nodes').length > 0 || client.isClosed);
    return client;
  }

  all(type) {
    return this.heard.filter((message) => message.type === type);
  }

  /** Every entry that a robot has had in the lists. */
  entries(name) {
    return this.all('nodes').flatMap(({ nodes }) => nodes.filter((node) => node.name === name));
  }

  ask(type, fields = {}) {
    const request = ++this.#requests;
    this.write(encode({ type, request, ...fields }));
    return this.until(() => this.heard.find((message) => message.request === request));
  }

  /** Requests to one robot. Each gives its answer. */
  robot(name) {
    const { node, group } = this.entries(name).at(-1);
    const ask = (type, fields) => this.ask(type, { node, ...fields });
    const values = (type, id) =>
      this.all(type).flatMap((message) => (message.node === id ? message.values : []));
    const latest = (id) =>
      Object.fromEntries(values('variables', id).map(({ name, value }) => [name, decodeWords(value)]));
    const robot = {
      node,
      group,
      ask,
      statuses: () => this.entries(name).map(({ status }) => status),
      variables: () => latest(node),
      constants: () => latest(group),
      events: () => values('events', node).map(({ name, value }) => [name, ...decodeWords(value)]),
      states: () => this.all('state').filter((message) => message.node === node),
      lock: () => ask('lock'),
      unlock: () => ask('unlock'),
      watch: (flags, id = node) => ask('watch', { flags, node: id }),
      check: (program) => ask('compile', { program, language: 1, options: 1 }),
      load: (program) => ask('compile', { program, language: 1, options: 2 }),
      command: (command) => ask('command', { command: COMMANDS.indexOf(command) }),
      set: (values, id = node) => ask('setVariables', { values: named(values), node: id }),
      emit: (values, id = node) => ask('sendEvents', { values: named(values), node: id }),
      register: (sizes) =>
        ask('registerEvents', {
          events: Object.entries(sizes).map(([name, size]) => ({ name, size, index: 0 })),
        }),
      note: (text) => ask('scratchpad', { pad: node, group: '', language: 1, text, name: '', isDeleted: 0 }),
      breakAt: (...lines) => ask('setBreakpoints', { breakpoints: lines.map((line) => ({ line })) }),
      run: (program) => succeed(robot.lock(), robot.load(program), robot.command('run')),
    };
    return robot;
  }
}

/** Requests that were sent one after another, and must all be granted. */
export async function succeed(...answers) {
  for (const answer of await Promise.all(answers))
    assert.match(answer.type, /^(done|compileSuccess|description)$/, JSON.stringify(answer));
}

/** A device manager in simulated time, for the virtual Thymio "Virtual" and the emulated one "Real". */
export async function serve({ access = new Access(), password, real = {}, ...options } = {}) {
  const elements = [thymio('Virtual', 30, 50), thymio('Real', 30, 150)];
  const rig = await startRig(elements, { real: { Real: real }, arena: { width: 1000 }, ...options });
  const server = await startTdmServer(
    { host: '127.0.0.1', port: 0, webSocketPort: 0, password },
    { ...rig, access },
  );
  afterTest(() => server.close());
  const pass = () => rig.clock.advance(0.02);
  return Object.assign(rig, {
    server,
    client: (clientOptions) => TdmClient.open(server, { pass, ...clientOptions }),
    until: (probe) =>
      eventually(
        async () => probe() || (await pass()),
        () => String(probe),
      ),
    /** Whether the wheels turn, which for "Real" is asked of the emulator. */
    drives: (name) =>
      (name === 'Real' ? rig.targets(name) : rig.state(name).command).some((speed) => speed !== 0),
    logged: (pattern) => assert.match(rig.log.lines.join('\n'), pattern),
  });
}
