import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { Decoder, encode } from '../../../src/aseba/codec.js';
import { DescriptionCollector, variableSpans } from '../../../src/aseba/description.js';
import { AsebaServer } from '../../../src/servers/aseba/server.js';
import { Access } from '../../../src/servers/access.js';
import { Classroom } from '../../../src/servers/classroom.js';
import { assertNear } from '../../support/assertions.js';
import { afterTest, eventually } from '../../support/processes.js';
import { startRig, StrangerAccess } from '../../support/rig.js';
import { call, emit, increment, load, program, push, store } from '../../support/thymio-bench.js';
import { box, epuck, thymio, worldOf } from '../../support/worlds.js';

const LINE_CLIENT = { label: 'a RobWorld client', kind: 'driver' };
/** Above the firmware's variables and the bridge's. */
const FREE = 400;

async function serve(elements, { access = new Access(), ...options } = {}) {
  const rig = await startRig(elements, options);
  const server = new AsebaServer({ host: '127.0.0.1', port: 0 }, { ...rig, access });
  afterTest(() => server.close());
  await server.start();
  const until = (probe) =>
    eventually(
      async () => probe() || (await rig.clock.advance(0.02)),
      () => String(probe),
    );

  /** An Aseba client of the k-th Thymio that has read its description. */
  async function client(k = 0) {
    const socket = connect({ host: '127.0.0.1', port: server.ports[k], noDelay: true }).on(
      'error',
      () => undefined,
    );
    afterTest(() => socket.destroy());
    const [decoder, collector, heard] = [new Decoder(), new DescriptionCollector(), []];
    socket.on('data', (bytes) => heard.push(...decoder.push(bytes)));
    const send = (type, fields) => socket.write(encode({ type, target: k + 1, ...fields }));
    /** Resolves once the server has handled all that was sent, and the robot has had time to. */
    const settle = async (seconds = 0.3) => {
      const count = () => heard.filter(({ type }) => type === 'nodePresent').length;
      const before = count();
      send('listNodes', { version: 5 });
      await until(() => count() > before);
      await rig.clock.advance(seconds);
    };
    send('getNodeDescription', { version: 5 });
    await settle();
    const description = heard.map((message) => collector.add(message)).find(Boolean);
    const at = (name) => variableSpans(description).get(name).address;
    const drive = (left, right = left) => [
      push(left),
      store(at('motor.left.target')),
      push(right),
      store(at('motor.right.target')),
    ];
    return {
      socket,
      heard,
      description,
      send,
      settle,
      at,
      drive,
      errors: () => heard.filter(({ type }) => type === 'nodeError').map(({ text }) => text),
      async run(handlers) {
        send('setBytecode', {
          start: 0,
          words: Array.isArray(handlers) ? handlers : program(description, handlers),
        });
        send('run');
        await settle();
      },
      async read(start, count = 1) {
        const before = heard.length;
        send('getVariables', { start, count });
        return (await until(() => heard.slice(before).find(({ type }) => type === 'variables'))).values;
      },
      async leave() {
        await once(socket.end(), 'close');
        await until(() => server.clientCount === 0);
      },
    };
  }
  return { ...rig, server, client, until };
}

for (const kind of ['virtual', 'physical']) {
  describe(`a ${kind} Thymio as an Aseba target`, () => {
    const real = kind === 'physical' ? { R: { speedNoise: 0, nodeId: 777, delay: 0.01 } } : {};

    async function lab(elements = [], options = {}) {
      const served = await serve([thymio('R', 50, 100), ...elements], { real, ...options });
      const wheels = () => (kind === 'physical' ? served.targets('R') : served.state('R').speed);
      return { ...served, wheels, aseba: await served.client() };
    }

    async function driving() {
      const served = await lab();
      await served.aseba.run({ prox: served.aseba.drive(100) });
      assertNear(served.wheels(), [3.3, 3.3], 0.05);
      return served;
    }

    it('is node 1 of protocol 5, and an idle connection holds nothing', async () => {
      const { aseba, state } = await lab();
      assert.deepEqual(
        [aseba.description.protocol, aseba.heard[0].source, state('R').controller],
        [5, 1, null],
      );
    });

    it('sees the arena from its program’s first instruction on', async () => {
      const { aseba } = await lab([box(63, 80, 2, 40)]);
      const copy = (from, to) => [load(from), store(to)];
      await aseba.run({
        init: [copy(aseba.at('prox.horizontal') + 2, FREE), copy(aseba.at('prox.ground.delta'), FREE + 1)],
      });
      assertNear(await aseba.read(FREE, 2), [3350, 938], 20);
    });

    it('gives a program the node id that it announces', async () => {
      const { aseba } = await lab();
      await aseba.run({ init: [load(aseba.at('_id')), store(FREE)] });
      assert.deepEqual(await aseba.read(FREE), [1]);
    });

    it('lets a program overwrite a sensor until its next reading', async () => {
      const { aseba } = await lab();
      const ground = aseba.at('prox.ground.delta');
      await aseba.run({ init: [push(5), store(ground), load(ground), store(FREE)] });
      assertNear([...(await aseba.read(FREE)), ...(await aseba.read(ground))], [5, 938], 20);
    });

    it('is held by a virtual wall, feels a tap, and can back away', async () => {
      const { aseba, clock, twin, wheels } = await lab([box(80, 50, 2, 100)]);
      await aseba.run({ init: aseba.drive(500), tap: increment(FREE), 7: aseba.drive(-500) });
      await clock.advance(6);
      assertNear(twin('R').x + 8, 80, 0.5);
      assert.deepEqual(await aseba.read(FREE), [1]);
      aseba.send('userEvent', { id: 7, args: [] });
      await aseba.settle(0.1);
      assertNear(wheels(), [-16.5, -16.5], 0.2);
    });

    it('runs on without its loader and past the command timeout, and keeps a RobWorld client out', async () => {
      const { aseba, clock, wheels, bridge } = await driving();
      await aseba.leave();
      await clock.advance(10);
      assertNear(wheels(), [3.3, 3.3], 0.05);
      assert.throws(() => bridge.take('R', LINE_CLIENT), /an Aseba program holds it. Stop the program/);
    });

    for (const [what, cause, isFreed] of [
      ['stop', ({ aseba }) => aseba.send('stop'), true],
      ['pause', ({ aseba }) => aseba.send('pause'), false],
      ['a breakpoint', ({ aseba }) => aseba.send('setBreakpoint', { pc: 3 }), false],
      ['the emergency stop', ({ bridge }) => [bridge.stop(), bridge.resume()], true],
      ['a release', ({ bridge }) => bridge.release('R'), true],
      ['a reload', ({ bridge }) => bridge.load(worldOf([thymio('R', 50, 100)])), true],
    ]) {
      it(`stops its wheels for good at ${what}`, async () => {
        const served = await driving();
        cause(served);
        await served.aseba.settle(3);
        assert.deepEqual(served.wheels(), [0, 0]);
        assert.equal(served.state('R').free, isFreed);
      });
    }

    it('stops its wheels at a VM error, and then obeys a RobWorld client', async () => {
      const { aseba, wheels, drive, clock, log } = await lab();
      await aseba.run({ init: aseba.drive(100), 1: [push(1), push(0), 0x8005] });
      aseba.send('userEvent', { id: 1, args: [] });
      await aseba.settle();
      assert.deepEqual(wheels(), [0, 0]);
      await aseba.settle();
      assert.ok(aseba.heard.some(({ type }) => type === 'divisionByZero'));
      assert.ok(log.lines.includes('warn: The Aseba program of R has ended: it failed (division by zero).'));
      drive('R', 5);
      await clock.advance(0.5);
      assertNear(wheels(), [5, 5], 0.05);
    });

    it('refuses an upload while a RobWorld client holds it, and during the emergency stop', async () => {
      const { aseba, drive, wheels, bridge } = await lab();
      const lease = drive('R', -2);
      await aseba.run({ init: aseba.drive(100) });
      aseba.send('stop');
      await aseba.settle();
      assertNear(wheels(), [-2, -2], 0.05);
      assert.match(aseba.errors()[0], /busy/);
      lease.release();
      bridge.stop();
      await aseba.run({ init: aseba.drive(100) });
      bridge.resume();
      await aseba.settle();
      assert.deepEqual(wheels(), [0, 0]);
      assert.match(aseba.errors().at(-1), /emergency stop/);
    });

    it('takes targets that are written with no program as control, until the writer leaves', async () => {
      const { aseba, wheels, bridge, clock } = await lab();
      await aseba.run([1]);
      assert.equal(bridge.robot('R').controller, undefined, 'an empty program holds nothing');
      const write = async () => {
        aseba.send('setVariables', { start: aseba.at('motor.left.target'), values: [100] });
        aseba.send('setVariables', { start: aseba.at('motor.right.target'), values: [-100] });
        await aseba.settle();
        assertNear(wheels(), [3.3, -3.3], 0.05);
      };
      await write();
      assert.throws(() => bridge.take('R', LINE_CLIENT), /Aseba client/);
      await clock.advance(5);
      assertNear(wheels(), kind === 'physical' ? [0, 0] : [3.3, -3.3], 0.05);
      await write();
      await aseba.leave();
      await clock.advance(0.05);
      assert.deepEqual(wheels(), [0, 0]);
    });

    it('talks by prox.comm to a robot that it sees, and not through a wall', async () => {
      const { aseba, client, bridge, clock } = await lab([
        thymio('V', 80, 100, 180),
        box(64, 150, 2, 30, 100),
      ]);
      const other = await client(1);
      for (const [robot, value] of [
        [aseba, 111],
        [other, 222],
      ]) {
        const enable = [
          push(1),
          store(FREE + 9),
          call(robot.description, 'prox.comm.enable', [[FREE + 9, 1]]),
        ];
        const listen = [increment(FREE + 1), load(robot.at('prox.comm.rx')), store(FREE)];
        await robot.run({
          init: [enable, push(value), store(robot.at('prox.comm.tx'))],
          'prox.comm': listen,
          0: [push(0), store(robot.at('prox.comm.rx'))],
        });
      }
      assert.deepEqual([await aseba.read(FREE), await other.read(FREE)], [[222], [111]]);
      bridge.placeBody(4, { x: 65, y: 100, angle: 0 });
      await clock.advance(0.5);
      const counts = async () => [await aseba.read(FREE + 1), await other.read(FREE + 1)];
      const before = await counts();
      await clock.advance(1);
      assert.deepEqual(await counts(), before);
      aseba.send('userEvent', { id: 0, args: [] });
      await aseba.settle();
      assert.deepEqual(await aseba.read(aseba.at('prox.comm.rx')), [0]);
    });

    it('drops a client for a malformed message, and nothing more', async () => {
      const { aseba, client, until, wheels } = await driving();
      const vandal = await client();
      vandal.socket.write('GET / HTTP/1.1\r\n\r\n');
      await until(() => vandal.socket.closed);
      await aseba.settle();
      assertNear(wheels(), [3.3, 3.3], 0.05);
    });

    it('halts with an error on malformed bytecode, and takes a good program afterwards', async () => {
      const { aseba, wheels } = await lab();
      await aseba.run([3, 0xffff, 3, 0xf000, 0x9fff]);
      await aseba.settle();
      assert.notDeepEqual(aseba.errors(), []);
      await aseba.run({ init: aseba.drive(100) });
      assertNear(wheels(), [3.3, 3.3], 0.05);
    });
  });
}

describe('Aseba targets', () => {
  const REAL = { real: { R: {} } };

  it('are numbered by the world’s Thymios, though both real ones are node 1', async () => {
    const { client, server } = await serve([thymio('A', 50, 50), epuck('E', 9, 9), thymio('B', 50, 100)], {
      real: { A: {}, B: {} },
    });
    assert.equal(server.ports.length, 2);
    assert.deepEqual([(await client(0)).heard[0].source, (await client(1)).heard[0].source], [1, 2]);
  });

  it('obey the last message of a client that hangs up before it is answered', async () => {
    const { client, bridge, server, until, clock } = await serve([thymio('V', 50, 50)]);
    const aseba = await client();
    await aseba.run({ init: aseba.drive(100) });
    // The client's last words and its reset arrive while the server is busy with what came before.
    bridge.once('event', () => {
      aseba.send('stop');
      aseba.socket.resetAndDestroy();
    });
    aseba.send('pause');
    aseba.send('getExecutionState');
    await until(() => server.clientCount === 0);
    await clock.advance(0.1);
    assert.equal(bridge.robot('V').controller, undefined);
  });

  it('let an endless loop slow no other robot', async () => {
    const { client, clock } = await serve([thymio('A', 50, 50), thymio('B', 50, 100)]);
    const [stuck, other] = [await client(0), await client(1)];
    await stuck.run({ init: [0x9000] });
    await other.run({ prox: increment(FREE) });
    const [before] = await other.read(FREE);
    await clock.advance(10);
    assertNear((await other.read(FREE))[0] - before, 100, 10);
  });

  it('show a virtual robot’s LEDs, pass on its events, and let it run on after a reset', async () => {
    const { client, state, bridge, clock } = await serve([thymio('V', 50, 50)]);
    const [aseba, listener] = [await client(), await client()];
    const red = [
      push(32),
      store(FREE),
      call(aseba.description, 'leds.top', [
        [FREE, 1],
        [FREE + 1, 1],
        [FREE + 1, 1],
      ]),
    ];
    await aseba.run({ init: [red, emit(5, FREE, 1), aseba.drive(100)] });
    await listener.settle(3);
    assert.deepEqual([state('V').topColor, state('V').leds[0]], [[1, 0, 0], 1]);
    assert.deepEqual(listener.heard.find(({ type }) => type === 'userEvent').args, [32]);
    bridge.reset();
    await clock.advance(1);
    assertNear(state('V').pos, [53.3, 50], 0.1);
  });

  for (const [fault, reason, cause] of [
    ['lost replies', 'robot halted', ({ cables }) => cables.R.cut('toHost')],
    ['a missed heartbeat', 'robot halted', ({ cables }) => cables.R.stall(0.8)],
    ['a lost link', 'link lost', ({ cables }) => cables.R.unplug()],
  ]) {
    it(`report the stop of a real robot's program by ${fault}`, async () => {
      const served = await serve([thymio('R', 50, 100)], { real: { R: {} } });
      const aseba = await served.client();
      await aseba.run({ init: aseba.drive(100, -100) });
      cause({ ...served, aseba });
      await served.until(() => served.state('R').free);
      const stops = served.events.filter(({ kind }) => kind === 'safety').map((event) => event.reason);
      assert.deepEqual([served.state('R').limit, stops], [reason, [reason]]);
    });
  }

  it('take no command from a backlog that built up during a stall, however long it takes to serve', async () => {
    const { client, bridge, clock, until, targets } = await serve([thymio('R', 50, 50)], REAL);
    const aseba = await client();
    // Each turn of the server takes a step, as it would on a busy machine.
    const after = clock.after.bind(clock);
    clock.after = (seconds, action) => after(action.name === 'takeTurn' ? 0.01 : seconds, action);
    const poll = encode({ type: 'getExecutionState', target: 1 });
    const drive = encode({
      type: 'setVariables',
      target: 1,
      start: aseba.at('motor.left.target'),
      values: [99, 99],
    });
    aseba.socket.write(Buffer.concat([...new Array(800).fill(poll), drive]));
    bridge.stalls.noteStall();
    await eventually(() => aseba.heard.some(({ type }) => type === 'executionState'));
    await until(() => aseba.errors().length > 0 || targets('R')[0] > 0);
    assert.deepEqual(targets('R'), [0, 0]);
    assert.match(aseba.errors()[0], /stalled/);
  });

  it('do not restart a program after a reconnect', async () => {
    const { client, cables, clock, untilOnline, targets, state } = await serve([thymio('R', 50, 50)], REAL);
    const aseba = await client();
    await aseba.run({ prox: aseba.drive(100) });
    cables.R.unplug();
    await clock.advance(0.7);
    assert.deepEqual(targets('R'), [0, 0]);
    cables.R.plugIn();
    await untilOnline('R');
    await aseba.settle(3);
    assert.deepEqual([targets('R'), state('R').controller], [[0, 0], null]);
  });

  it('keep a program from a table’s edge, and let it back away', async () => {
    const { client, emulators, clock, targets, state } = await serve([thymio('R', 50, 50)], REAL);
    const aseba = await client();
    await aseba.run({ init: aseba.drive(300), 1: aseba.drive(-300) });
    emulators.R.ground[0] = 0;
    await clock.advance(0.2);
    assert.deepEqual([targets('R'), state('R').limit], [[0, 0], 'table edge']);
    aseba.send('userEvent', { id: 1, args: [] });
    await aseba.settle();
    assertNear(targets('R'), [-9.96, -9.96], 0.05);
  });

  it('let a virtual robot push a program’s real wheels back', async () => {
    const { client, drive, clock, targets } = await serve(
      [thymio('R', 100, 100), thymio('V', 120, 100, 180)],
      REAL,
    );
    const aseba = await client();
    await aseba.run({ init: aseba.drive(150) });
    drive('V', 15);
    await clock.advance(1.5);
    assertNear(targets('R'), [-5, -5], 1);
  });

  it('let a stranger program a virtual robot and only look at a physical one', async () => {
    const { client, state } = await serve([thymio('R', 50, 50), thymio('V', 50, 100)], {
      ...REAL,
      access: new StrangerAccess(),
    });
    const [physical, virtual] = [await client(0), await client(1)];
    for (const aseba of [physical, virtual]) await aseba.run({ init: aseba.drive(100) });
    assert.deepEqual([state('R').controller, state('V').controller], [null, 'an Aseba program']);
    assert.match(physical.errors()[0], /--allow 127/);
  });

  it('get a pupil’s rights in a class, and so cannot stop a program that is not theirs', async () => {
    const access = Object.assign(new Access(), { classroom: new Classroom('Owl7', { now: () => 0 }) });
    const { client, bridge, state } = await serve([thymio('V', 50, 100)], { access });
    const lease = bridge.take('V', {
      kind: 'program',
      label: 'a program',
      client: { label: 'Ben', group: 'Ben' },
    });
    const aseba = await client();
    aseba.send('stop');
    await aseba.settle();
    assert.match(aseba.errors()[0], /in use by Ben/);
    lease.release();
    await aseba.run({ init: aseba.drive(100) });
    assert.equal(state('V').controller, 'an Aseba program');
  });

  it('follow a reloaded world', async () => {
    const { client, server, bridge, until } = await serve([thymio('A', 50, 50), thymio('B', 50, 100)]);
    const [kept, dropped] = [await client(0), await client(1)];
    bridge.load(worldOf([thymio('A', 50, 50), thymio('C', 50, 100), thymio('D', 50, 150)]));
    await until(() => server.ports.length === 3 && dropped.socket.closed);
    await kept.settle();
    assert.equal((await client(2)).heard[0].source, 3);
  });
});
