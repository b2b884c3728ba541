// usage: serial-holder.ts PATH
// Opens a serial port as an ordinary user, whom TIOCEXCL binds. Each line of input is a step, and is answered.
import { closeSync, constants, openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { SerialPort } from 'serialport';
import { openSerial } from '../../src/devices/links/serial.js';
import { systemClock } from '../../src/support/clock.js';

const NOBODY = 65534;
const [path] = process.argv.slice(2);
if (process.getuid() === 0) process.setuid(NOBODY);

let link;
const STEPS = {
  open: async () => (link = await openSerial(path, systemClock, { Port: SerialPort, log: console })),
  close: () => link.close(),
  // As Thymio Suite does, which takes no notice of flock.
  intrude: () => closeSync(openSync(path, constants.O_RDWR | constants.O_NOCTTY)),
};
for await (const step of createInterface({ input: process.stdin })) {
  try {
    await STEPS[step]();
    console.log('done');
  } catch (error) {
    console.log(error.message);
  }
}
