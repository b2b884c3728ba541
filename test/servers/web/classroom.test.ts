import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { join as joinPath } from 'node:path';
import { Access } from '../../../src/servers/access.js';
import { CLASS_FILE, Classroom } from '../../../src/servers/classroom.js';
import { startRobWorldServer } from '../../../src/servers/robworld/server.js';
import { buttonRoutes } from '../../../src/servers/web/routes/buttons.js';
import { restartRoutes } from '../../../src/servers/web/routes/classroom.js';
import { matchRoutes } from '../../../src/servers/web/routes/match.js';
import { programRoutes } from '../../../src/servers/web/routes/programs.js';
import { startDaemon, worldFile } from '../../support/daemon.js';
import { afterTest, temporaryFolder } from '../../support/processes.js';
import { startRig } from '../../support/rig.js';
import { thymio } from '../../support/worlds.js';
import { serve } from './stage.js';

const DRIVE = { text: 'motor.left.target = 100\nmotor.right.target = 100' };
const ROBOTS = [thymio('A', 20, 20), thymio('B', 20, 60), thymio('R', 20, 100)];

async function lesson(options = { token: 'chalk' }) {
  const rig = await startRig(ROBOTS, { real: { R: {} } });
  const access = Object.assign(new Access(), { classroom: new Classroom('Owl7', rig.clock) });
  const context = { ...rig, access };
  const routes = [programRoutes, buttonRoutes, matchRoutes, restartRoutes].flatMap((make) => make(context));
  const web = await serve({ arena: rig.bridge, clock: rig.clock, access, routes, ...options });
  const as = (token) => (method, path, body) =>
    web.ask(method, `/api/${path}`, { body, headers: token && { Authorization: `Bearer ${token}` } });
  const tryJoin = (name, code = 'Owl7') => as()('POST', 'join', { name, code });
  async function join(name, robot) {
    const { token } = (await tryJoin(name)).body;
    if (robot) assert.equal((await as(token)('PUT', `robots/${robot}/group`, { group: name })).status, 200);
    return Object.assign(as(token), { token });
  }
  return { ...rig, context, connect: web.connect, as, tryJoin, join, teacher: as('chalk') };
}

describe('joining a class', () => {
  it('takes the code however it is typed, and gives no name twice', async () => {
    const { tryJoin, teacher } = await lesson();
    assert.equal((await tryJoin(' Léna ', ' owl7 ')).status, 200);
    for (const name of ['LÉNA', 'Le\u0301na', 'Lé\u200bna', 'Teacher'])
      assert.equal((await tryJoin(name)).status, 409, name);
    for (const name of ['', '..', 'a\nb', 'x'.repeat(41)])
      assert.equal((await tryJoin(name)).status, 400, name);
    assert.deepEqual((await teacher('GET', 'class')).body.pupils, [
      { name: 'Léna', address: '127.0.0.1', present: true },
    ]);
  });

  it('limits wrong codes, and then turns even the right one down for a minute', async () => {
    const { tryJoin, clock } = await lesson();
    for (let guess = 0; guess < 20; guess++) assert.equal((await tryJoin('Ben', `x${guess}`)).status, 403);
    assert.equal((await tryJoin('Ben')).status, 429);
    await clock.advance(61);
    assert.equal((await tryJoin('Ben')).status, 200);
  });

  it('needs the new code once the teacher has changed it, and those who have joined stay', async () => {
    const { join, tryJoin, teacher } = await lesson();
    const lena = await join('Lena');
    await teacher('PUT', 'class/code', { code: 'Fox8' });
    assert.deepEqual([(await tryJoin('Ben')).status, (await tryJoin('Ben', 'Fox8')).status], [403, 200]);
    assert.equal((await lena('GET', 'me')).body.name, 'Lena');
    assert.match((await teacher('GET', 'class')).body.link, /\/#code=Fox8$/);
  });

  it('ends when the teacher removes her, which stops her real robot and frees it', async () => {
    const { join, teacher, clock, targets, state } = await lesson();
    const lena = await join('Lena', 'R');
    await lena('POST', 'robots/R/program', DRIVE);
    await clock.advance(0.3);
    assert.ok(targets('R')[0] > 1);
    await teacher('POST', 'class/pupils/lena/remove');
    await clock.advance(0.1);
    assert.deepEqual([targets('R'), state('R').group], [[0, 0], undefined]);
    assert.equal((await lena('POST', 'robots/R/program', DRIVE)).status, 401);
  });

  it('leaves this machine the teacher if there is no token, but not for a pupil’s token that has lapsed', async () => {
    const { as } = await lesson({});
    assert.deepEqual(
      [(await as()('POST', 'reset')).status, (await as('old')('POST', 'reset')).status],
      [200, 401],
    );
  });

  it('lasts through a restart, with a changed code, and no token is stored', async () => {
    const folder = temporaryFolder();
    const flags = ['--world', worldFile(ROBOTS), '--class-code', '1234', '--state-dir', folder];
    const first = await startDaemon(flags);
    const { token } = await (await first.api('POST', '/api/join', { name: 'Lena', code: 1234 })).json();
    await first.api('PUT', '/api/class/code', { code: 'Fox8' });
    first.child.kill();
    await first.ended;
    assert.ok(!readFileSync(joinPath(folder, 'class.json'), 'utf8').includes(token));
    const { url, api } = await startDaemon(flags);
    const me = await fetch(`${url}/api/me`, { headers: { Authorization: `Bearer ${token}` } });
    assert.deepEqual(await me.json(), { role: 'pupil', name: 'Lena', hasClass: true });
    assert.equal((await (await api('GET', '/api/class')).json()).code, 'Fox8');
  });

  it('opens the first version of its file, where a new --class-code outranks the teacher’s', () => {
    const stored = () =>
      CLASS_FILE.parse(JSON.parse(readFileSync(new URL('class-1.json', import.meta.url), 'utf8')));
    const open = (code) => new Classroom(code, { now: () => 0 }, stored());
    assert.deepEqual([open('Owl7').code, open('Elk9').code], ['Fox8', 'Elk9']);
    assert.equal(open('Owl7').recognise('lenas-token', '10.0.0.1'), 'Lena');
  });
});

describe('a pupil', () => {
  const ON_A_ROBOT = [
    ['POST', 'program', DRIVE],
    ['POST', 'program/stop'],
    ['POST', 'program/run'],
    ['POST', 'buttons', { button: 'center' }],
    ['POST', 'identify'],
    ['POST', 'release'],
    ['PUT', 'pose', { pos: [80, 20], angle: 0 }],
    ['POST', 'place'],
    ['PUT', 'group', { group: null }],
  ];

  it('does with her own robot what she cannot do with another’s, whatever group she names', async () => {
    const { join } = await lesson();
    const [lena, ben] = [await join('Lena', 'A'), await join('Ben')];
    assert.equal((await ben('POST', 'robots/A/program', { ...DRIVE, group: 'Lena' })).status, 409);
    assert.equal((await ben('PUT', 'robots/A/group', { group: 'Ben' })).status, 409);
    assert.equal((await ben('PUT', 'robots/B/group', { group: 'Lena' })).status, 403);
    for (const [method, path, body] of ON_A_ROBOT) {
      const statuses = [];
      for (const pupil of [ben, lena]) statuses.push((await pupil(method, `robots/A/${path}`, body)).status);
      assert.deepEqual(statuses, [409, 200], path);
    }
  });

  it('cannot replace or stop another’s program on a robot that is not reserved', async () => {
    const { join } = await lesson();
    const [lena, ben] = [await join('Lena'), await join('Ben')];
    await lena('POST', 'robots/A/program', DRIVE);
    for (const [method, path, body] of ON_A_ROBOT)
      assert.equal((await ben(method, `robots/A/${path}`, body)).status, 409, path);
    assert.equal((await lena('POST', 'robots/A/program/stop')).status, 200);
  });

  it('touches neither the world, a match, the class nor her twin’s pose', async () => {
    const lena = await (await lesson()).join('Lena', 'R');
    const posts =
      'resume reset place home mark match/ready match/abort match/clear robots/R/place programs/restart class/pupils/Lena/remove';
    const routes = [
      ...posts.split(' ').map((path) => ['POST', path]),
      ['GET', 'class'],
      ['PUT', 'class/code'],
      ['PUT', 'robots/R/pose'],
      ['PUT', 'bodies/1/pose'],
    ];
    for (const route of routes) assert.equal((await lena(...route)).status, 403, route[1]);
  });

  it('drives only her own robot through the stream', async () => {
    const { join, connect, state } = await lesson();
    const [{ token }] = [await join('Lena', 'A'), await join('Ben', 'B')];
    const { say, refusal } = await connect();
    await say({ type: 'drive', robot: 'B', speed: [5, 5], token, group: 'Ben' });
    assert.equal((await refusal()).status, 409);
    await say({ type: 'drive', robot: 'A', speed: [5, 5], token });
    assert.deepEqual(
      [state('A').command, state('B').command],
      [
        [5, 5],
        [0, 0],
      ],
    );
  });

  it('is named when she sets the emergency stop, after which the teacher restarts the virtual robots’ programs', async () => {
    const { join, teacher, events, state, clock } = await lesson();
    const lena = await join('Lena');
    for (const robot of 'ABR') await lena('POST', `robots/${robot}/program`, DRIVE);
    await lena('POST', 'robots/B/program/stop');
    await lena('POST', 'stop');
    assert.equal(events.find(({ kind }) => kind === 'safety').by, 'Lena');
    assert.equal((await teacher('POST', 'programs/restart')).status, 409);
    await teacher('POST', 'resume');
    assert.deepEqual((await teacher('POST', 'programs/restart')).body, { robots: ['A'] });
    await clock.advance(0.1);
    assert.deepEqual(
      [...'ABR'].map((name) => state(name).command[0] > 0),
      [true, false, false],
    );
    assert.equal((await lena('POST', 'robots/A/program/stop')).status, 200);
  });
});

describe('a client without a name, in a class', () => {
  it('takes a free robot, and that of the only pupil at its address, but resets nothing', async () => {
    const { context, join } = await lesson();
    const server = await startRobWorldServer({ host: '127.0.0.1', port: 0 }, context);
    afterTest(() => server.close());
    const ask = async (...requests) => {
      const socket = connect(server.port, '127.0.0.1').end(
        requests.map((each) => `${JSON.stringify(each)}\n`).join(''),
      );
      return text(socket);
    };
    assert.match(await ask({ connect: [] }, { cmd: 'reset' }), /Only the teacher/);
    await join('Lena', 'A');
    assert.doesNotMatch(await ask({ connect: 'A' }), /error/);
    await join('Ben');
    assert.match(await ask({ connect: 'A', group: 'Lena' }), /reserved/);
    assert.doesNotMatch(await ask({ connect: 'B' }), /error/);
  });
});
