import { fstatSync } from 'node:fs';
import { inspect } from 'node:util';
import { systemClock } from '../support/clock.js';
import { Failure } from '../support/errors.js';
import { createLog, type Log, type LogLevel } from '../support/log.js';
import { printable } from '../support/text.js';

/** As in syslog. The journal takes a line's priority from a prefix such as <3>, and adds the time itself. */
const PRIORITIES: Record<LogLevel, number> = { error: 3, warn: 4, info: 6, debug: 7 };
const TAGS: Record<LogLevel, string> = { error: 'error: ', warn: 'warning: ', info: '', debug: 'debug: ' };

/** A terminal that a service started inherits the variable too, so the stream itself must match it. */
function writesToJournal(): boolean {
  const { dev, ino } = fstatSync(2);
  return process.env.JOURNAL_STREAM === `${dev}:${ino}`;
}

/** The log on standard error, for a terminal or for the journal. */
export function openLog(level: LogLevel = 'info'): Log {
  const prefix = writesToJournal()
    ? (severity: LogLevel): string => `<${PRIORITIES[severity]}>`
    : (severity: LogLevel): string => `${new Date().toTimeString().slice(0, 8)} ${TAGS[severity]}`;
  return createLog({
    level,
    clock: systemClock,
    write: (severity, line) => process.stderr.write(`${prefix(severity)}${line}\n`),
  });
}

/** Only what nobody expected comes with a stack trace. */
export function linesOf(error: unknown): string[] {
  return (error instanceof Failure ? error.message : inspect(error)).split('\n');
}

/** Prints why a command failed, and gives its exit status. */
export function printFailure(error: unknown): number {
  const prefix = writesToJournal() ? `<${PRIORITIES.error}>` : '';
  for (const line of linesOf(error)) process.stderr.write(`${prefix}${printable(line)}\n`);
  return error instanceof Failure ? error.exitStatus : 1;
}
