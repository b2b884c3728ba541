import assert from 'node:assert/strict';
import {
  assign,
  callNative,
  compute,
  constant,
  increase,
  jump,
  load,
} from '../../src/aseba/guard/assembler.js';
import { clientOf, NO_LIMITS } from '../robots/thymio/client.js';
import { runSixPrograms } from '../session/programs/six-programs.js';
import { startPlayground } from '../support/playground.js';
import { eventually } from '../support/processes.js';
import { describeWithPeers } from '../support/shared.js';
import { connectToPlayground } from './thymio-host.js';

const ONE = constant(1);

async function gateway() {
  const host = await connectToPlayground((await startPlayground({ args: ['--wall', '8'] })).path);
  const port = host.driver.programs;
  const reaches = (...targets) => eventually(async () => (await host.targets()).join() === targets.join());
  return { host, port, client: clientOf(port), reaches };
}

describeWithPeers('woven programs on the playground’s VM', () => {
  it('read the shadows, keep to the limits and stop without heartbeats', async () => {
    const { host, port, client, reaches } = await gateway();
    const { at, free } = client;
    port.setReadings({ proximity: [0, 0, -60, 0, 0, 0, 0], ground: [500, 600] });
    client.run({
      init: [assign(free, load(at('prox.ground.delta'))), Array(900).fill(jump(1)[0])],
      motor: [assign(at('motor.left.target'), load(at('prox.horizontal') + 2))],
    });
    await reaches(-60, 0);
    assert.deepEqual(await client.read(free, 1, eventually), [500]);
    port.setLimits({ ...NO_LIMITS, forward: [0, 0] });
    await reaches(-30, 30);
    host.frozen = true;
    await reaches(0, 0);
    host.frozen = false;
    await eventually(() => port.state === 'none');
    assert.deepEqual(await host.targets(), [0, 0]);
  });

  it('break, step and fail at their own addresses', async () => {
    const { port, client, reaches } = await gateway();
    const words = client.link({
      init: [client.wheels(-50, -50)],
      prox: [increase(client.free, ONE)],
      '0 event': [compute('divide', ONE, constant(0))],
    });
    const isHeldAt = (pc) =>
      eventually(() => client.last('executionState').pc === pc && client.last('executionState').flags === 3);
    client.upload(words);
    client.send('run');
    await reaches(-50, -50);
    client.send('setBreakpoint', { pc: words[4] + 3 });
    await isHeldAt(words[4] + 3);
    await reaches(0, 0);
    for (const offset of [4, 0, 1]) {
      client.send('step');
      await isHeldAt(words[4] + offset);
    }
    client.send('clearAllBreakpoints');
    client.send('run');
    await reaches(-50, -50);
    port.receive({ type: 'userEvent', source: 0, id: 0, args: [] });
    assert.equal((await eventually(() => client.last('divisionByZero'))).pc, words[6] + 2);
    await reaches(0, 0);
  });

  it('are refused if they would overflow its stack, which it does not survive', async () => {
    const { client, reaches } = await gateway();
    client.run({ init: [ONE, jump(-1)] });
    await eventually(() => client.heard.some(({ text }) => /on the stack/.test(text)));
    client.run({ init: [client.wheels(-50, -50)] });
    await reaches(-50, -50);
  });

  it('send and hear prox.comm, and feel a tap', async () => {
    const { port, client } = await gateway();
    const { at, free } = client;
    let sent;
    port.on('transmit', (value) => (sent = value));
    client.run({
      init: [
        assign(free, ONE),
        callNative(client.native('prox.comm.enable'), [free]),
        assign(at('prox.comm.tx'), constant(42)),
      ],
      'prox.comm': [assign(free + 1, load(at('prox.comm.rx')))],
      tap: [assign(free + 2, ONE)],
    });
    await eventually(() => sent === 42);
    port.hear(9, [0, 0, 3000, 0, 0, 0, 0]);
    port.tap();
    await eventually(async () => (await client.read(free + 1, 2, eventually)).join() === '9,1');
  });
});

// This needs no peer, but is too long for the ordinary tests.
describe('woven programs behind a lossy dongle', () => {
  it('run for ten simulated minutes with no false stop', () => runSixPrograms(600)).timeout(600_000);
});
