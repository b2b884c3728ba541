import assert from 'node:assert/strict';
import { Access } from '../../../src/servers/access.js';
import { identify } from '../../../src/servers/web/guard.js';
import { serve } from './stage.js';

describe("the web server's guards", () => {
  const FOREIGN = [
    { Host: 'rebound.example' },
    { Origin: 'http://other.example' },
    { Origin: 'http://127.0.0.1:1' },
    { Origin: 'null' },
    { 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'iframe' },
    { 'Sec-Fetch-Site': 'same-site', 'Sec-Fetch-Dest': 'image' },
  ];
  for (const headers of FOREIGN) {
    it(`refuse ${JSON.stringify(headers)} everywhere`, async () => {
      const { ask, connect, arena } = await serve();
      for (const route of [
        'GET /',
        'GET /metrics',
        'GET /api/state',
        'POST /api/stop',
        'OPTIONS /api/reset',
      ]) {
        const reply = await ask(...route.split(' '), { headers });
        assert.equal(reply.status, 403, route);
        assert.equal(reply.headers['access-control-allow-origin'], undefined);
      }
      await assert.rejects(connect({ headers }), /403/);
      assert.deepEqual(arena.calls, []);
    });
  }

  it('let Prometheus read the metrics under any name, but nothing else, and no browser', async () => {
    const { ask } = await serve();
    const headers = { Host: 'arena.lab.example:44480', 'User-Agent': 'Prometheus/2.42.0' };
    assert.equal((await ask('GET', '/metrics', { headers })).status, 200);
    const refused = await ask('GET', '/api/state', { headers });
    assert.equal(refused.status, 403);
    assert.match(refused.body.error, /--allow-origin "http:\/\/arena.lab.example:44480"/);
    assert.equal(
      (await ask('GET', '/metrics', { headers: { ...headers, 'Accept-Language': 'de' } })).status,
      403,
    );
  });

  it('let a link lead to the page, which may not be framed', async () => {
    const { ask } = await serve();
    const headers = { 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': 'document' };
    const page = await ask('GET', '/', { headers });
    assert.notEqual(page.status, 403);
    assert.match(page.headers['content-security-policy'], /frame-ancestors 'none'/);
    assert.equal((await ask('GET', '/api/state', { headers })).status, 403);
  });

  it('let in the page itself and an allowed origin', async () => {
    const { ask, connect, port } = await serve({
      access: new Access({ allowOrigin: ['https://class.example'] }),
    });
    for (const Origin of [`http://127.0.0.1:${port}`, 'https://class.example']) {
      const { status, headers } = await ask('OPTIONS', '/api/robots/real/pose', { headers: { Origin } });
      assert.deepEqual(
        [status, headers['access-control-allow-origin'], headers['access-control-allow-methods']],
        [200, Origin, 'PUT'],
      );
      await connect({ headers: { Origin } });
    }
  });

  it('ask for the token on every change but stop', async () => {
    const { ask, arena } = await serve({ token: 'sesame' });
    const changes = ['resume', 'reset', 'mark', 'robots/real/release', 'robots/real/identify'].map((path) => [
      'POST',
      path,
    ]);
    changes.push(
      ['PUT', 'robots/real/pose'],
      ['PUT', 'bodies/3/pose'],
      ['PUT', 'playback'],
      ['POST', 'railways/5/activate'],
    );
    for (const [method, path] of changes) {
      for (const headers of [{}, { Authorization: 'Bearer wrong' }]) {
        assert.equal((await ask(method, `/api/${path}`, { headers })).status, 401, path);
      }
    }
    assert.equal((await ask('GET', '/api/state')).status, 200);
    await ask('POST', '/api/stop');
    await ask('POST', '/api/resume', { headers: { Authorization: 'bearer sesame' } });
    await ask('POST', '/api/reset', { headers: { Authorization: 'Bearer sesame' } });
    assert.deepEqual(arena.calls, [['stop', 'someone at 127.0.0.1'], ['resume'], ['reset']]);
  });

  it('refuse changes off loopback when no token is set, and name the option', () => {
    const ask = (options) =>
      identify({ access: new Access(), ...options }, { socket: { remoteAddress: '127.0.0.1' }, headers: {} });
    for (const host of ['0.0.0.0', '::', '', '192.0.2.1']) {
      for (const token of [undefined, ''])
        assert.match(ask({ host, token }).tokenFault.message, /--web-token/);
    }
    for (const host of ['localhost', '127.0.0.1', '::1']) assert.equal(ask({ host }).role, 'teacher');
  });
});
