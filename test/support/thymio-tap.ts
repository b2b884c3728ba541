import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Decoder, encode } from '../../src/aseba/codec.js';
import { DescriptionCollector } from '../../src/aseba/description.js';
import { GuardMemory } from '../../src/aseba/guard/memory.js';
import { odometerGain, readReport } from '../../src/aseba/guard/report.js';
import { openSerial } from '../../src/devices/links/serial.js';
import { systemClock } from '../../src/support/clock.js';
import { startPlayground } from './playground.js';
import { afterTest, eventually, start, temporaryFolder } from './processes.js';

/** The address of the playground's motor targets, which its measured speeds follow. */
const MOTORS = 57;
/** Its own variables and the guard's, in a longer read than any of the host's. */
const ALL = { start: 0, count: 200 };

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
  const description = new DescriptionCollector();
  let host, memory, atLastWrite;
  const [fromHost, fromRobot] = [new Decoder(), new Decoder()];

  /** The playground's variables at one moment. */
  const look = () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      robot.write(encode({ type: 'getVariables', target: 1, ...ALL }));
    });
  robot.on('data', (bytes) => {
    for (const message of fromRobot.push(bytes)) {
      const described = description.add(message);
      if (described) memory = new GuardMemory(described);
      if (message.type === 'variables' && message.values.length === ALL.count)
        waiting.shift()([...message.values]);
      else host?.write(encode(message));
    }
  });
  const path = await startPty((socket) => {
    host = socket.on('data', (bytes) => {
      for (const message of fromHost.push(bytes)) {
        robot.write(encode(message));
        if (message.type === 'setVariables') atLastWrite = look();
      }
    });
  });

  const motors = async () => (await look()).slice(MOTORS, MOTORS + 4);
  const targets = async () => (await motors()).slice(0, 2);
  const targetsBecome = (expected) => eventually(async () => String(await targets()) === String(expected));
  const reportIn = (words) => readReport(memory, words.slice(memory.reportStart));
  return {
    path,
    motors,
    targets,
    targetsBecome,
    /**
     * For how long the wheels turned after the host's last write. It goes by their travel, since on a loaded machine
     * neither the clock nor the number of replies says how many steps the playground took.
     */
    async secondsUntilRest() {
      await targetsBecome([0, 0]);
      const [before, after] = [await atLastWrite, await look()];
      const travel = odometerGain(reportIn(before), reportIn(after)).left;
      return (travel / before[memory.at.left]) * memory.motorPeriod;
    },
  };
}
