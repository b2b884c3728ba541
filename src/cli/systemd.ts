import { execFile } from 'node:child_process';
import type { StateSource } from '../bridge/source.js';
import type { Log } from '../support/log.js';

/** So that one late or lost message does not end the service. */
const FEEDS_PER_TIMEOUT = 4;

/** Tells systemd something, if it started us. Node has no Unix datagram socket, so its own tool does it. */
export function notify(log: Log, ...assignments: string[]): void {
  if (!process.env.NOTIFY_SOCKET) return;
  execFile('systemd-notify', assignments, (error) => {
    if (error) log.warn(`systemd-notify failed: ${error.message.trim()}`);
  });
}

/** Feeds the watchdog as arena time passes, which a timer of its own would not prove. */
export function feedWatchdog(source: StateSource, log: Log): void {
  const interval = Number(process.env.WATCHDOG_USEC) / 1e6 / FEEDS_PER_TIMEOUT;
  if (!(interval > 0)) return;
  let fedAt = source.time;
  source.on('tick', () => {
    if (source.time - fedAt < interval) return;
    fedAt = source.time;
    notify(log, 'WATCHDOG=1');
  });
}
