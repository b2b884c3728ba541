import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import { SerialPortMock } from 'serialport';
import { explainOpenError, openSerial } from '../../../src/devices/links/serial.js';
import { StreamLink } from '../../../src/devices/links/stream-link.js';
import { openTcp } from '../../../src/devices/links/tcp.js';
import { ManualClock } from '../../support/manual-clock.js';
import { afterTest } from '../../support/processes.js';

describe('a serial link', () => {
  const open = () => openSerial('/dev/robot', new ManualClock(), { Port: SerialPortMock });
  afterEach(() => SerialPortMock.binding.reset());

  it('carries bytes both ways, is busy while they leave, and frees the port', async () => {
    SerialPortMock.binding.createPort('/dev/robot', { echo: true, readyData: Buffer.alloc(0) });
    const link = await open();
    const echoed = once(link, 'data');
    link.write(Buffer.from('abc'));
    assert.equal(link.busy, true);
    assert.equal(String(await echoed), 'abc');
    await link.close();
    assert.equal(link.busy, false);
    await (await open()).close();
  });

  it('raises DTR, without which a Thymio is silent', async () => {
    SerialPortMock.binding.createPort('/dev/robot');
    const flags = [];
    class Port extends SerialPortMock {
      set = (given) => flags.push(given);
    }
    await (await openSerial('/dev/robot', new ManualClock(), { Port })).close();
    assert.deepEqual(flags, [{ dtr: true }]);
  });

  it('names the cure for a port that is absent, busy or forbidden', async () => {
    await assert.rejects(open(), /no such device.*--device emulated/);
    SerialPortMock.binding.createPort('/dev/robot');
    const link = await open();
    await assert.rejects(open(), /busy/);
    await link.close();
    assert.match(
      explainOpenError(new Error('Error: Permission denied, cannot open /dev/locker')),
      /dialout group/,
    );
  });
});

describe('a stream link', () => {
  it('is lost once, though serialport reports an error and two closes', () => {
    const stream = new PassThrough();
    let releases = 0;
    const link = new StreamLink(stream, new ManualClock(), async () => void releases++);
    const reasons = [];
    link.on('lost', (reason) => reasons.push(reason));
    stream.emit('error', new Error('EIO'));
    stream.emit('close');
    stream.emit('close');
    assert.deepEqual(reasons, ['the link failed (EIO)']);
    assert.equal(releases, 1);
  });

  it('lets a last stop leave before it gives the port back, and does not wait for ever for that', async () => {
    const [clock, order] = [new ManualClock(), []];
    const stream = new PassThrough({
      transform: (_bytes, _encoding, done) => clock.after(0.2, () => (order.push('left'), done())),
    });
    const link = new StreamLink(stream, clock, () => new Promise(() => order.push('released')));
    link.write(Buffer.from('stop'));
    await clock.settle(link.close(), 1);
    assert.deepEqual(order, ['left', 'released']);
  });

  it('closes although a write never finishes', async () => {
    const clock = new ManualClock();
    let released = false;
    const link = new StreamLink(
      new PassThrough({ transform() {} }),
      clock,
      async () => void (released = true),
    );
    link.write(Buffer.from('abc'));
    await clock.settle(link.close(), 1);
    assert.ok(released);
  });
});

describe('a TCP link', () => {
  it('frees the robot’s one connection when it is closed', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    afterTest(() => server.close());
    await once(server, 'listening');
    const [link, [socket]] = await Promise.all([
      openTcp('127.0.0.1', server.address().port, new ManualClock()),
      once(server, 'connection'),
    ]);
    await Promise.all([link.close(), once(socket.resume(), 'close')]);
    assert.ok(socket.destroyed);
  });

  it('is lost when the far end closes, and then cannot be opened', async () => {
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    afterTest(() => server.close());
    await once(server, 'listening');
    const { port } = server.address();
    await once(await openTcp('127.0.0.1', port, new ManualClock()), 'lost');
    server.close();
    await assert.rejects(openTcp('127.0.0.1', port, new ManualClock()), /ECONNREFUSED.*--device emulated/);
  });
});

describe('a link that can write at once', () => {
  it('keeps the order when only a part leaves, and is busy until the rest has', async () => {
    const left = [];
    const stream = new Duplex({
      read: () => undefined,
      write: (bytes, _, done) => setImmediate(() => done(void left.push(...bytes))),
    });
    const takeTwo = (bytes) => (left.push(...bytes.subarray(0, 2)), Math.min(2, bytes.length));
    const link = new StreamLink(stream, new ManualClock(), async () => undefined, undefined, takeTwo);
    link.write(Uint8Array.of(1, 2));
    assert.deepEqual([left, link.busy], [[1, 2], false]);
    link.write(Uint8Array.of(3, 4, 5));
    link.write(Uint8Array.of(6));
    assert.equal(link.busy, true);
    await once(link, 'idle');
    assert.deepEqual(left, [1, 2, 3, 4, 5, 6]);
  });
});
