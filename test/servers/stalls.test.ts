import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Access } from '../../src/servers/access.js';
import { startRobWorldServer } from '../../src/servers/robworld/server.js';
import { startWebServer } from '../../src/servers/web/server.js';
import { afterTest } from '../support/processes.js';
import { startRig } from '../support/rig.js';
import { LineClient } from '../support/robworld-client.js';
import { epuck, thymio } from '../support/worlds.js';

const line = (request) => `${JSON.stringify(request)}\n`;
const SET_SPEED = { cmd: 'setSpeed', leftSpeed: 4, rightSpeed: 4 };
const HTTP_SPEED = `GET /R?${JSON.stringify(SET_SPEED)} HTTP/1.0\r\n\r\n`;
const FIX = '{"pos": [20, 20], "angle": 0}';
const HTTP_FIX = `PUT /api/robots/R/pose HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: ${FIX.length}\r\n\r\n${FIX}`;

async function serve() {
  const rig = await startRig([epuck('R', 50, 100), thymio('V', 50, 50)], { real: { R: {} } });
  // As on a busy machine, what a server puts off to its next turn waits for a step of the arena.
  const clock = {
    now: () => rig.clock.now(),
    after: (wait, action) => rig.clock.after(Math.max(wait, 0.01), action),
  };
  const endpoint = { host: '127.0.0.1', port: 0 };
  const context = { ...rig, clock, access: new Access() };
  const robWorld = await startRobWorldServer(endpoint, context);
  const web = await startWebServer({ ...endpoint, ...context, source: rig.bridge, controls: rig.bridge });
  afterTest(() => (robWorld.close(), web.close()));
  return {
    ...rig,
    port: robWorld.port,
    webPort: web.port,
    async stall() {
      rig.freeze(1.6);
      await rig.clock.advance(1.599);
    },
    async untilServed(promise) {
      let done = false;
      void promise.finally(() => (done = true));
      while (!done) await rig.clock.advance(0.01);
      return promise;
    },
  };
}

function request(port, bytes) {
  const socket = connect(port, '127.0.0.1');
  socket.write(bytes);
  return text(socket);
}

describe('more requests from a stall than can be read at once', () => {
  const queue = (port, bytes) => Promise.all(Array.from({ length: 150 }, () => request(port, bytes)));

  it('move no real robot if each is an HTTP request for a speed', async () => {
    const { stall, untilServed, port, state } = await serve();
    await stall();
    await untilServed(queue(port, HTTP_SPEED));
    assert.deepEqual([state('R').command, state('R').limit], [[0, 0], 'control loop stalled']);
  });

  it('move no twin if each is a pose fix', async () => {
    const { stall, untilServed, webPort, state } = await serve();
    await stall();
    const replies = await untilServed(queue(webPort, HTTP_FIX));
    assert.deepEqual([replies.every((reply) => /stalled/.test(reply)), state('R').pos], [true, [50, 100]]);
  });

  for (const [kind, names, command, count] of [
    ['speeds', 'R', SET_SPEED, 5000],
    [
      'steps, more than the daemon reads ahead',
      ['R'],
      `${' '.repeat(20_000)}{"cmd":"step","seconds":0.05,"speeds":{"R":[4,4]}}`,
      80,
    ],
  ]) {
    it(`move no real robot if they are lines of ${kind}`, async () => {
      const { stall, untilServed, port, bridge } = await serve();
      const client = await LineClient.to(port, names);
      const obeyed = [];
      bridge.on('event', (event) => event.kind === 'command' && obeyed.push(event));
      await stall();
      client.socket.write((typeof command === 'string' ? `${command}\n` : line(command)).repeat(count));
      const readAll = async () => {
        for (let read = 0; read < count; read++) assert.doesNotMatch(await client.line(), /error/);
      };
      await untilServed(readAll());
      assert.deepEqual(obeyed, []);
    });
  }
});

describe('a real robot after a stall', () => {
  it('obeys a client that sends one HTTP request after another', async () => {
    const { stall, clock, port, state } = await serve();
    await stall();
    for (let count = 0; count < 30; count++) {
      await request(port, HTTP_SPEED);
      await nextTurn();
      await clock.advance(0.01);
    }
    assert.deepEqual(state('R').command, [4, 4]);
  });

  for (const [kind, names, command, count] of [
    ['speeds', 'V', SET_SPEED, 20_000],
    ['steps', ['V'], { cmd: 'step', seconds: 0.1 }, 50_000],
  ]) {
    it(`obeys although a virtual robot’s client still has a backlog of ${kind}`, async () => {
      const { stall, clock, port, drive, state } = await serve();
      const client = await LineClient.to(port, names);
      await stall();
      client.socket.write(line(command).repeat(count));
      await clock.advance(1);
      drive('R', 4);
      assert.deepEqual(state('R').command, [4, 4]);
    });
  }
});
