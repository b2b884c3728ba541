import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { encode, LARGEST_MESSAGE, Watch } from '../../../src/servers/tdm/wire/messages.js';
import { encodeWords } from '../../../src/servers/tdm/wire/values.js';
import { afterTest } from '../../support/processes.js';
import { DRIVE, framed, HANDSHAKE, serve, succeed } from './client.js';

describe('the device manager with bad requests', () => {
  it('answers each with its code, and changes nothing', async () => {
    const lab = await serve();
    const client = await lab.client();
    const robot = client.robot('Virtual');
    await succeed(
      robot.lock(),
      robot.register({ pair: 2 }),
      robot.load('var a var b[2]'),
      robot.watch(Watch.variables),
    );
    for (const [answer, code] of [
      [client.ask('describe', { node: '00'.repeat(16) }), 2],
      [client.ask('watch', { node: '', flags: 1 }), 2],
      [robot.set({ a: 1, c: 1 }), 4],
      [robot.set({ a: 1, b: 1 }), 4],
      [robot.set({ K: [1, 2] }, robot.group), 4],
      [robot.emit({ other: null }), 4],
      [robot.emit({ pair: [1] }), 4],
      [robot.ask('sendEvents', { values: Array(257).fill({ name: 'pair', value: encodeWords([1, 2]) }) }), 4],
      [robot.register({ long: 1000 }), 4],
      [robot.register({ '': 1 }), 4],
      [robot.ask('command', { command: 99 }), 1],
      [robot.command('sleep'), 1],
      [robot.ask('rename', { name: 'Other' }), 1],
      [robot.ask('upgradeFirmware'), 1],
      [client.ask('pairDongle'), 1],
      [client.ask('done'), 1],
    ])
      assert.equal((await answer).error, code);
    assert.match(
      (await robot.ask('compile', { language: 7, program: '', options: 2 })).message,
      /no language 7/,
    );
    await lab.clock.advance(0.3);
    assert.deepEqual(robot.variables().a, [0]);
    lab.logged(/does not update firmware/);
  });

  it('refuses an event, a step or a pause that would do nothing, and says why', async () => {
    const lab = await serve();
    const client = await lab.client();
    const robot = client.robot('Virtual');
    const requests = {
      event: () => robot.emit({ go: null }),
      step: () => robot.command('step'),
      stepLine: () => robot.command('stepLine'),
      pause: () => robot.command('pause'),
    };
    async function assertRefused(names, reason) {
      for (const name of names) {
        client.heard = [];
        assert.equal((await requests[name]()).type, 'error', name);
        assert.match((await client.until(() => robot.states()[0])).text, reason);
      }
    }
    await succeed(robot.lock(), robot.register({ go: 0 }));
    await assertRefused(Object.keys(requests), /has no program/);
    await succeed(robot.load(`var a = 1 onevent go ${DRIVE}`));
    await assertRefused(['event'], /paused in the midst of a handler/);
    await succeed(robot.command('run'));
    await assertRefused(['step', 'stepLine'], /Pause it/);
    await succeed(robot.command('pause'));
    await assertRefused(['step', 'stepLine'], /waits for an event/);
    await succeed(requests.event(), requests.step());
    lab.bridge.stop();
    lab.bridge.resume();
    await succeed(robot.check(''));
    await assertRefused(Object.keys(requests), /has ended: emergency stop\. Run it again/);
  });

  it('takes messages that come a byte at a time, and skips one that it does not know', async () => {
    const client = await (await serve()).client();
    const ping = Buffer.from(encode({ type: 'ping' }));
    for (const byte of Buffer.concat(
      [ping.with(ping.indexOf(29), 99), encode({ type: 'listNodes' })].map(framed),
    )) {
      client.socket.write(Buffer.of(byte));
      await new Promise(setImmediate);
    }
    await client.until(() => client.all('nodes').length === 2);
  });

  it('answers version 0 to a client that needs a newer protocol', async () => {
    const client = await (await serve()).client({ leastVersion: 2, version: 3 });
    assert.deepEqual([client.isClosed, client.heard.map(({ version }) => version)], [true, [0]]);
  });

  it('drops a client that breaks the protocol, and stops its robot', async () => {
    const lab = await serve();
    const bystander = await lab.client();
    for (const [options, offend] of [
      [{}, (client) => client.write(Buffer.from('no FlatBuffer'))],
      [{}, (client) => client.write(Buffer.alloc(0))],
      [{}, (client) => client.socket.write('POST / HTTP/1.1\r\n\r\n')],
      [{ webSocket: {} }, (client) => client.write('text')],
      [{ webSocket: {} }, (client) => client.write(Buffer.alloc(LARGEST_MESSAGE + 1))],
    ]) {
      const client = await lab.client(options);
      await client.robot('Real').run(DRIVE);
      await lab.until(() => lab.drives('Real'));
      offend(client);
      await lab.until(() => client.isClosed && !lab.drives('Real'));
    }
    assert.equal(lab.log.lines.filter((line) => line.includes('Dropped')).length, 5);
    await succeed(bystander.robot('Real').lock());
  });

  it('drops a client that does not begin with a handshake, or says nothing', async () => {
    const lab = await serve();
    const open = (port) => {
      const socket = connect({ host: '127.0.0.1', port }).resume();
      afterTest(() => socket.destroy());
      return socket;
    };
    const rude = open(lab.server.port);
    rude.write(Buffer.concat([{ type: 'listNodes' }, HANDSHAKE].map((message) => framed(encode(message)))));
    await once(rude, 'close');
    assert.equal(rude.bytesRead, 0);
    [lab.server.port, lab.server.webSocketPort].forEach(open);
    await lab.until(() => lab.server.clientCount === 2);
    await lab.clock.advance(10);
    await lab.until(() => lab.server.clientCount === 0);
  });

  it('drops a watcher that never reads, and goes on serving the robot’s holder', async () => {
    const lab = await serve();
    const [watcher, holder] = [await lab.client(), await lab.client()];
    const robot = holder.robot('Virtual');
    await succeed(watcher.robot('Virtual').watch(Watch.scratchpads), robot.lock());
    watcher.socket.pause();
    for (let round = 0; round < 20 && lab.server.clientCount === 2; round++)
      await succeed(...Array.from({ length: 30 }, () => robot.note('#'.repeat(100_000))));
    lab.logged(/Dropped .* it does not read what it is sent/);
    await robot.run(DRIVE);
  });

  it('serves others beside a client that floods and never reads', async () => {
    const lab = await serve();
    const [flooder, other] = [await lab.client(), await lab.client()];
    const request = framed(encode({ type: 'describe', request: 7, node: flooder.robot('Virtual').node }));
    flooder.socket.pause().write(Buffer.concat(Array(200).fill(request)));
    await other.robot('Real').run(DRIVE);
    await lab.until(() => lab.drives('Real'));
    flooder.socket.resume();
    await flooder.until(() => flooder.all('description').length === 200);
  });
});
