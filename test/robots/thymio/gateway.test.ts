import assert from 'node:assert/strict';
import {
  assign,
  callNative,
  compute,
  constant,
  increase,
  jump,
  load,
} from '../../../src/aseba/guard/assembler.js';
import { HANDLER_ACTIVE, STEP_MODE } from '../../../src/aseba/messages.js';
import { instruction, Opcode } from '../../../src/aseba/opcodes.js';
import { assertNear } from '../../support/assertions.js';
import { clientOf, NO_LIMITS, NODE } from './client.js';
import { assertTravel, both, cabledThymio, targetsOf, wirelessThymios } from './rig.js';

const ONE = constant(1);
const HELD = HANDLER_ACTIVE | STEP_MODE;

async function gateway(options = {}) {
  const rig = await cabledThymio(options);
  const port = rig.driver.programs;
  const client = clientOf(port);
  const read = (start, count = 1) => client.read(start, count, (condition) => rig.clock.until(condition));
  return { ...rig, port, client, read };
}

/** A program that drives straight on, with these further handlers. */
async function cruising(handlers = () => ({}), options = {}) {
  const rig = await gateway(options);
  rig.client.run({ init: [rig.client.wheels(300, 300)], ...handlers(rig.client) });
  await rig.clock.advance(1);
  assert.deepEqual(targetsOf(rig.robot), [300, 300]);
  return rig;
}

describe('the gateway to a physical Thymio', () => {
  for (const firmware of [3, 7, 11, 14]) {
    it(`runs a long program on firmware ${firmware} against the arena’s readings`, async () => {
      const { clock, robot, port, client, read, seen } = await gateway({ firmware });
      const { at, free, description } = client;
      assert.equal(description.protocol, 5);
      robot.proximity.fill(4000);
      port.setReadings({ proximity: [0, 0, 120, 0, 0, 0, 0], ground: [500, 600] });
      const handlers = {
        init: [assign(free, load(at('prox.ground.delta') + 1)), assign(free + 1, constant(0))],
        prox: [assign(at('motor.left.target'), load(at('prox.horizontal') + 2))],
        motor: [increase(free + 1, ONE)],
      };
      const padding = description.bytecodeSize - client.link(handlers).length;
      handlers.init.push(Array(padding).fill(jump(1)[0]));
      client.run(handlers);
      await clock.advance(2);
      assert.deepEqual([targetsOf(robot), port.state], [[120, 0], 'running']);
      assertNear(port.wanted.left, 3.96, 0.01);
      assertNear(await read(free, 2), [600, 190], 15);
      assert.deepEqual(await read(at('_id')), [NODE]);
      assert.ok(client.heard.every(({ source }) => source === NODE));
      assert.deepEqual([seen.halted, client.ended], [[], []]);
    });
  }

  it('holds a program within the limits, and can push it back', async () => {
    const { clock, robot, port, client } = await cruising();
    const targetsWithin = async (forward, turning = NO_LIMITS.turning) => {
      port.setLimits({ forward, turning });
      await clock.advance(0.05);
      return targetsOf(robot);
    };
    assert.deepEqual(await targetsWithin([-20, 0]), [0, 0]);
    assert.deepEqual(await targetsWithin([-3.31, -3.31]), [-100, -100]);
    client.send('setVariables', { start: client.at('motor.left.target'), values: [-32768, 32767] });
    assert.deepEqual(await targetsWithin([-20, 0]), [-500, 500]);
    assert.deepEqual(await targetsWithin([-20, 0], [-1, 1]), [-30, 30]);
  });

  const divide = compute('divide', ONE, constant(0));
  const raise = ({ port }) => port.receive({ type: 'userEvent', source: 0, id: 0, args: [] });
  const STOPS = {
    pause: { state: 'paused', act: ({ client }) => client.send('pause') },
    stop: { state: 'stopped', act: ({ client }) => client.send('stop') },
    reset: { state: 'paused', act: ({ client }) => client.send('reset') },
    'an upload': { state: 'paused', act: ({ client }) => client.upload([1]) },
    'a breakpoint': {
      state: 'paused',
      handlers: ({ free }) => ({ prox: [increase(free, ONE)] }),
      act: ({ client }) => client.send('setBreakpoint', { pc: 10 }),
    },
    'a VM error': { state: 'stopped', handlers: () => ({ '0 event': [divide] }), act: raise },
    'an endless handler': { state: 'none', handlers: () => ({ '0 event': [jump(0)] }), act: raise },
    'the bridge': { state: 'none', act: ({ port }) => port.end('of the emergency stop') },
    'a restart': { state: 'none', act: ({ robot }) => robot.reboot(), losesTravel: true },
  };
  for (const [cause, { state, handlers, act, losesTravel }] of Object.entries(STOPS)) {
    it(`stops the wheels for ${cause}`, async () => {
      const rig = await cruising(handlers);
      act(rig);
      await rig.clock.until(() => targetsOf(rig.robot)[0] === 0, 0.3);
      const { left } = rig.robot.chassis.travel;
      await rig.clock.advance(2);
      assertNear(rig.robot.chassis.travel.left, left, 0.7);
      assert.deepEqual([rig.port.state, rig.client.ended.length], [state, state === 'paused' ? 0 : 1]);
      if (!losesTravel) assertTravel(rig.seen.travel, rig.robot, 0.4);
      const samples = rig.seen.samples.length;
      await rig.clock.advance(0.2);
      assert.ok(rig.seen.samples.length > samples);
    });
  }

  it('stops a program whose host is gone, and does not restart it', async () => {
    const { clock, robot, host, port, client } = await cruising(({ wheels }) => ({
      motor: [wheels(300, 300)],
    }));
    host.frozen = true;
    await clock.until(() => targetsOf(robot)[0] === 0, 0.55);
    await clock.advance(1);
    host.frozen = false;
    await clock.advance(1);
    assert.deepEqual([targetsOf(robot), port.state], [[0, 0], 'none']);
    assert.match(client.last('nodeError').text, /no heartbeat/);
  });

  it('leaves the guard running when the driver closes', async () => {
    const { clock, robot, driver, client } = await cruising();
    await clock.settle(driver.close());
    await clock.advance(0.05);
    assert.deepEqual([targetsOf(robot), robot.node.running, client.ended.length], [[0, 0], true, 1]);
  });

  it('loses no travel across uploads and resets', async () => {
    for (const firmware of [7, 14]) {
      const { clock, robot, client, seen } = await cruising(undefined, { firmware });
      for (let round = 0; round < 10; round++) {
        if (round % 2) client.run({ init: [client.wheels(400, 200)] });
        else for (const command of ['reset', 'run']) client.send(command);
        await clock.advance(0.7 + round / 1000);
      }
      client.send('stop');
      await clock.advance(1);
      assert.ok(robot.chassis.travel.left > 80);
      assertTravel(seen.travel, robot, 2);
    }
  });

  it('debugs by the program’s own addresses, and never shows the guard', async () => {
    const { clock, robot, port, client } = await gateway();
    const { free, send } = client;
    const words = client.link({
      init: [client.wheels(100, 100)],
      prox: [increase(free, ONE), callNative(client.native('prox.comm.enable'), [free])],
      '0 event': [divide],
    });
    const [prox, event] = [words[4], words[6]];
    client.upload(words);
    send('setBreakpoint', { pc: prox + 3 });
    send('run');
    await clock.advance(1);
    assert.deepEqual(client.last('breakpointResult'), {
      type: 'breakpointResult',
      source: NODE,
      pc: prox + 3,
      success: 1,
    });
    const visited = [];
    for (let step = 0; step < 6; step++) {
      const { pc, flags } = client.last('executionState');
      visited.push([pc - prox, flags]);
      assert.deepEqual(targetsOf(robot), [0, 0]);
      send('step');
      await clock.advance(0.3);
    }
    assert.deepEqual(
      visited,
      [3, 4, 5, 6, 0, 1].map((offset) => [offset, HELD]),
    );
    send('clearAllBreakpoints');
    send('run');
    await clock.advance(0.5);
    assert.deepEqual([targetsOf(robot), client.last('executionState').flags & STEP_MODE], [[100, 100], 0]);
    raise({ port });
    await clock.advance(0.1);
    assert.equal(client.last('divisionByZero').pc, event + 2);
    assert.ok(client.heard.every(({ pc = 0 }) => pc < words.length));
  });

  it('answers an upload and each step once, with the variables as that step left them', async () => {
    const { clock, client, read } = await gateway();
    const states = () => client.heard.filter(({ type }) => type === 'executionState');
    client.upload(client.link({ init: [assign(client.free, constant(7))] }));
    const values = [];
    for (const count of [2, 3]) {
      client.send('step');
      await clock.until(() => states().length === count);
      values.push(...(await read(client.free)));
    }
    assert.deepEqual(
      states().map(({ pc, flags }) => [pc, flags]),
      [3, 4, 5].map((pc) => [pc, HELD]),
    );
    assert.deepEqual(values, [0, 7]);
  });

  it('answers a command that changes nothing', async () => {
    const { clock, client } = await gateway();
    client.upload(client.link({ '0 event': [] }));
    for (const command of ['reset', 'reset', 'run', 'run', 'pause', 'pause', 'stop', 'stop']) {
      client.heard.length = 0;
      client.send(command);
      await clock.advance(0.3);
      assert.equal(client.last('executionState')?.flags, command === 'run' ? 0 : STEP_MODE, command);
    }
  });

  it('refuses flash, the bootloader and words out of range, and goes on', async () => {
    const { clock, robot, port, client } = await cruising();
    const refused = [
      ['writeBytecode'],
      ['setDeviceInfo', { kind: 2, bytes: [65] }],
      ['bootloader', { id: 0x8002, bytes: [0, 0] }],
      ['reboot'],
      ['getVariables', { start: 600, count: 100 }],
      ['setVariables', { start: 65_535, values: [1] }],
      ['setVariables', { start: client.at('prox.horizontal'), values: [1] }],
      ['setVariables', { start: client.at('_real.motor.right.target'), values: [500] }],
    ];
    for (const [type, fields] of refused) client.send(type, fields);
    await clock.advance(0.5);
    assert.equal(client.heard.filter(({ type }) => type === 'nodeError').length, refused.length);
    assert.deepEqual([robot.flashWrites, port.state], [0, 'running']);
  });

  it('does not run a program that is too long or writes flash', async () => {
    const { clock, robot, port, client, driver } = await cruising();
    client.run({ init: [callNative(client.native('_system.settings.flash'), [])] });
    await clock.advance(0.5);
    assert.ok(client.heard.some(({ text }) => /calls _system.settings.flash/.test(text)));
    client.run({ init: [client.wheels(1, 1), Array(1400).fill(jump(1)[0])] });
    await clock.advance(0.5);
    assert.deepEqual([robot.flashWrites, port.state, targetsOf(robot)], [0, 'none', [0, 0]]);
    driver.drive(both(10));
    await clock.advance(0.1);
    assert.deepEqual(targetsOf(robot), [303, 303]);
  });

  it('hands targets written without a program to the bridge, which may drive after a stop', async () => {
    const { clock, robot, port, client, driver, read } = await cruising();
    client.send('stop');
    const start = client.at('motor.left.target');
    client.send('setVariables', { start, values: [100, 100] });
    await clock.advance(0.5);
    assert.deepEqual(targetsOf(robot), [0, 0]);
    port.on('targets', (speeds) => driver.drive(speeds));
    client.send('setVariables', { start, values: [200] });
    client.send('setVariables', { start: start + 1, values: [-50] });
    await clock.advance(0.5);
    assert.deepEqual([targetsOf(robot), await read(start, 2), port.state], [[200, -50], [200, -50], 'none']);
  });

  it('carries events, prox.comm and tap', async () => {
    const { clock, port, client, read } = await gateway();
    const { at, free } = client;
    const sent = [];
    port.on('transmit', (value) => sent.push(value));
    client.run({
      init: [
        assign(free, ONE),
        callNative(client.native('prox.comm.enable'), [free]),
        assign(at('prox.comm.tx'), constant(42)),
      ],
      'prox.comm': [increase(free + 1, load(at('prox.comm.rx')))],
      tap: [increase(free + 2, ONE)],
      buttons: [assign(free + 3, ONE)],
      '3 event': [[instruction(Opcode.emit, 4), at('event.args'), 2]],
    });
    await clock.advance(1);
    port.hear(9, [0, 0, 3000, 0, 0, 0, 0]);
    port.tap();
    port.receive({ type: 'userEvent', source: 0, id: 3, args: [5, 6] });
    await clock.advance(1);
    assert.deepEqual(await read(free + 1, 3), [9, 1, 1]);
    assert.deepEqual(client.last('userEvent'), { type: 'userEvent', source: NODE, id: 4, args: [5, 6] });
    assert.ok(sent.length >= 18 && sent.length <= 21 && sent.every((value) => value === 42));
  });

  it('answers a flood of polls without flooding the radio', async () => {
    const { clock, hosts, sent } = await wirelessThymios([14]);
    const client = clientOf(hosts[0].driver.programs);
    client.send('setVariables', { start: client.free, values: [1234] });
    assert.deepEqual(await client.read(client.free, 1, (condition) => clock.until(condition)), [1234]);
    sent.length = client.heard.length = 0;
    clock.every(0.02, () => client.send('getVariables', { start: client.free, count: 10 }));
    await clock.advance(10);
    assert.ok(client.heard.length > 450);
    assert.ok(sent.filter(({ type }) => type === 'getVariables').length <= 102);
  });

  it('keeps the user events of robots behind one dongle apart', async () => {
    const { clock, hosts } = await wirelessThymios([14, 14], { loss: 0 });
    const clients = hosts.map(({ driver }) => clientOf(driver.programs));
    for (const { run, free } of clients) {
      run({
        '0 ask': [increase(free, ONE), [instruction(Opcode.emit, 1), free, 1]],
        '1 answer': [increase(free + 1, ONE)],
      });
    }
    await clock.advance(2);
    for (const { driver } of hosts)
      driver.programs.receive({ type: 'userEvent', source: 0, id: 0, args: [] });
    await clock.advance(1);
    for (const { read, free, last } of clients) {
      assert.deepEqual(await read(free, 2, (condition) => clock.until(condition)), [1, 0]);
      assert.equal(last('userEvent').id, 1);
    }
  });
});
