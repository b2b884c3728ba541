import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** An emulated robot on a loopback port, which can suffer a cut, a garble, a stall or a reboot. */
export async function serveFaultyRobot(emulator, random) {
  let host;
  let fault;
  let held = [];

  function carry(bytes, deliver) {
    const copy = Buffer.from(bytes);
    if (fault === 'garble' && random.chance(0.2)) copy[Math.floor(random.uniform(0, copy.length))] ^= 0x55;
    if (fault === 'stall') held.push(() => deliver(copy));
    else deliver(copy);
  }

  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => undefined);
    if (fault === 'cut') return void socket.destroy();
    host?.destroy();
    host = socket;
    emulator.connect((bytes) => carry(bytes, (arrived) => socket.write(arrived)));
    socket.on('data', (bytes) => carry(bytes, (arrived) => host === socket && emulator.receive(arrived)));
    socket.on('close', () => host === socket && emulator.disconnect());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  async function suffer(kind, seconds) {
    fault = kind;
    if (kind === 'cut') host?.destroy();
    if (kind === 'reboot') emulator.reboot();
    await sleep(seconds * 1000);
    const late = held;
    [fault, held] = [undefined, []];
    for (const deliver of late) deliver();
  }

  return { emulator, address: `tcp://127.0.0.1:${server.address().port}`, suffer };
}
