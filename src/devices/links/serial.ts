import { writeSync } from 'node:fs';
import { promisify } from 'node:util';
import type { SerialPort, SerialPortMock } from 'serialport';
import type { Clock } from '../../support/clock.js';
import { Failure, messageOf } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import { couldStayBarred, excludeOthers } from './exclusive-port.js';
import type { Link } from './link.js';
import { StreamLink } from './stream-link.js';

/** Both robots speak 115200 8N1 without flow control. */
const BAUD_RATE = 115_200;

/** serialport's errors carry no code, only the system's text. */
const CURES: [symptom: RegExp, cure: string][] = [
  [
    /no such (file|device)|does not exist/i,
    'there is no such device. Plug the robot in and switch it on, find it with "robobridge devices", or try --device emulated.',
  ],
  [
    /permission denied|not permitted/i,
    'permission denied. Join the dialout group (sudo usermod -aG dialout $USER), then log in again.',
  ],
  [
    /lock|busy/i,
    'the port is busy. Close the program that holds it, such as Thymio Suite or another robobridge.',
  ],
];

interface SerialOptions {
  readonly Port?: typeof SerialPort | typeof SerialPortMock;
  readonly log?: Log;
}

export function explainOpenError(error: unknown): string {
  const cure = CURES.find(([symptom]) => symptom.test(messageOf(error)))?.[1];
  return (
    cure ??
    `cannot be opened as a serial port (${messageOf(error)}). Find the robot with "robobridge devices".`
  );
}

/** The native binding is loaded only here, so that a daemon without serial devices never pays for it. */
export async function openSerial(
  path: string,
  clock: Clock,
  { Port, log }: SerialOptions = {},
): Promise<Link> {
  Port ??= (await import('serialport')).SerialPort;
  const port = new Port({ path, baudRate: BAUD_RATE, autoOpen: false });
  try {
    await promisify(port.open.bind(port))();
  } catch (error) {
    throw new Failure(explainOpenError(error));
  }
  // A Thymio talks only while DTR is high. A pseudo-terminal has no DTR, and works all the same.
  port.set({ dtr: true }, () => undefined);
  const fd = port.port && 'fd' in port.port ? (port.port.fd ?? undefined) : undefined;
  const exclusion = typeof fd === 'number' && !couldStayBarred(fd) ? excludeOthers(fd) : undefined;
  // Not awaited, since a robot may be waiting for its stop.
  void exclusion?.taken.then((taken) => {
    if (taken || !port.isOpen) return;
    log?.warn(
      `${path}: other programs cannot be kept from opening this port. Install perl, or keep Thymio Suite closed.`,
    );
  });
  const release = async (): Promise<void> => {
    await Promise.all([exclusion?.release(), new Promise((closed) => port.close(closed))]);
  };
  return new StreamLink(port, clock, release, fd, (bytes) =>
    typeof fd === 'number' && port.isOpen ? writeNow(fd, bytes) : 0,
  );
}

/** The port never blocks, and serialport's own write waits for a thread of the pool, which a recording may be using. */
function writeNow(fd: number, bytes: Uint8Array): number {
  try {
    return writeSync(fd, bytes);
  } catch {
    // The stream waits for a full port, and reports a broken one.
    return 0;
  }
}
