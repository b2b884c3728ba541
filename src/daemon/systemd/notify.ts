import { execFile } from 'node:child_process';
import type { StateSource } from '../../bridge/source.js';
import { systemClock } from '../../support/clock.js';
import { messageOf } from '../../support/errors.js';
import type { Log } from '../../support/log.js';

/** So that one late or lost message does not end the service. */
const FEEDS_PER_TIMEOUT = 4;

/** Tells systemd something, if it started us. Node has no Unix datagram socket, so its own tool does it. */
export function notify(log: Log, ...assignments: string[]): void {
  if (!process.env.NOTIFY_SOCKET) return;
  const warn = (error: unknown): void =>
    log.warn(`systemd-notify failed: ${messageOf(error).trim().split('\n').at(-1)}`);
  try {
    execFile('systemd-notify', assignments, (error) => error && warn(error));
  } catch (error) {
    // Short of memory, the failure is thrown instead.
    warn(error);
  }
}

/**
 * Feeds the watchdog only while arena time passes, which a timer of its own would not prove.
 * The pace is the clock's: an arena that is too slow has stopped its robots, and a restart would not cure it.
 */
export function feedWatchdog(source: StateSource, log: Log, clock = systemClock): void {
  const interval = feedingInterval();
  if (!(interval > 0)) return;
  let fed = { at: clock.now(), arenaTime: source.time };
  source.on('tick', () => {
    if (clock.now() - fed.at < interval || source.time === fed.arenaTime) return;
    fed = { at: clock.now(), arenaTime: source.time };
    notify(log, 'WATCHDOG=1');
  });
}

/** For lockstep, where arena time stands while no client steps, and there is no real robot to stop. */
export function feedWatchdogByTimer(log: Log, clock = systemClock): void {
  const interval = feedingInterval();
  if (!(interval > 0)) return;
  clock.after(interval, () => {
    notify(log, 'WATCHDOG=1');
    feedWatchdogByTimer(log, clock);
  });
}

function feedingInterval(): number {
  return Number(process.env.WATCHDOG_USEC) / 1e6 / FEEDS_PER_TIMEOUT;
}
