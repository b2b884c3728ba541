import type { Clock } from './clock.js';
import { printable } from './text.js';

export const LOG_LEVELS = ['error', 'warn', 'info', 'debug'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export type Log = Record<LogLevel, (message: string) => void>;

/** The same line is shown this often in a spell, and then only counted. */
const MOST_REPEATS = 5;
const SPELL = 300;
const MOST_REMEMBERED = 1000;

export interface LogOptions {
  readonly level: LogLevel;
  readonly clock: Clock;
  write(level: LogLevel, line: string): void;
}

/** A log in which a message is always one line, and a fault that keeps coming back cannot flood. */
export function createLog(options: LogOptions): Log {
  const spells = new Map<string, { began: number; count: number }>();

  function log(level: LogLevel, message: string): void {
    if (LOG_LEVELS.indexOf(level) > LOG_LEVELS.indexOf(options.level)) return;
    const now = options.clock.now();
    let spell = spells.get(message);
    let note = '';
    if (!spell || now - spell.began > SPELL) {
      if (spell && spell.count > MOST_REPEATS)
        note = ` (${spell.count - MOST_REPEATS} repeats were left out)`;
      if (spells.size >= MOST_REMEMBERED) spells.clear();
      spells.set(message, (spell = { began: now, count: 0 }));
    }
    if (++spell.count > MOST_REPEATS) return;
    if (spell.count === MOST_REPEATS) note = ' (repeats are now left out for a while)';
    options.write(level, printable(message) + note);
  }

  return {
    error: (message) => log('error', message),
    warn: (message) => log('warn', message),
    info: (message) => log('info', message),
    debug: (message) => log('debug', message),
  };
}
