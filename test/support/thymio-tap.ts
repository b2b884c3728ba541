import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Decoder, encode } from '../../src/aseba/codec.js';
import { openSerial } from '../../src/links/serial.js';
import { systemClock } from '../../src/support/clock.js';
import { startPlayground } from './playground.js';
import { afterTest, eventually, start, temporaryFolder } from './processes.js';

/** The playground's motor targets, followed by its measured speeds. */
const MOTORS = { start: 57, count: 4 };

/** A pseudo-terminal whose other end is a socket of ours. */
export async function startPty(onSocket) {
  const server = createServer({ noDelay: true }, (socket) => onSocket(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close());
  const path = join(temporaryFolder(), 'tty');
  start('socat', [`TCP:127.0.0.1:${server.address().port},nodelay`, `PTY,link=${path},rawer`]);
  await eventually(() => existsSync(path));
  return path;
}

/** The playground on a pseudo-terminal, with a way to read its real motors behind the daemon's back. */
export async function startTappedPlayground(args = []) {
  const robot = await openSerial((await startPlayground({ args })).path, systemClock);
  afterTest(() => robot.close());
  const waiting = [];
  let host;
  const [fromHost, fromRobot] = [new Decoder(), new Decoder()];
  robot.on('data', (bytes) => {
    for (const message of fromRobot.push(bytes)) {
      const isOurs =
        message.type === 'variables' &&
        message.start === MOTORS.start &&
        message.values.length === MOTORS.count;
      if (isOurs && waiting.length > 0) waiting.shift()([...message.values]);
      else host?.write(encode(message));
    }
  });
  const path = await startPty((socket) => {
    host = socket.on('data', (bytes) =>
      fromHost.push(bytes).forEach((message) => robot.write(encode(message))),
    );
  });

  const motors = () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      robot.write(encode({ type: 'getVariables', target: 1, ...MOTORS }));
    });
  const targets = async () => (await motors()).slice(0, 2);
  return {
    path,
    motors,
    targets,
    /** In the playground's own time, which a loaded machine cannot stretch: it answers once a 30 ms step. */
    async secondsUntilRest() {
      let steps = 0;
      while (String(await targets()) !== '0,0' && steps < 100) steps++;
      return steps * 0.03;
    },
    targetsBecome: (expected) => eventually(async () => String(await targets()) === String(expected)),
  };
}
