import type { Profile } from '../../profile.js';

const DEFAULT_DEAD_MAN_TIMEOUT = 0.5;
/** Polls and heartbeats come at least this often within the timeout, so that a few may be lost. */
const TRIES = 4;

/** Seconds. Ticks come a little early or late. */
export const TICK_SLACK = 0.004;
/** Seconds. A longer gap between ticks is our own stall, and says nothing about the robot. */
export const LONGEST_TICK = 0.05;

/** What a profile means for the traffic on a link. Times are in seconds. */
export interface Timing {
  /** The link is narrow and loses messages. */
  readonly isRadio: boolean;
  readonly pollPeriod: number;
  readonly heartbeatPeriod: number;
  /** The wheels stop within this time once either side no longer hears the other. */
  readonly timeout: number;
  /** A robot that has said nothing for this long is gone. */
  readonly longestSilence: number;
}

export function timingOf({ radio = false, pollRate, deadManTimeout }: Profile): Timing {
  const timeout = deadManTimeout ?? DEFAULT_DEAD_MAN_TIMEOUT;
  return {
    isRadio: radio,
    pollPeriod: Math.min(1 / pollRate, timeout / TRIES),
    // Heartbeats take four fifths of the radio's writes, which leaves some to be saved up for commands.
    heartbeatPeriod: Math.min(radio ? 0.125 : 0.1, timeout / TRIES),
    timeout,
    longestSilence: radio ? 2.5 : 1,
  };
}
