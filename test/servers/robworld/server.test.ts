import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { parseDeviceSpec } from '../../../src/devices/address.js';
import { Access } from '../../../src/servers/access.js';
import { startRobWorldServer } from '../../../src/servers/robworld/server.js';
import { Random } from '../../../src/support/random.js';
import { assertNear } from '../../support/assertions.js';
import { afterTest, eventually } from '../../support/processes.js';
import { startRig, StrangerAccess } from '../../support/rig.js';
import { LineClient } from '../../support/robworld-client.js';
import { epuck, thymio } from '../../support/worlds.js';

const ELEMENTS = [
  thymio('T', 185, 100),
  epuck('E', 100, 100),
  { type: 'marxbot', name: 'M', x: 50, y: 150 },
  thymio('Ñandú 1+1?', 50, 50),
  thymio('R', 100, 30),
];
const SET_SPEED = '{%22cmd%22:%22setSpeed%22,%22leftSpeed%22:3,%22rightSpeed%22:4}';

async function serve(access = new Access()) {
  const rig = await startRig(ELEMENTS, { real: { R: {} } });
  const server = await startRobWorldServer({ host: '127.0.0.1', port: 0 }, { ...rig, access });
  afterTest(() => server.close());
  return {
    ...rig,
    server,
    port: server.port,
    to: (name, options) => LineClient.to(server.port, name, options),
    /** Waits for something on a real socket that needs simulated time to pass. */
    async passingTime(promise) {
      let done = false;
      promise.finally(() => (done = true)).catch(() => undefined);
      await eventually(() => rig.clock.advance(0.05).then(() => done));
      return promise;
    },
    async get(path, headers = {}, method = 'GET') {
      const [response] = await once(
        request({ host: '127.0.0.1', port: server.port, path, headers, method }).end(),
        'response',
      );
      const body = JSON.parse(Buffer.concat(await response.toArray()).toString());
      return { status: response.statusCode, headers: response.headers, body };
    },
  };
}

describe('the RobWorld line protocol', () => {
  it('gives each type of robot its own readings', async () => {
    const { to } = await serve();
    const lengths = async (name) => {
      const reply = await (await to(name)).getSensors();
      return Object.fromEntries(Object.entries(reply).map(([key, value]) => [key, value.length ?? value]));
    };
    const common = { pos: 2, angle: 0, speed: 2 };
    const infrared = (count) => ({ proximitySensorValues: count, proximitySensorDistances: count });
    assert.deepEqual(await lengths('T'), { ...common, ...infrared(7), groundSensorValues: 2 });
    assert.deepEqual(await lengths('E'), { ...common, ...infrared(8) });
    assert.deepEqual(await lengths('M'), { ...common, virtualBumpers: 24 });
    assert.deepEqual(await lengths('R'), {
      ...common,
      ...infrared(7),
      groundSensorValues: 2,
      device: { state: 'online' },
    });
    assertNear(
      (await (await to('T', { observe: true })).getSensors()).proximitySensorDistances[2],
      7.05,
      0.01,
    );
  });

  it('reports the command unclamped, takes what is missing or null as 0, and ignores other fields', async () => {
    const { to, clock } = await serve();
    const client = await to('E');
    assert.deepEqual(await client.setSpeed(1000, 1e308), {});
    await clock.advance(1);
    const { speed, pos } = await client.getSensors();
    assert.deepEqual(speed, [1000, 1e308]);
    assertNear(pos, [112.8, 100], 0.2);
    assert.deepEqual(await client.ask({ cmd: 'setLedsIntensity', leds: null }), {});
    await client.ask({ cmd: 'setSpeed', leftSpeed: null, note: '[{'.repeat(100) });
    assert.deepEqual((await client.getSensors()).speed, [0, 0]);
  });

  it('sets LEDs by index, on real robots too', async () => {
    const { to, state, emulators, clock } = await serve();
    const [thymioClient, epuckClient] = [await to('R'), await to('E')];
    await thymioClient.ask({ cmd: 'setLedsIntensity', leds: [0, 7, -1, 0, 0, 0, 0, 0.5] });
    await thymioClient.ask({ cmd: 'setLedRing', estado: true });
    await epuckClient.ask({ cmd: 'setLedRing', estado: -3 });
    await clock.advance(0.3);
    assert.deepEqual(state('R').leds.slice(0, 9), [1, 1, 0, 0, 0, 0, 0, 0.5, 0]);
    assert.deepEqual(emulators.R.node.leds.intensities.slice(0, 9), [1, 1, 0, 0, 0, 0, 0, 0.5, 0]);
    assert.deepEqual(state('E').leds, [1]);
  });

  it('sends camera images as a length and bytes, with no newline', async () => {
    const { to } = await serve();
    for (const [name, length] of [
      ['E', 240],
      ['T', 0],
    ]) {
      const client = await to(name);
      client.socket.write('{"cmd":"getCameraImage"}\n');
      assert.equal((await client.bytes(4)).readUInt32BE(), length);
      assert.deepEqual([...(await client.bytes(length)).subarray(0, 4)], length ? [255, 255, 255, 255] : []);
      assert.deepEqual(await client.setSpeed(0, 0), {});
    }
  });

  it('answers pipelined requests in order, however they are cut, and also after a half close', async () => {
    const { port, passingTime } = await serve();
    const requests = Array.from(
      { length: 300 },
      (_, n) => `{"cmd":"setSpeed","leftSpeed":${n}}\r\n{"cmd":"getSensors"}\n`,
    );
    const bytes = Buffer.from(`{"connect":"Ñandú 1+1?"}\n${requests.join('')}`);
    const [client, random] = [new LineClient(port), new Random(1)];
    for (let at = 0, size = 13; at < bytes.length; at += size, size = Math.ceil(random.uniform(0, 5000))) {
      await new Promise((written) => client.socket.write(bytes.subarray(at, at + size), written));
    }
    client.socket.end();
    await passingTime(client.ended);
    assert.equal(await client.line(), '{"type":"thymio2"}\n');
    for (let n = 0; n < 300; n++) {
      assert.equal(await client.line(), '{}\n');
      assert.equal(JSON.parse(await client.line()).speed[0], n);
    }
  });

  it('stops a robot whose client leaves, and lets it reconnect at once', async () => {
    const { to, passingTime } = await serve();
    for (let round = 0; round < 30; round++) {
      const client = await passingTime(to('R'));
      assert.deepEqual((await client.getSensors()).speed, [0, 0]);
      await client.setSpeed(5, 5);
      client.socket[round % 2 ? 'destroy' : 'resetAndDestroy']();
    }
  });

  it('lets observers read a held robot without keeping it alive, but not drive it', async () => {
    const { to, clock, targets } = await serve();
    await (await to('R')).setSpeed(2, 2);
    const observer = await to('R', { observe: true });
    await clock.advance(4);
    assert.deepEqual((await observer.getSensors()).speed, [2, 2]);
    await clock.advance(1.1);
    assert.deepEqual(targets('R'), [0, 0]);
    assert.match((await observer.setSpeed(1, 1)).error, /only observe/);
  });

  it('lets a stranger drive virtual robots and read physical ones, and names --allow', async () => {
    const { to, state } = await serve(new StrangerAccess());
    assert.deepEqual(await (await to('T')).setSpeed(1, 1), {});
    const client = await to('R');
    assert.equal((await client.getSensors()).device.state, 'online');
    assert.equal(state('R').controller, null);
    assert.match((await client.setSpeed(1, 1)).error, /--allow 127\.0\.0\.1/);
    assert.deepEqual(state('R').command, [0, 0]);
  });

  it('limits the connections of one address, and still serves another', async () => {
    const { port, server, to } = await serve();
    const greedy = [];
    while (greedy.length < 2048) {
      greedy.push(...Array.from({ length: 256 }, () => new LineClient(port)));
      await eventually(() => server.clientCount === greedy.length);
    }
    assert.match(await new LineClient(port).line(), /127.0.0.1 has 2048 connections already/);
    await to('T', { localAddress: '127.0.0.2' });
    greedy[0].socket.destroy();
    await eventually(() => server.clientCount === 2048);
    await to('E');
  });

  it('tells a client whose robot was released', async () => {
    const { to, bridge } = await serve();
    const client = await to('T');
    bridge.release('T');
    assert.match(await client.line(), /"error":".*released/);
    await client.ended;
  });

  const CONNECT = '{"connect":"R"}\n{"cmd":"setSpeed","leftSpeed":5}\n';
  for (const [fault, sent, message] of [
    ['bad JSON', `${CONNECT}{"cmd":\n`, /not valid JSON/],
    ['an empty line', `${CONNECT}\n`, /not valid JSON/],
    ['an unknown robot', '{"connect":"t"}\n', /no robot "t". Did you mean "T"/],
    ['a name that is no text', '{"connect":{}}\n', /"connect" is \{\}, but it must be text/],
    ['a long foreign name', `{"connect":"${'ロボ'.repeat(1000)}"}\n`, /no robot/],
    ['a busy robot', '{"connect":"E"}\n', /busy: RobWorld client/],
    ['a command first', '{"cmd":"getSensors"}\n', /Begin with \{"connect"/],
    ['an unknown command', `${CONNECT}{"cmd":"setspeed"}\n`, /Did you mean "setSpeed"/],
    ['a second connect', `${CONNECT}{"connect":"T"}\n`, /"cmd" is missing/],
    [
      'text for a speed',
      `${CONNECT}{"cmd":"setSpeed","leftSpeed":"5"}\n`,
      /"leftSpeed" is "5", but it must be a finite number/,
    ],
    ['an infinite speed', `${CONNECT}{"cmd":"setSpeed","leftSpeed":1e999}\n`, /finite number/],
    [
      'deep nesting',
      `${CONNECT}{"cmd":${'['.repeat(4000)}${']'.repeat(4000)}}\n`,
      /"cmd" is \[{80}\.{3}, but/,
    ],
    ['a list', `${CONNECT}[]\n`, /one JSON object/],
    ['an endless line', `${CONNECT}{${' '.repeat(300_000)}`, /longer than 8192 bytes/],
    ['silence', '', /within 30 s/],
  ]) {
    it(`answers ${fault} with an error, stops the robot, and disturbs nobody else`, async () => {
      const { to, port, state, passingTime, server, clock } = await serve();
      const other = await to('E');
      await other.setSpeed(1, 2);
      const client = new LineClient(port);
      client.socket.write(sent);
      if (sent === '') await eventually(() => server.clientCount === 2).then(() => clock.advance(30));
      await passingTime(client.ended);
      let line = await client.line();
      while (!line.includes('error')) line = await client.line();

      assert.match(JSON.parse(line).error, message);
      assert.match(line, /^[ -~]{1,1534}\n$/);
      assert.deepEqual([state('R').command, state('R').controller], [[0, 0], null]);
      assert.deepEqual((await other.getSensors()).speed, [1, 2]);
    });
  }

  it('drops a client that never reads, and frees its robot', async () => {
    const { to, state, clock, log } = await serve();
    const client = await to('M');
    await client.setSpeed(5, 5);
    client.socket.pause().write('{"cmd":"getSensors"}\n'.repeat(200_000));
    await eventually(() => clock.advance(0.5).then(() => state('M').controller === null));
    assert.deepEqual(state('M').command, [0, 0]);
    assert.match(log.lines.at(-1), /replies are not being read/);
  });
});

describe('the RobWorld HTTP form', () => {
  it('runs one command, whose speed outlives the request', async () => {
    const { get, to } = await serve();
    const { status, headers, body } = await get(`/T?${SET_SPEED}`, { Origin: 'https://example.org' });
    assert.deepEqual([status, body], [200, [{ type: 'thymio2' }, {}]]);
    assert.equal(headers['access-control-allow-origin'], '*');
    assert.deepEqual((await get('/T?{%22cmd%22:%22getSensors%22}')).body[1].speed, [3, 4]);
    assert.deepEqual((await (await to('T')).getSensors()).speed, [3, 4]);
  });

  it('decodes names and commands, and has the camera', async () => {
    const { get, state } = await serve();
    const command = '{"cmd": "setSpeed", "leftSpeed": 1e+1}';
    for (const query of [
      encodeURIComponent(command),
      String(new URLSearchParams({ '': command })).slice(1),
    ]) {
      assert.equal((await get(`/${encodeURIComponent('Ñandú 1+1?')}?${query}`)).status, 200);
      assert.deepEqual(state('Ñandú 1+1?').command, [10, 0]);
    }
    assert.equal((await get('/E?{%22cmd%22:%22getCameraImage%22}')).body[1].length, 60);
    assert.deepEqual((await get('/E?')).body, [{ type: 'epuck' }]);
  });

  it('refuses with a status and an error', async () => {
    const { get, to } = await serve();
    await to('E');
    for (const [path, message] of [
      ['/X?', /no robot/],
      ['/E?', /busy/],
      ['/T', /no command/],
      ['/T?{%', /not valid JSON/],
    ]) {
      const { status, body } = await get(path);
      assert.equal(status, 400);
      assert.match(body[0].error, message);
    }
    assert.equal((await get(`/T?${SET_SPEED}`, {}, 'POST')).status, 405);
  });

  for (const [what, sent, status, body] of [
    ['bare newlines', `GET /T?${SET_SPEED} HTTP/1.1\n\n`, 400, /^\[\{"error":".*CR LF/],
    ['bytes after the request', 'GET /T? HTTP/1.1\r\n\r\nmore', 200, /^\[\{"type":"thymio2"\}\]$/],
    ['a raw space', 'GET /T?{"cmd": "getSensors"} HTTP/1.1\r\n\r\n', 400, /^\[\{"error":".*Percent-encode/],
    ['an endless address', `GET /T?${'x'.repeat(20_000)}`, 400, /^\[\{"error":".*very long/],
    ['what is no HTTP', 'HELLO\n', 400, /^\[\{"error":".*no valid HTTP/],
  ]) {
    it(`answers ${what} with status ${status} and a list`, async () => {
      const socket = connect((await serve()).port, '127.0.0.1');
      socket.write(sent);
      const [head, text] = Buffer.concat(await socket.toArray())
        .toString()
        .split('\r\n\r\n');
      assert.ok(head.startsWith(`HTTP/1.1 ${status}`), head);
      assert.match(text, body);
    });
  }

  it('moves a physical robot only until the command timeout', async () => {
    const { get, clock, targets } = await serve();
    await get(`/R?${SET_SPEED}`);
    await clock.advance(4);
    await get('/R?{%22cmd%22:%22getSensors%22}');
    await clock.advance(4);
    assertNear(targets('R'), [3, 4], 0.05);
    await clock.advance(1.1);
    assert.deepEqual(targets('R'), [0, 0]);
  });

  for (const [from, headers, status] of [
    ['another site', { Origin: 'https://example.org' }, 403],
    ['a sandboxed page', { Origin: 'null' }, 403],
    ['an image on another site', { 'Sec-Fetch-Site': 'cross-site' }, 403],
    ['an image that names its page', { Referer: 'http://example.org/page' }, 403],
    ['an image that hides its page', { 'User-Agent': 'Mozilla/5.0' }, 403],
    ['a rebound name', { Host: 'example.org:44444', 'Sec-Fetch-Site': 'same-origin' }, 403],
    ['a look-alike of an allowed site', { Origin: 'https://snap.berkeley.edu.example.org' }, 403],
    ['an allowed site', { Origin: 'https://snap.berkeley.edu', 'Sec-Fetch-Site': 'cross-site' }, 200],
    ['a page on this machine', { Origin: 'http://localhost:8000', 'Sec-Fetch-Site': 'cross-site' }, 200],
    ['the address bar', { 'User-Agent': 'Mozilla/5.0', 'Sec-Fetch-Site': 'none' }, 200],
  ]) {
    it(`${status === 200 ? 'takes' : 'refuses'} a command for a physical robot from ${from}`, async () => {
      const { get, state } = await serve(new Access({ allowOrigin: ['https://snap.berkeley.edu/'] }));
      const reply = await get(`/R?${SET_SPEED}`, headers);
      assert.equal(reply.status, status);
      assert.deepEqual(state('R').command, status === 200 ? [3, 4] : [0, 0]);
      if (status === 403) assert.match(reply.body[0].error, /--allow-origin/);
    });
  }

  it('names --allow to a stranger', async () => {
    const { get } = await serve(new StrangerAccess());
    assert.match((await get(`/R?${SET_SPEED}`)).body[0].error, /--allow 127/);
  });

  for (const [reader, isAllowed, targets] of [
    ['the driver', true, [3, 4]],
    ['a stranger', false, [0, 0]],
  ]) {
    it(`counts reads by ${reader} as ${isAllowed ? 'a' : 'no'} sign that a real robot’s driver is alive`, async () => {
      const access = new Access();
      const rig = await serve(access);
      await rig.get(`/R?${SET_SPEED}`);
      access.mayMove = () => isAllowed;
      for (let second = 0; second < 6; second++) {
        await rig.get('/R?{%22cmd%22:%22getSensors%22}');
        await rig.clock.advance(1);
      }
      assertNear(rig.targets('R'), targets, 0.05);
    });
  }
});

describe('a stranger’s hold on a virtual robot', () => {
  for (const [form, drive] of [
    ['HTTP', ({ get }) => get(`/E?${SET_SPEED}`)],
    ['the line protocol', async ({ to }) => (await to('E')).setSpeed(3, 4)],
  ]) {
    it(`by ${form} ends when that robot becomes physical`, async () => {
      const stage = await serve(new StrangerAccess());
      await drive(stage);
      assert.deepEqual(stage.state('E').command, [3, 4]);
      stage.fleet.add([parseDeviceSpec('E=emulated')]);
      assert.deepEqual([stage.state('E').command, stage.state('E').controller], [[0, 0], null]);
    });
  }
});
