import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Watch } from '../../../src/servers/tdm/wire/messages.js';
import { DRIVE, serve, succeed } from './client.js';

const WEB_APP = { webSocket: { origin: 'null' }, password: 'ABC123' };

// Each test sends what one of the Suite's tools sends, in its order.
for (const name of ['Virtual', 'Real']) {
  describe(`the Suite’s tools with the robot "${name}"`, () => {
    async function connect(options = {}) {
      const lab = await serve({ password: options.password });
      const client = await lab.client(options);
      return { lab, client, robot: client.robot(name) };
    }

    it('tdmclient list: every described variable gets a value', async () => {
      const { client, robot } = await connect();
      await succeed(robot.watch(Watch.variables));
      const { variables, events, natives, bytecodeSize } = await robot.ask('describe');
      assert.deepEqual([bytecodeSize, events[6].name], [1534, 'prox']);
      assert.equal(natives.find((native) => native.name === 'math.copy').parameters[0].size, 0xffffffff);
      for (const { name, size } of variables) assert.equal(robot.variables()[name].length, size, name);
      await client.until(() => robot.variables()['prox.ground.delta'][0] > 500);
    });

    it('tdmclient run: the program prints, and runs on after the client has gone', async () => {
      const { lab, client, robot } = await connect();
      await succeed(
        robot.lock(),
        robot.ask('describe'),
        robot.register({ _print: 3, _exit: 1 }),
        robot.load(`${DRIVE} _emit _print [0, 42]`),
        robot.watch(Watch.events | Watch.state),
        robot.command('run'),
        robot.unlock(),
      );
      await client.until(() => robot.events().length > 0);
      assert.deepEqual(robot.events(), [['_print', 0, 42]]);
      client.socket.end();
      await lab.until(() => lab.server.clientCount === 0);
      await lab.clock.advance(6);
      assert.ok(lab.drives(name));

      const stopper = (await lab.client()).robot(name);
      await succeed(stopper.lock());
      assert.ok(lab.drives(name), 'a lock alone leaves the program running');
      await succeed(stopper.command('stop'), stopper.unlock());
      await lab.clock.advance(0.2);
      assert.deepEqual([lab.drives(name), lab.state(name).free], [false, true]);
    });

    it('tdmclient repl: assignments reach the wheels', async () => {
      const { lab, client, robot } = await connect();
      await succeed(robot.lock(), robot.watch(Watch.variables), robot.ask('describe'));
      await succeed(
        robot.set({ 'motor.right.target': [100], 'motor.left.target': 50, 'leds.top': [0, 32, 0] }),
      );
      await client.until(() => robot.variables()['motor.right.speed'][0] > 90);
      const [left, right] = lab.state(name).command;
      assert.ok(Math.abs(right / left - 2) < 0.01, `${left}, ${right}`);
      await succeed(robot.unlock());
      client.socket.end();
      await lab.until(() => !lab.drives(name));
    });

    it('the tdmclient library: wheels run on after an unlock, until it or another tool locks again', async () => {
      const { lab, client, robot } = await connect();
      const other = (await lab.client()).robot(name);
      await succeed(robot.lock(), robot.set({ 'motor.left.target': 100 }), robot.unlock());
      await lab.clock.advance(1);
      await client.until(() => robot.statuses().at(-1) === 2);
      await succeed(robot.lock(), robot.unlock());
      await lab.clock.advance(0.3);
      assert.ok(lab.drives(name));
      await succeed(other.lock());
      await lab.clock.advance(0.2);
      assert.ok(!lab.drives(name));
    });

    it('the tdmclient library: sets the wheels once, and waits for a sensor', async () => {
      const { lab, robot } = await connect();
      await succeed(robot.lock(), robot.watch(Watch.variables), robot.set({ 'motor.left.target': 100 }));
      for (let second = 0; second < 8; second++) await lab.clock.advance(1).then(() => sleep(10));
      assert.ok(lab.drives(name));
    });

    it('the tdmclient library: targets between compile and run drive at once, and never later', async () => {
      const { lab, client, robot } = await connect();
      await succeed(robot.lock(), robot.load('var a'), robot.set({ 'motor.left.target': 100 }));
      await lab.clock.advance(0.3);
      assert.ok(lab.drives(name));
      await succeed(robot.unlock());
      client.socket.end();
      await lab.until(() => !lab.drives(name));
      const next = (await lab.client()).robot(name);
      await succeed(next.lock(), next.command('run'));
      await lab.clock.advance(0.3);
      assert.ok(!lab.drives(name));
    });

    it('Studio: a target that is set in a pause starts no other wheel', async () => {
      const { lab, robot } = await connect();
      await robot.run('motor.left.target = 200 motor.right.target = 200');
      await succeed(robot.command('pause'), robot.set({ 'motor.left.target': 100 }));
      assert.deepEqual(lab.state(name).command.map(Math.sign), [1, 0]);
      await succeed(robot.command('pause'));
      assert.deepEqual(lab.state(name).command, [0, 0]);
      await succeed(robot.command('run'));
      assert.deepEqual(lab.state(name).command.map(Math.sign), [1, 1]);
    });

    it('the tdmclient library: events go to the group’s id, over a WebSocket too', async () => {
      const lab = await serve();
      const client = await lab.client({
        webSocket: { origin: `http://127.0.0.1:${lab.server.webSocketPort}` },
      });
      const robot = client.robot(name);
      await succeed(robot.lock(), robot.watch(Watch.events), robot.register({ ask: 2, reply: 1, bare: 0 }));
      await robot.run(
        'var k\nonevent ask emit reply k * event.args[0] + event.args[1]\nonevent bare emit bare',
      );
      await succeed(robot.set({ k: [10] }), robot.emit({ ask: [4, 2], bare: null }, robot.group));
      await client.until(() => robot.events().length === 2);
      assert.deepEqual(robot.events(), [['reply', 42], ['bare']]);
    });

    it('Scratch: it is told once that the robot is its own, and drives by events', async () => {
      const { lab, client, robot } = await connect(WEB_APP);
      const names = Array.from({ length: 35 }, (_, index) => `block${index}`);
      const handlers = names.map(
        (event) => `onevent ${event} state[0:5] = event.args[0:5] last = 1 ${DRIVE}`,
      );
      await succeed(robot.lock());
      await succeed(robot.watch(3), robot.register(Object.fromEntries(names.map((event) => [event, 6]))));
      const loaded = await robot.load(
        `var state[36] var ticks var last\nonevent motor ticks++\n${handlers.join('\n')}`,
      );
      assert.ok(loaded.bytecodeUsed > 700, 'it needs several chunks on Aseba’s own wire');
      await succeed(
        robot.command('run'),
        robot.lock(),
        robot.emit({ block34: [1, 2, 3, 4, 5, 6] }),
        robot.set({ ticks: 900 }),
      );
      await client.until(() => robot.variables().ticks?.[0] > 950);
      assert.deepEqual(robot.variables().state.slice(0, 7), [1, 2, 3, 4, 5, 6, 0]);
      assert.ok(lab.drives(name));
      assert.deepEqual(robot.statuses(), [2, 4]);
    });

    it('VPL3: a check does not disturb the program, and saving on the robot is refused', async () => {
      const { lab, client, robot } = await connect(WEB_APP);
      const events = { trace: 1, user: 1 };
      const program = `${DRIVE} onevent prox emit trace 1`;
      await succeed(robot.lock(), robot.watch(Watch.events), robot.register(events));
      await succeed(robot.load(program), robot.note(program), robot.command('run'));
      await succeed(robot.register(events), robot.check('var other'));
      assert.equal((await robot.check('var')).type, 'compileFailure');
      const traces = robot.events().length;
      await client.until(() => robot.events().length > traces + 2);
      assert.ok(lab.drives(name));

      await succeed(robot.load(program));
      assert.equal((await robot.command('writeFlash')).type, 'error');
      await client.until(() => /never writes a robot’s flash/.test(robot.states().at(-1)?.text));
      assert.equal(lab.session.programs.of(name).state, 'paused');
    });

    it('Blockly: its source reaches a later Studio', async () => {
      const { lab, robot } = await connect(WEB_APP);
      await succeed(
        robot.lock(),
        robot.note('# first'),
        robot.note(DRIVE),
        robot.load(DRIVE),
        robot.command('run'),
      );
      await lab.until(() => lab.drives(name));
      const studio = await lab.client({ password: WEB_APP.password });
      await succeed(studio.robot(name).watch(Watch.scratchpads, robot.group));
      const { request, text, node, group } = await studio.until(() => studio.all('scratchpad')[0]);
      assert.deepEqual([request, text, node, group], [0, DRIVE, robot.node, robot.group]);
    });

    it('the launcher: the robot is available, a Thymio, and alone in its group', async () => {
      const { lab, client, robot } = await connect();
      const [handshake, { nodes }] = client.heard;
      assert.deepEqual([handshake.version, handshake.isLocalPeer], [1, 0]);
      assert.equal(handshake.webSocketPort, lab.server.webSocketPort);
      assert.deepEqual(
        nodes
          .filter(({ group }) => group === robot.group)
          .map(({ name, status, type }) => [name, status, type]),
        [[name, 2, name === 'Real' ? 0 : 2]],
      );
      assert.equal((await client.ask('shutDown')).type, 'error');
      await client.until(() => client.all('ping').length > 0);
    });

    it('Studio: constants, breakpoints, steps and faults', async () => {
      const { client, robot } = await connect();
      const reaches = (state, line) =>
        client.until(() => robot.states().at(-1).state === state && robot.states().at(-1).line === line);
      await succeed(robot.lock(), robot.watch(31), robot.watch(32, robot.group), robot.ask('describe'));
      await succeed(robot.set({ LIMIT: -300 }, robot.group), robot.register({ fail: 0 }));
      assert.deepEqual(robot.constants(), { LIMIT: [-300] });
      assert.deepEqual(client.all('eventTable').at(-1).events, [{ name: 'fail', size: 0, index: 0 }]);

      const { character, line, column, message } = await robot.check('var a\n a = LIMTI');
      assert.deepEqual([character, line, column], [11, 1, 5]);
      assert.match(message, /Did you mean "LIMIT"/);

      const source = 'var a = 1\n\na = LIMIT\na = a + a\na++\nonevent fail\na = 1 / (a - a)';
      await succeed(robot.load(source), robot.note(source));
      await reaches(2, 1);
      assert.deepEqual((await robot.breakAt(2, 4, 99)).breakpoints, [{ line: 4 }]);
      await succeed(robot.command('run'));
      await reaches(2, 4);
      await client.until(() => robot.variables().a?.[0] === -300);
      await succeed(robot.command('step'), robot.command('stepLine'));
      await reaches(2, 5);
      await client.until(() => robot.variables().a[0] === -600);
      await succeed(robot.command('run'), robot.command('pause'));
      await succeed(robot.command('reset'));
      await reaches(2, 1);

      await robot.breakAt();
      await succeed(robot.command('run'), robot.set({ a: 3 }), robot.emit({ fail: [] }));
      const fault = await client.until(() => robot.states().find(({ fault }) => fault !== 0));
      assert.deepEqual([fault.state, fault.line, fault.fault], [0, 7, 3]);
      assert.equal(
        (await robot.ask('compileAndSave', { program: source, language: 1, options: 4 })).type,
        'error',
      );

      await succeed(robot.load('var b'), robot.set({ LIMIT: null }, robot.group));
      await client.until(() => robot.variables().a.length === 0 && robot.variables().b);
      assert.deepEqual(robot.constants(), { LIMIT: [] });
    });

    it('Studio: a run goes on from a breakpoint, and stops at one on the first line', async () => {
      const { lab, robot } = await connect();
      const target = lab.session.programs.of(name);
      await succeed(robot.lock(), robot.load('var a = 1\nwhile a < 3 do\na++\nend'));
      await robot.breakAt(1, 3);
      const seen = [];
      for (let runs = 0; runs < 4; runs++) {
        await succeed(robot.command('run'));
        seen.push(`${target.state} ${target.read('a')}`);
      }
      assert.deepEqual(seen, ['paused 0', 'paused 1', 'paused 2', 'running 3']);
    });

    it('Studio: the line of a fault stays marked', async () => {
      const { client, robot } = await connect();
      await succeed(robot.watch(Watch.state));
      await robot.run('var a\na = 1 / a');
      await client.until(() => robot.states().some(({ fault }) => fault) && !robot.states().at(-1).fault);
      assert.deepEqual([robot.states().at(-1).state, robot.states().at(-1).line], [0, 2]);
    });

    it('the JavaScript library: an .aesl file for the node’s id takes the place of the last program', async () => {
      const { lab, robot } = await connect();
      const program = '<network><constant name="K" value="5"/><node name="x">var a = K</node></network>';
      await succeed(robot.lock(), robot.load(DRIVE));
      await succeed(robot.ask('compile', { language: 2, program, options: 2 }), robot.command('run'));
      assert.deepEqual(lab.session.programs.of(name).variables().get('a'), [5]);
    });

    it('Studio: an .aesl file replaces the events, the constants and the source, and loads nothing', async () => {
      const { lab, client, robot } = await connect();
      const program = `<network><event name="e" size="1"/><constant name="K" value="5"/><node name="x">${DRIVE}</node></network>`;
      await succeed(robot.lock(), robot.watch(56, robot.group));
      assert.equal(
        (await robot.ask('compile', { node: robot.group, language: 2, program, options: 2 })).type,
        'done',
      );
      assert.deepEqual([robot.constants(), client.all('scratchpad')[0].text], [{ K: [5] }, DRIVE]);
      await succeed(robot.check('emit e K'));
      assert.equal((await robot.command('run')).type, 'error');
      assert.ok(!lab.drives(name));
    });
  });
}
