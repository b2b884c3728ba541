import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { startWebServer } from '../../src/servers/web/server.js';
import { matchRoutes } from '../../src/servers/web/routes/match.js';
import { startDaemon, worldFile } from '../support/daemon.js';
import { afterTest, runRobobridge } from '../support/processes.js';
import { startRig, StrangerAccess } from '../support/rig.js';
import { thymio } from '../support/worlds.js';

const RACE = [
  { type: 'zone', name: 'goal', x: 60, y: 50, radius: 6 },
  thymio('A', 50, 50),
  thymio('B', 50, 150),
  { type: 'match', rule: 'reach', zone: 'goal' },
];

describe('robobridge match and home', () => {
  it('referee a client’s real robot, show the result, and bring the robot back', async () => {
    const daemon = await startDaemon([
      '--world',
      worldFile(RACE),
      '--device',
      'A=emulated',
      '--command-timeout',
      '0',
    ]);
    await daemon.linkIs('A', 'online');
    const command = (...args) => runRobobridge([...args, '--web-port', String(daemon.webPort)]);
    const client = await daemon.client('A');
    assert.equal((await (await daemon.api('POST', '/api/match/ready')).json()).phase, 'ready');
    await client.ask({ cmd: 'setSpeed', leftSpeed: 5, rightSpeed: 5 });

    const { stdout, stderr } = await command('match', 'start', '--wait');
    assert.match(stderr, /^Nothing drives B\./);
    assert.match(
      stdout,
      /starts in 3 s.\nThe reach match was won by A after \d\.\d s. A reached the goal.\nScores: A 1, B 0./,
    );
    assert.match((await command('status')).stdout, /the match is over[^]*Wins: A 1, B 0. Draws: 0./);
    const metrics = await (await daemon.api('GET', '/metrics')).text();
    for (const line of [
      'match_phase{phase="finished"} 1',
      'match_score{robot="A"} 1',
      'match_wins_total{robot="B"} 0',
    ])
      assert.ok(metrics.includes(`robobridge_${line}\n`), line);

    assert.match((await command('match', 'start')).stderr, /"A" is in its goal, and would win at once/);
    assert.equal(
      (await command('match', 'take-back')).stdout,
      'The last bout was taken back. None counts now.\n',
    );
    const cleared = await command('match', 'clear');
    assert.deepEqual([cleared.status, /nothing to clear/.test(cleared.stderr)], [1, true]);

    assert.deepEqual(await command('home'), {
      status: 0,
      stdout: 'A is on its start mark, as far as its wheels can tell.\n',
      stderr: '',
    });
    assert.ok(Math.abs((await daemon.robot('A')).pos[0] - 50) <= 1);
    assert.match((await daemon.robot('A')).controller, /RobWorld client/);
  });

  it('do not succeed when they cannot say how it ended', async () => {
    // A daemon whose arena is reset between two looks at its state.
    const server = createServer(({ method }, response) => {
      const homing = method === 'POST' ? [{ robot: 'A', phase: 'driving' }] : undefined;
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ robots: [], homing }));
    }).listen(0, '127.0.0.1');
    afterTest(() => server.close());
    await once(server, 'listening');
    const command = (...args) => runRobobridge([...args, '--web-port', String(server.address().port)]);
    const home = await command('home');
    assert.deepEqual([home.status, /may have stopped short/.test(home.stderr)], [1, true]);
    const ready = await command('match', 'ready', '--wait');
    assert.deepEqual([ready.status, /only with "match start"/.test(ready.stderr)], [2, true]);
  });

  it('move no real robot for an address that is not allowed', async () => {
    const { session, bridge, clock, log } = await startRig(RACE, { real: { A: {} } });
    const context = { session, bridge, clock, log, access: new StrangerAccess() };
    const routes = matchRoutes(context);
    const web = await startWebServer({
      ...context,
      source: bridge,
      controls: bridge,
      routes,
      host: '127.0.0.1',
      port: 0,
    });
    afterTest(() => web.close());
    for (const path of ['match/ready', 'match/start', 'match/abort', 'home', 'robots/A/home']) {
      const response = await fetch(`http://127.0.0.1:${web.port}/api/${path}`, { method: 'POST' });
      assert.deepEqual([response.status, /--allow/.test((await response.json()).error)], [403, true], path);
    }
    assert.deepEqual([session.referee.phase, session.homing.isUnderWay], ['idle', false]);
  });
});
