import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import { openSession } from '../../src/index.js';
import { EmulatedEpuck } from '../../src/devices/epuck/emulator/epuck.js';
import { assertNear } from '../support/assertions.js';
import {
  afterTest,
  eventually,
  projectPath,
  runRobobridge,
  start,
  temporaryFolder,
} from '../support/processes.js';
import { box, epuck, thymio, worldText } from '../support/worlds.js';

const PUCK = { type: 'cylinder', name: 'puck', x: 150, y: 150, radius: 3, height: 5, mass: 20, color: 'red' };
const WORLD = JSON.parse(
  worldText([thymio('A', 50, 50), epuck('B', 50, 80, 180), box(100, 0, 5, 100), PUCK]),
);

async function open(options = {}) {
  const session = await openSession({ world: WORLD, ...options });
  afterTest(() => session.close());
  return session;
}

async function episode(session) {
  const seen = [];
  for (let step = 0; step < 20; step++) {
    session.robot('A').setSpeed(10, 8);
    await session.step(0.1);
    seen.push(session.robot('A').sensors(), session.state());
  }
  return seen;
}

const runScript = (text) =>
  start(process.execPath, ['--input-type=module', '-e', text], { cwd: projectPath('.') });

async function serveEpuck() {
  const robot = new EmulatedEpuck();
  const stepping = setInterval(() => robot.step(), 10);
  const server = createServer((socket) => {
    robot.connect((bytes) => socket.write(bytes));
    socket.on('data', (bytes) => robot.receive(bytes)).on('error', () => undefined);
  }).listen(0, '127.0.0.1');
  afterTest(() => (clearInterval(stepping), server.close()));
  await once(server, 'listening');
  return { robot, device: `B=tcp://127.0.0.1:${server.address().port}` };
}

describe('the library', () => {
  it('drives a robot into a wall, and tells its distance and what it touches', async () => {
    const session = await open({ noise: false });
    const robot = session.robot('A');
    robot.setSpeed(10, 10);
    await session.step(1);
    assert.deepEqual([session.time, robot.sensors().pos, robot.contacts()], [1, [60, 50], []]);
    await session.step(5);
    assertNear(robot.distance(), 42, 0.2);
    assert.deepEqual(robot.contacts(), [{ kind: 'body', index: 4 }]);
  });

  it('gives the same run after a reset as in a new session with that seed, beside other sessions', async () => {
    const [used, fresh, other] = [await open({ seed: 1 }), await open({ seed: 6 }), await open({ seed: 7 })];
    await episode(used);
    used.placeBody('puck', { pos: [20, 20] });
    await used.step(0.005);
    await used.reset({ seed: 6 });
    const [again, first, different] = await Promise.all([used, fresh, other].map(episode));
    assert.deepEqual(again, first);
    assert.notDeepEqual(different, first);
  });

  it('delivers a message with the next step, once', async () => {
    const session = await open();
    session.robot('A').send(42);
    assert.deepEqual(session.robot('B').messages(), []);
    await session.step(0.1);
    assert.deepEqual(session.robot('B').messages(), [{ value: 42, range: 30, bearing: 90 }]);
    await session.step(0.1);
    assert.deepEqual(session.robot('B').messages(), []);
  });

  it('runs a program, which hears a script and starts again at a reset', async () => {
    const session = await open({ noise: false });
    const robot = session.robot('A');
    const source = `var heard = 0
      call prox.comm.enable(1)
      onevent prox.comm heard = prox.comm.rx
      onevent button.forward motor.left.target = 300 motor.right.target = 300`;
    await robot.loadProgram({ source });
    robot.press('forward');
    session.robot('B').send(7);
    await session.step(1);
    assert.deepEqual(robot.variable('heard'), [7]);
    assertNear(robot.distance(), 9.7, 0.4);
    assert.throws(() => robot.setSpeed(1, 1), { code: 'busy' });
    await session.reset();
    await session.step(1);
    assert.deepEqual([robot.variable('heard'), robot.distance()], [[0], 0]);
    await assert.rejects(robot.loadProgram({ source: 'x = ' }), { code: 'invalid', message: /Line 1/ });
  });

  it('refuses mistakes with a code and a cure', async () => {
    const session = await open();
    await assert.rejects(openSession({ world: 'sumo', sead: 1 }), {
      code: 'invalid',
      message: /"sead". Did you mean "seed"/,
    });
    await assert.rejects(
      openSession('sumo'),
      /The argument of openSession is "sumo", but it must be an object/,
    );
    await assert.rejects(session.reset(6), /The argument of reset is 6/);
    await assert.rejects(openSession({ world: 'nowhere' }), { code: 'invalid', message: /no such file/ });
    assert.throws(() => session.robot('a'), { code: 'not-found', message: /Did you mean "A"/ });
    assert.throws(() => session.robot('A').setSpeed(1), { code: 'invalid' });
    assert.throws(() => session.robot('A').place({ pos: [500, 5] }), /outside the arena/);
    assert.throws(() => session.placeBody('pack', { pos: [5, 5] }), /Did you mean "puck"/);
    await assert.rejects(session.step(-1), { code: 'invalid' });
    await session.close();
    await assert.rejects(session.step(1), /closed/);
    assert.throws(() => session.robot('A').setSpeed(1, 1), /closed/);
  });

  it('records all of a run that is far faster than real time', async () => {
    const folder = temporaryFolder();
    const session = await open({ record: folder });
    await session.step(90);
    await session.close();
    const { stdout } = await runRobobridge(['export', `${folder}/${readdirSync(folder)[0]}`, '--csv']);
    assert.equal(stdout.trim().split('\n').length, 1 + 2 * (90 / 0.05 + 1));
  });

  it('keeps to the wall clock with a device, and lets the process end once it is closed', async () => {
    const script = runScript(`
      import { openSession } from 'robobridge';
      const session = await openSession({ world: 'sumo.json', devices: ['emulated'] });
      const [robot] = session.robots;
      const began = performance.now();
      robot.setSpeed(10, 10);
      await session.step(1);
      console.log(JSON.stringify([performance.now() - began > 900, robot.distance() > 1, robot.sensors().device]));
      await session.close();`);
    assert.equal(await script.ended, 0, script.stderr);
    assert.deepEqual(JSON.parse(script.stdout), [true, true, { state: 'online' }]);
  });

  it('does not go on without a device that cannot be reached', async () => {
    const options = { world: 'sumo.json', devices: [`${temporaryFolder()}/ttyACM0`], log: () => undefined };
    await assert.rejects(openSession(options), /no such device/);
  });

  it('starts nothing and loads no native module when it is imported', async () => {
    const script = runScript(`
      const signals = process.eventNames().length;
      const exported = Object.keys(await import('robobridge'));
      const native = process.report.getReport().sharedObjects.filter((path) => path.endsWith('.node'));
      console.log(JSON.stringify([exported, native, process.eventNames().length - signals]));`);
    assert.equal(await script.ended, 0, script.stderr);
    assert.deepEqual(JSON.parse(script.stdout), [['openSession'], [], 0]);
  });

  for (const [ending, code, status] of [
    ['is interrupted', "process.kill(process.pid, 'SIGINT')", 'SIGINT'],
    ['fails', "throw new Error('a bug')", 1],
    ['calls process.exit', 'process.exit(3)', 3],
  ]) {
    it(`stops a real e-puck when the script ${ending}`, async () => {
      const { robot, device } = await serveEpuck();
      const script = runScript(`
        import { openSession } from 'robobridge';
        const session = await openSession({ world: ${JSON.stringify(WORLD)}, devices: ['${device}'] });
        while (session.robot('B').distance() < 1) {
          session.robot('B').setSpeed(5, 5);
          await session.step(0.1);
        }
        ${code};
        await session.step(60);`);
      assert.equal(await script.ended, status, script.stderr);
      assert.ok(robot.chassis.travel.left > 0.9);
      await eventually(() => robot.chassis.targets.left === 0, undefined, 5);
    });
  }

  it('stops a real e-puck before Ctrl-Z suspends the script, and obeys again afterwards', async () => {
    const { robot, device } = await serveEpuck();
    const { child } = runScript(`
      import { openSession } from 'robobridge';
      const session = await openSession({ world: ${JSON.stringify(WORLD)}, devices: ['${device}'] });
      for (;;) {
        session.robot('B').setSpeed(2, -2);
        await session.step(0.05);
      }`);
    const isTurning = () => robot.chassis.targets.left > 0;
    await eventually(isTurning);
    child.kill('SIGTSTP');
    await eventually(() => /^State:\s+T/m.test(readFileSync(`/proc/${child.pid}/status`, 'utf8')));
    await eventually(() => !isTurning(), undefined, 5);
    child.kill('SIGCONT');
    await eventually(isTurning);
  });
});
