import assert from 'node:assert/strict';
import { Access } from '../../../src/servers/access.js';
import { Classroom } from '../../../src/servers/classroom.js';
import { Watch } from '../../../src/servers/tdm/wire/messages.js';
import { StrangerAccess } from '../../support/rig.js';
import { thymio, worldOf } from '../../support/worlds.js';
import { DRIVE, serve, succeed } from './client.js';

const lastText = (robot) => robot.states().at(-1)?.text ?? '';

/** A client that has "Real" driving under a program. */
async function driving(clientOptions = {}, options = {}) {
  const lab = await serve(options);
  const client = await lab.client(clientOptions);
  const robot = client.robot('Real');
  await robot.run(DRIVE);
  await lab.until(() => lab.drives('Real'));
  return { lab, client, robot };
}

describe('a lock of the device manager', () => {
  it('is shown in the state, and keeps everyone else out', async () => {
    const lab = await serve();
    const [first, second] = [await lab.client(), await lab.client({ webSocket: { origin: 'null' } })];
    const [mine, theirs] = [first.robot('Virtual'), second.robot('Virtual')];
    await succeed(mine.lock());
    assert.match(lab.state('Virtual').controller, /^Thymio Suite client 127\.0\.0\.1:\d+$/);
    assert.throws(() => lab.drive('Virtual', 5), /has locked it/);
    assert.equal((await theirs.lock()).error, 3);
    for (const answer of [
      theirs.load(DRIVE),
      theirs.set({ acc: [1, 2, 3] }),
      theirs.command('stop'),
      theirs.unlock(),
      theirs.breakAt(1),
    ])
      assert.equal((await answer).error, 2);

    first.socket.destroy();
    await second.until(() => theirs.statuses().length === 3);
    lab.drive('Virtual', 5);
    await second.until(() => theirs.statuses().length === 4);
    assert.deepEqual(
      [mine.statuses(), theirs.statuses()],
      [
        [2, 4],
        [2, 3, 2, 3],
      ],
    );
    assert.equal((await theirs.lock()).error, 3);
  });

  it('respects a group’s name on the robot', async () => {
    const lab = await serve();
    lab.bridge.reserve('Virtual', { name: 'Red', address: '192.0.2.1' });
    const client = await lab.client();
    const robot = client.robot('Virtual');
    assert.deepEqual([robot.statuses(), (await robot.lock()).error], [[3], 3]);
    await client.until(() => /reserved for the group "Red"/.test(lastText(robot)));
  });

  it('ends with the teacher’s release, which stops the robot', async () => {
    const { lab, client, robot } = await driving();
    lab.bridge.release('Real');
    await client.until(() => robot.statuses().at(-1) === 2);
    await lab.clock.advance(0.2);
    assert.ok(!lab.drives('Real'));
    assert.match(lastText(robot), /it was released/);
    assert.equal((await robot.command('run')).error, 2);
  });

  it('gives way to the emergency stop, and nothing moves again by itself', async () => {
    const { lab, client, robot } = await driving();
    lab.bridge.stop();
    // Scratch, VPL3 and Blockly do not watch the state.
    await client.until(() => /ended: emergency stop/.test(lastText(robot)));
    assert.match((await robot.load(DRIVE)).message, /emergency stop/);
    assert.equal((await robot.command('run')).type, 'error');
    assert.equal((await robot.set({ 'motor.left.target': 100 })).type, 'error');
    lab.bridge.resume();
    await lab.clock.advance(0.5);
    assert.ok(!lab.drives('Real'));
    await robot.run(DRIVE);
    await lab.until(() => lab.drives('Real'));
  });

  it('lets the command timeout stop wheels that were set by hand, unless requests keep coming', async () => {
    const lab = await serve({ commandTimeout: 1 });
    const client = await lab.client();
    const robot = client.robot('Real');
    await succeed(robot.lock(), robot.set({ 'motor.left.target': 100 }));
    for (let count = 0; count < 4; count++) {
      await lab.clock.advance(0.5);
      await succeed(robot.check(''));
    }
    assert.ok(lab.drives('Real'));
    await lab.clock.advance(1.3);
    assert.ok(!lab.drives('Real'));
    await client.until(() => /Real was stopped: .* raise --command-timeout/.test(lastText(robot)));
  });

  it('lets it stop wheels that were set while a program is paused', async () => {
    const lab = await serve({ commandTimeout: 1 });
    const robot = (await lab.client()).robot('Real');
    await succeed(robot.lock(), robot.load('var a'));
    await lab.clock.advance(2);
    await succeed(robot.set({ 'motor.left.target': 100 }));
    await lab.clock.advance(0.5);
    assert.ok(lab.drives('Real'));
    await lab.clock.advance(0.8);
    assert.ok(!lab.drives('Real'));
  });

  for (const [link, clientOptions] of Object.entries({ TCP: {}, WebSocket: { webSocket: {} } })) {
    it(`lets it stop the wheels of a watcher on ${link} that is suspended`, async () => {
      const lab = await serve({ commandTimeout: 2 });
      const client = await lab.client(clientOptions);
      const robot = client.robot('Real');
      await succeed(robot.lock(), robot.watch(Watch.variables), robot.set({ 'motor.left.target': 100 }));
      await lab.until(() => lab.drives('Real'));
      // Pausing alone would let Node read on into its own buffer.
      client.socket.pause()._handle.readStop();
      await lab.clock.until(() => !lab.drives('Real'), 5);
    });
  }

  it('is watched without a word to the robot’s Aseba clients', async () => {
    const lab = await serve();
    const robot = (await lab.client()).robot('Virtual');
    await succeed(robot.lock(), robot.load(DRIVE));
    const said = [];
    lab.session.programs.of('Virtual').on('message', (message) => said.push(message));
    await succeed(robot.watch(Watch.variables | Watch.state), robot.check(''));
    await lab.clock.advance(0.5);
    assert.deepEqual(said, []);
  });

  it('stops a real robot when its holder hangs up, and leaves a virtual one to its program', async () => {
    const { lab, client } = await driving();
    await client.robot('Virtual').run(DRIVE);
    client.socket.destroy();
    await lab.until(() => lab.server.clientCount === 0);
    await lab.clock.advance(0.2);
    assert.deepEqual(
      [lab.drives('Real'), lab.state('Real').free, lab.drives('Virtual')],
      [false, true, true],
    );
  });

  for (const unlocks of [false, true]) {
    it(`stops a real robot when a laptop is closed${unlocks ? ' after an unlock' : ''}`, async () => {
      const { lab, client, robot } = await driving({ webSocket: {} });
      if (unlocks) await succeed(robot.unlock());
      await lab.clock.advance(6);
      assert.ok(lab.drives('Real'), 'a client that only answers pings is alive');
      client.socket.pause();
      assert.ok((await lab.clock.until(() => !lab.drives('Real'))) < 5.2);
      lab.logged(/Real was stopped: .* has not answered/);
      await lab.clock.until(() => lab.state('Real').free);
    });
  }

  it('ends when the robot goes offline, which leaves the list until it is back', async () => {
    const { lab, client, robot } = await driving();
    lab.cables.Real.unplug();
    await client.until(() => robot.statuses().at(-1) === 5);
    assert.deepEqual((await lab.client()).entries('Real'), []);
    assert.equal((await robot.lock()).error, 2);
    lab.cables.Real.plugIn();
    await lab.untilOnline('Real');
    await client.until(() => robot.statuses().at(-1) === 2);
    await lab.clock.advance(1);
    assert.deepEqual([client.robot('Real').node, lab.drives('Real')], [robot.node, false]);
  });

  it('follows the world, with ids that depend on the name alone', async () => {
    const [lab, other] = [await serve(), await serve()];
    const client = await lab.client();
    assert.deepEqual(client.entries('Virtual'), (await other.client()).entries('Virtual'));
    const robot = client.robot('Virtual');
    await succeed(robot.lock(), client.robot('Real').lock());
    lab.bridge.load(worldOf([thymio('Real', 30, 150), thymio('New', 30, 50)]));
    await client.until(() => client.entries('New').length > 0);
    assert.equal(robot.statuses().at(-1), 5);
    await client.robot('New').run(DRIVE);
    await client.robot('Real').run(DRIVE);
  });

  it('ends when its robot is renamed, which is then listed anew', async () => {
    const lab = await serve();
    const client = await lab.client();
    const robot = client.robot('Virtual');
    await succeed(robot.lock());
    lab.bridge.edit(worldOf([thymio('Ada', 30, 50), thymio('Real', 30, 150)], { width: 1000 }));
    await client.until(() => client.entries('Ada').length > 0);
    assert.equal(robot.statuses().at(-1), 5);
    await client.robot('Ada').run(DRIVE);
  });

  it('is not needed for a stop from a program on this machine', async () => {
    const { lab } = await driving();
    const client = await lab.client();
    assert.equal(client.entries('Real')[0].capabilities, 2);
    await succeed(client.robot('Real').command('stop'));
    await lab.clock.advance(0.2);
    assert.ok(!lab.drives('Real'));
  });
});

describe('who may move a real robot through the device manager', () => {
  const allowing = (...allowOrigin) => ({ access: new Access({ allowOrigin }) });
  const page = (origin, headers) => ({ webSocket: { origin, headers } });

  for (const [who, clientOptions, options, cure] of [
    ['a local file', page('null'), {}, /--tdm-password, or with --allow-origin null/],
    [
      'a local file, as some browsers name it',
      page('file://'),
      allowing('https://a.example'),
      /--allow-origin null/,
    ],
    [
      'a site',
      page('https://b.example'),
      allowing('null', 'https://a.example'),
      /--allow-origin "https:\/\/b/,
    ],
    [
      'a site that points its name at us',
      page('http://b.example', { Host: 'b.example' }),
      {},
      /--allow-origin/,
    ],
    ['another machine', {}, { access: new StrangerAccess() }, /--allow 127/],
    [
      'another machine with the password',
      { password: 'A' },
      { access: new StrangerAccess(), password: 'A' },
      /--allow 127/,
    ],
  ]) {
    it(`refuses ${who}, in its tool and in the log`, async () => {
      const lab = await serve(options);
      const client = await lab.client(clientOptions);
      const robot = client.robot('Real');
      assert.equal((await robot.lock()).type, 'error');
      await client.until(() => cure.test(lastText(robot)));
      lab.logged(cure);
      assert.match((await robot.load(DRIVE)).message, cure);
      assert.equal((await robot.command('run')).type, 'error');
      assert.equal((await robot.set({ 'motor.left.target': 100 })).type, 'error');
      await succeed(robot.watch(Watch.variables));
      await client.robot('Virtual').run(DRIVE);
      await lab.clock.advance(0.3);
      assert.deepEqual([lab.drives('Real'), lab.drives('Virtual')], [false, true]);
    });
  }

  it('gives a tool in a class the robot of the pupil at its address, even if she joins later', async () => {
    const classroom = new Classroom('Owl7', { now: () => 0 });
    const lab = await serve({ access: Object.assign(new Access(), { classroom }) });
    lab.bridge.reserve('Real', { name: 'Lena' });
    const robot = (await lab.client()).robot('Real');
    assert.equal((await robot.lock()).type, 'error');
    classroom.join('Lena', 'Owl7', '127.0.0.1');
    await succeed(robot.lock());
  });

  it('admits a page whose origin is allowed, and any password while none is set', async () => {
    await driving({ ...page('null'), password: 'ANYONE' }, allowing('null'));
    await driving(page('https://a.example'), allowing('https://a.example'));
  });

  it('returns the password, which the Suite hands to the apps that it starts', async () => {
    const lab = await serve({ password: 'ABC123' });
    const [{ password }] = (await lab.client({ password: 'ABC123' })).heard;
    await succeed((await lab.client({ ...page('null'), password })).robot('Real').lock());
  });

  it('hangs up on a wrong or missing password, and on a guesser', async () => {
    const lab = await serve({ password: 'ABC123' });
    for (const password of ['', 'abc123']) assert.deepEqual((await lab.client({ password })).heard, []);
    lab.logged(/no password[^]*not that of --tdm-password/);
    await Promise.all(Array.from({ length: 20 }, () => lab.client({ password: 'GUESS' })));
    assert.ok((await lab.client({ password: 'ABC123' })).isClosed);
    await lab.clock.advance(61);
    assert.ok(!(await lab.client({ password: 'ABC123' })).isClosed);
  });
});
