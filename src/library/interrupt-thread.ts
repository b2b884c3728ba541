// A listener for SIGINT runs only when the main thread is idle, so having one makes a hung script deaf to Ctrl-C.
// This thread takes the signal instead, passes it on, and ends the process if the main thread does not answer.
import { runInNewContext } from 'node:vm';
import { parentPort, workerData } from 'node:worker_threads';

/** Each is one shared word, which is 1 or 0. */
export type InterruptFlags = Record<'mustTakeOver' | 'isUnanswered' | 'scriptListens', Int32Array>;

/** Milliseconds in which a script that is merely busy may get round to closing its sessions. */
const PATIENCE = 2000;

const { mustTakeOver, isUnanswered, scriptListens } = workerData as InterruptFlags;
let deadline = Infinity;

/** This is Node's only way to give a signal to another thread than the main one. */
function isInterrupted(work: () => void): boolean {
  try {
    runInNewContext('work()', { work }, { breakOnSigint: true });
    return false;
  } catch {
    return true;
  }
}

function passOn(): void {
  if (Atomics.exchange(isUnanswered, 0, 1) === 0) deadline = performance.now() + PATIENCE;
  parentPort?.postMessage('SIGINT');
}

function mustEndProcess(): boolean {
  return performance.now() >= deadline && Atomics.load(isUnanswered, 0) > Atomics.load(scriptListens, 0);
}

function wait(): void {
  while (!mustEndProcess() && Atomics.exchange(mustTakeOver, 0, 0) === 0) {
    const left = deadline - performance.now();
    Atomics.wait(mustTakeOver, 0, 0, left > 0 ? left : PATIENCE);
  }
}

// Between two waits a signal would end the process at once, and npm sends a second one. The outer level takes that.
function passAllOn(): void {
  while (isInterrupted(wait)) passOn();
}

while (!mustEndProcess()) if (isInterrupted(passAllOn)) passOn();
process.kill(process.pid, 'SIGINT');
