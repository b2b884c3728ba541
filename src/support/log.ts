import type { Clock } from './clock.js';
import { printable } from './text.js';

export const LOG_LEVELS = ['error', 'warn', 'info', 'debug'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export type Log = Record<LogLevel, (message: string) => void>;

/** So many lines may come at once, and after them one in so many seconds. */
const SAME_LINE = { burst: 10, interval: 60, noun: 'repeats' };
/** For a fault whose words keep changing. */
const SAME_LEVEL = { burst: 1000, interval: 1, noun: 'lines' };
const MOST_REMEMBERED = 1000;

export interface LogOptions {
  readonly level: LogLevel;
  readonly clock: Clock;
  write(level: LogLevel, line: string): void;
}

/** A log in which a message is always one line, and a fault that keeps coming back cannot flood. */
export function createLog(options: LogOptions): Log {
  const { clock } = options;

  function logAt(level: LogLevel): (message: string) => void {
    if (LOG_LEVELS.indexOf(level) > LOG_LEVELS.indexOf(options.level)) return () => undefined;
    const admitAny = ration(clock, SAME_LEVEL);
    const rations = new Map<string, Ration>();
    return (message) => {
      if (rations.size >= MOST_REMEMBERED) rations.clear();
      const admitSame = rations.get(message) ?? ration(clock, SAME_LINE);
      rations.set(message, admitSame);
      const repeated = admitSame(printable(message));
      const line = repeated === undefined ? undefined : admitAny(repeated);
      if (line !== undefined) options.write(level, line);
    };
  }

  return { error: logAt('error'), warn: logAt('warn'), info: logAt('info'), debug: logAt('debug') };
}

/** Gives the line back, with a word on what is left out, or nothing if it is left out itself. */
type Ration = (line: string) => string | undefined;

function ration(clock: Clock, { burst, interval, noun }: typeof SAME_LINE): Ration {
  let credit = burst;
  let askedAt = clock.now();
  let leftOut = 0;
  return (line) => {
    const now = clock.now();
    credit = Math.min(burst, credit + (now - askedAt) / interval);
    askedAt = now;
    if (credit < 1) return void leftOut++;
    const count = leftOut;
    credit--;
    leftOut = 0;
    if (count > 0) return `${line} (${count} ${noun} were left out)`;
    return credit < 1 ? `${line} (further ${noun} are left out for a while)` : line;
  };
}
