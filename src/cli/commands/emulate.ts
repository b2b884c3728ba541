import { createServer, type Socket } from 'node:net';
import type { CommandModule } from 'yargs';
import type { Emulator } from '../../robots/emulation/emulator.js';
import { EmulatedEpuck } from '../../robots/epuck/emulator/epuck.js';
import { EmulatedThymio } from '../../robots/thymio/emulator/thymio.js';
import { listen } from '../../servers/listen.js';
import { systemClock } from '../../support/clock.js';
import { InputError } from '../../support/errors.js';
import { quote } from '../../support/text.js';
import { runEmulators } from '../../robots/emulation/emulated-links.js';
import { guardEndings } from '../endings.js';
import { openLog } from '../output.js';

const HOST = '127.0.0.1';
const EMULATORS = {
  thymio2: () => new EmulatedThymio(),
  epuck: () => new EmulatedEpuck(),
  epuck1: () => new EmulatedEpuck({ model: 1 }),
  'epuck2-wifi': () => new EmulatedEpuck({ protocol: 'epuck2-wifi' }),
};
type EmulatorType = keyof typeof EMULATORS;

export const emulateCommand: CommandModule<object, { type: EmulatorType; listen: string }> = {
  command: 'emulate <type>',
  describe: `Be a robot on ${HOST}, for --device tcp://${HOST}:PORT`,
  builder: (parser) =>
    parser
      .positional('type', { choices: Object.keys(EMULATORS) as EmulatorType[], demandOption: true })
      .option('listen', { describe: 'The port; 0 picks a free one', type: 'string', demandOption: true })
      .example('$0 emulate thymio2 --listen 33333', 'A Thymio II that speaks Aseba'),
  async handler({ type, listen: written }) {
    if (!/^\d+$/.test(written) || Number(written) > 65535) {
      throw new InputError(`--listen is ${quote(written)}, but it must be a port from 0 to 65535.`);
    }
    const emulator = EMULATORS[type]();
    const server = createServer({ noDelay: true }, serveOneHost(emulator));
    const port = await listen(server, { host: HOST, port: Number(written) }, '--listen');
    guardEndings({ stopRobots: () => Promise.resolve() });
    runEmulators(systemClock, [emulator]);
    openLog().info(`An emulated ${type} is listening. Use it with --device tcp://${HOST}:${port}`);
  },
};

/** A robot has one cable, so a new host takes the place of the old one. */
function serveOneHost(emulator: Emulator): (socket: Socket) => void {
  let host: Socket | undefined;
  const unplug = (socket: Socket): void => {
    socket.destroy();
    if (host !== socket) return;
    host = undefined;
    emulator.disconnect();
  };
  return (socket) => {
    if (host) unplug(host);
    host = socket;
    emulator.connect((bytes) => socket.writableNeedDrain || socket.write(bytes));
    socket.on('data', (bytes) => emulator.receive(bytes));
    socket.on('error', () => unplug(socket)).on('close', () => unplug(socket));
  };
}
