import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { PNG } from 'pngjs';
import { afterTest, eventually } from '../../support/processes.js';
import { deviceState, robotState } from '../../support/states.js';
import { serve, StagedArena, stagedPlayback } from './stage.js';

describe('the web API', () => {
  it('gives the state, and one robot with its readings', async () => {
    const { ask, arena } = await serve();
    assert.deepEqual((await ask('GET', '/api/state?fresh=1')).body, arena.state());
    assert.deepEqual((await ask('GET', '/api/robots/real')).body, {
      ...arena.robot('real'),
      readings: arena.readings('real'),
      camera: [],
    });
  });

  const CHANGES = [
    ['POST', '/api/stop', undefined, ['stop', 'someone at 127.0.0.1']],
    ['POST', '/api/resume', undefined, ['resume']],
    ['POST', '/api/railways/5/activate', { node: 'points' }, ['activate', 5, 'points']],
    ['POST', '/api/reset', undefined, ['reset']],
    ['POST', '/api/mark', '\ufeff{"label": "essai é"}\r\n', ['mark', 'essai é']],
    ['POST', '/api/robots/a%2Fb%20%C3%A9/release', undefined, ['release', 'a/b é']],
    ['POST', '/api/robots/real/identify', undefined, ['identify', 'real']],
    [
      'PUT',
      '/api/robots/real/pose',
      { pos: [1, 2], angle: 180 },
      ['placeRobot', 'real', { x: 1, y: 2, angle: Math.PI }, 0, false],
    ],
    [
      'PUT',
      '/api/robots/real/pose',
      { pos: [1, 2], angle: 0, age: 0.1 },
      ['placeRobot', 'real', { x: 1, y: 2, angle: 0 }, 0.1, false],
    ],
    ['PUT', '/api/bodies/3/pose', { pos: [5, 6], angle: 0 }, ['placeBody', 3, { x: 5, y: 6, angle: 0 }]],
  ];
  for (const [method, path, body, call] of CHANGES) {
    it(`passes on ${method} ${path}, sent as curl sends it, without building the state`, async () => {
      const { ask, arena } = await serve();
      const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
      const reply = await ask(method, path, { body, headers });
      assert.deepEqual([reply.status, reply.body, arena.calls, arena.statesMade], [200, {}, [call], 0]);
    });
  }

  const POSE = '/api/robots/real/pose';
  const FAULTS = [
    ['GET', '/api/robots/nobody', undefined, 404, /no robot nobody/],
    ['GET', '/api/robots/100%', undefined, 400, /%25/],
    ['GET', '/api/stop', undefined, 405, /Use POST/],
    ['GET', '/api/stream', undefined, 426, /WebSocket/],
    ['GET', '/api/playback', undefined, 409, /is live/],
    ['GET', '/api/world/ground.png', undefined, 404, /no ground image/],
    ['GET', '/viewer/../../package.json', undefined, 404, /nothing at/],
    ['GET', '/viewer/%2e%2e/cli/main.js', undefined, 404, /nothing at/],
    ['POST', '/api/reset?seed=5', undefined, 400, /"\?seed=5". Send fields as JSON/],
    ['POST', '/api/place?robot=real', undefined, 400, /"\?robot=real".*name in the path/],
    ['PUT', POSE, undefined, 400, /no body/],
    ['PUT', POSE, '{pos: [1, 2]}', 400, /not valid JSON/],
    ['PUT', POSE, { pos: [1, 2] }, 400, /"angle" is missing/],
    ['PUT', POSE, '{"pos": [1e999, 2], "angle": 0}', 400, /finite number/],
    ['PUT', POSE, { pos: [1, 2], angle: 0, age: -1 }, 400, /at least 0/],
    ['PUT', POSE, { pos: [1, 2], angle: 0, agee: 1 }, 400, /unknown field "agee"/],
    ['PUT', POSE, ' '.repeat(4097), 413, /4096 bytes/],
  ];
  for (const [method, path, body, status, message] of FAULTS) {
    it(`refuses ${method} ${path} with ${status} ${message}`, async () => {
      const { ask, arena } = await serve();
      const reply = await ask(method, path, { body });
      assert.equal(reply.status, status);
      assert.match(reply.body.error, message);
      assert.deepEqual(arena.calls, []);
    });
  }

  it('logs a fault of its own, keeps it from the client and goes on', async () => {
    const { ask, arena, errors } = await serve();
    arena.reset = () => assert.fail('inner detail');
    const { status, body } = await ask('POST', '/api/reset');
    assert.equal(status, 500);
    assert.doesNotMatch(body.error, /inner detail/);
    assert.match(errors[0], /inner detail/);
    assert.equal((await ask('GET', '/api/state')).status, 200);
  });

  it('passes over a query that repeats the body or the path', async () => {
    const { ask } = await serve();
    assert.equal((await ask('POST', '/api/mark?label=a', { body: { label: 'a' } })).status, 200);
    assert.equal((await ask('PUT', `${POSE}?robot=real`, { body: { pos: [1, 2], angle: 0 } })).status, 200);
  });

  it('serves a client that offers HTTP/2', async () => {
    const { ask, arena } = await serve();
    const headers = { Connection: 'Upgrade, HTTP2-Settings', Upgrade: 'h2c', 'HTTP2-Settings': '' };
    assert.equal((await ask('POST', '/api/mark', { headers, body: { label: 'a' } })).status, 200);
    assert.deepEqual(arena.calls, [['mark', 'a']]);
  });

  it('stops with every connection taken, and without waiting for a body', async () => {
    const { port, arena } = await serve();
    const sockets = [];
    afterTest(() => sockets.forEach((socket) => socket.destroy()));
    for (let count = 0; count <= 260; count++) {
      sockets.push(
        connect(port, '127.0.0.1')
          .on('error', () => undefined)
          .resume(),
      );
      await once(sockets.at(-1), 'connect');
    }
    sockets.at(-1).write('POST /api/stop HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\n');
    await eventually(() => arena.calls.length > 0);
    assert.deepEqual(arena.calls, [['stop', 'someone at 127.0.0.1']]);
    await eventually(() => sockets.filter((socket) => !socket.closed).length <= 256);
  });

  it('describes the world and its models', async () => {
    const { ask, arena } = await serve();
    arena.world.bodies.push({ index: 4, type: 'cylinder', radius: 2, mass: Infinity, color: [1, 2, 3, 255] });
    arena.emit('world');
    const { body } = await ask('GET', '/api/world');
    assert.equal(body.revision, 1);
    assert.deepEqual(body.bodies, [
      { index: 3, movable: true, color: [255, 0, 0, 255], type: 'box', size: [10, 6] },
      { index: 4, movable: false, color: [1, 2, 3, 255], type: 'cylinder', radius: 2 },
    ]);
    assert.deepEqual(body.models.thymio2.proximity.sensors[0], { x: 6.2, y: 4.85, angle: 40 });
  });

  it('gives the ground as an opaque PNG, and shrinks a large one', async () => {
    const { port, arena } = await serve();
    const fetchGround = async (ground) => {
      arena.world.ground = ground;
      const response = await fetch(`http://127.0.0.1:${port}/api/world/ground.png`);
      return PNG.sync.read(Buffer.from(await response.arrayBuffer()));
    };
    const small = await fetchGround({ width: 1, height: 2, data: Uint8Array.of(1, 2, 3, 0, 4, 5, 6, 9) });
    assert.deepEqual([...small.data], [1, 2, 3, 255, 4, 5, 6, 255]);
    const wide = await fetchGround({ width: 4096, height: 4, data: new Uint8Array(4096 * 16).fill(7) });
    assert.deepEqual([wide.width, wide.height, ...wide.data.subarray(-4)], [2048, 2, 7, 7, 7, 255]);
  });

  it('plays a replay, and refuses to change it', async () => {
    const arena = new StagedArena();
    const { ask } = await serve({ arena, controls: undefined, playback: stagedPlayback(arena) });
    await ask('PUT', '/api/playback', { body: { time: 45, paused: true, speed: 4 } });
    assert.deepEqual((await ask('GET', '/api/playback')).body, {
      time: 45,
      start: 0,
      end: 60,
      paused: true,
      speed: 4,
      marks: [{ time: 20, label: 'trial 1' }],
      stops: [],
      notes: [],
    });
    assert.equal((await ask('POST', '/api/stop')).status, 409);
    assert.doesNotMatch((await ask('GET', '/metrics')).body, /steps_total/);
  });

  it('gives metrics in which names stay text', async () => {
    const { ask, arena } = await serve({ clientCounts: () => ({ robworld: 2 }) });
    arena.robots.push(
      robotState('a"} 1\nup\\', { device: deviceState({ state: 'offline', roundTrip: null }) }),
    );
    const lines = (await ask('GET', '/metrics')).body.split('\n');
    const expected = [
      '# TYPE robobridge_steps_total counter',
      'robobridge_step_seconds_total 0.25',
      'robobridge_step_overruns_total 1',
      'robobridge_device_reconnects_total{robot="real"} 2',
      'robobridge_device_dropped_bytes_total{robot="real"} 7',
      'robobridge_device_online{robot="a\\"} 1\\nup\\\\"} 0',
      'robobridge_safety_stops_total{reason="command timeout"} 3',
      'robobridge_clients{protocol="robworld"} 2',
      'robobridge_clients{protocol="web"} 0',
    ];
    assert.deepEqual(
      expected.filter((line) => !lines.includes(line)),
      [],
    );
    assert.deepEqual(
      lines.filter((line) => line.startsWith('robobridge_device_round_trip')),
      ['robobridge_device_round_trip_seconds{robot="real"} 0.012'],
    );
  });
});
