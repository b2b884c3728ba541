import { isMainThread, Worker } from 'node:worker_threads';
import type { Session } from '../session/session.js';
import { systemClock, within } from '../support/clock.js';
import { packagePath } from '../support/files.js';
import type { InterruptFlags } from './interrupt-thread.js';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** Seconds. A link that hangs must not keep the process from ending. */
const LONGEST_STOP = 3;

/** Seconds for which Ctrl-Z is put off, so that a stop can cross a radio link. */
const TIME_TO_HALT = 0.5;

const guarded = new Set<Session>();
let interruptFlags: InterruptFlags | undefined;

/**
 * An e-puck rolls on when its host is gone, so a script that is interrupted or fails closes its sessions first.
 * The process then ends as it would have. A script with a handler of its own only has its robots halted.
 */
export function stopWithProcess(session: Session): void {
  if (guarded.size === 0) listen('on');
  guarded.add(session);
  session.onClose(() => guarded.delete(session) && guarded.size === 0 && listen('off'));
}

function listen(method: 'on' | 'off'): void {
  for (const signal of ENDING_SIGNALS) process[method](signal, onSignal);
  process[method]('uncaughtException', onException);
  process[method]('exit', haltAll);
  process[method]('SIGTSTP', onSuspension);
  if (method === 'off' || !isMainThread) return;
  // Node gives the signal back to the main thread whenever that gets its first listener.
  const { mustTakeOver } = (interruptFlags ??= startInterruptThread());
  Atomics.store(mustTakeOver, 0, 1);
  Atomics.notify(mustTakeOver, 0);
}

/** The thread is never ended, since that would leave the script's own listeners without their signal. */
function startInterruptThread(): InterruptFlags {
  const flag = (): Int32Array => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const flags = { mustTakeOver: flag(), isUnanswered: flag(), scriptListens: flag() };
  const noteListeners = (event?: string | symbol, added?: unknown): void => {
    const listeners = [...process.listeners('SIGINT'), ...(event === 'SIGINT' ? [added] : [])];
    Atomics.store(flags.scriptListens, 0, Number(listeners.some((listener) => listener !== onSignal)));
  };
  noteListeners();
  process.on('newListener', noteListeners).on('removeListener', () => noteListeners());
  new Worker(packagePath('dist/library/interrupt-thread.js'), { workerData: flags, execArgv: [] })
    .on('message', () => {
      Atomics.store(flags.isUnanswered, 0, 0);
      if (!process.emit('SIGINT', 'SIGINT')) process.kill(process.pid, 'SIGINT');
    })
    .unref();
  return flags;
}

function haltAll(): void {
  for (const { bridge } of guarded) bridge.haltAll('shutting down');
}

function onSignal(signal: NodeJS.Signals): void {
  endAfterClosing(signal, () => process.kill(process.pid, signal));
}

/** The script runs on until the stop has been sent, and none of its speeds may follow that. */
function onSuspension(): void {
  holdRealRobots('suspended');
  systemClock.after(TIME_TO_HALT, () => {
    // It returns when the process goes on.
    if (process.listenerCount('SIGTSTP') === 1) process.kill(process.pid, 'SIGSTOP');
    holdRealRobots(undefined);
  });
}

function holdRealRobots(reason: 'suspended' | undefined): void {
  for (const { bridge } of guarded) {
    bridge.haltPhysical();
    for (const robot of bridge.robots) if (robot.physical) robot.hold(reason);
  }
}

function onException(error: unknown): void {
  endAfterClosing('uncaughtException', () => {
    console.error(error);
    process.exit(1);
  });
}

function endAfterClosing(event: string, end: () => void): void {
  haltAll();
  if (process.listenerCount(event) > 1) return;
  const closing = Promise.allSettled(Array.from(guarded, (session) => session.close()));
  void within(systemClock, LONGEST_STOP, closing).then(() => {
    listen('off');
    end();
  });
}
