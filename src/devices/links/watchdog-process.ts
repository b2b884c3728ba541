// Reads deadlines, one to a line. If the latest passes, or its parent dies, it writes a robot's stop to the link.
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { codeOf } from '../../support/errors.js';
import { machineTime } from './watchdog.js';

const LINK = 3;
/** Milliseconds until a full link is tried again. */
const RETRY = 20;
/** Milliseconds. Closing a radio link drops what it has not yet sent. */
const TIME_TO_LEAVE = 200;

const stop = Buffer.from(process.argv[2] ?? '', 'hex');
let deadline = Infinity;
let timer: NodeJS.Timeout | undefined;

function writeStop(bytes: Buffer): void {
  let written = 0;
  try {
    written = writeSync(LINK, bytes);
  } catch (error) {
    if (codeOf(error) !== 'EAGAIN') throw error;
  }
  if (written < bytes.length) timer = setTimeout(writeStop, RETRY, bytes.subarray(written));
}

function stopIfDue(): void {
  const wait = deadline - machineTime();
  clearTimeout(timer);
  if (wait <= 0) writeStop(stop);
  // If this process was the one held up, a later deadline is waiting. Node reads it before it runs immediates.
  else if (wait < Infinity) timer = setTimeout(() => setImmediate(stopIfDue), wait);
}

createInterface({ input: process.stdin })
  .on('line', (line) => {
    deadline = Number(line);
    setImmediate(stopIfDue);
  })
  .on('close', () => {
    if (deadline === Infinity) process.exit();
    writeStop(stop);
    setTimeout(() => process.exit(), TIME_TO_LEAVE);
  });
