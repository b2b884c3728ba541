import type { GuardSettings } from '../../../aseba/guard/guard.js';
import type { Profile } from '../../devices/profile.js';

/** A profile that polls no faster than this describes the radio. */
const RADIO_POLL_RATE = 10;
const DEFAULT_DEAD_MAN_TIMEOUT = 0.5;

/** What a profile means for the traffic on a link. Times are in seconds. */
export interface Timing {
  /** The link is narrow and loses messages. */
  readonly isRadio: boolean;
  readonly pollPeriod: number;
  readonly heartbeatPeriod: number;
  /** A robot that has said nothing for this long is gone. */
  readonly longestSilence: number;
  readonly guard: GuardSettings;
}

export function timingOf({ pollRate, motorLag, topSpeed, deadManTimeout }: Profile): Timing {
  const isRadio = pollRate <= RADIO_POLL_RATE;
  const timeout = deadManTimeout ?? DEFAULT_DEAD_MAN_TIMEOUT;
  return {
    isRadio,
    pollPeriod: 1 / pollRate,
    heartbeatPeriod: Math.min(0.1, timeout / 4),
    longestSilence: isRadio ? 2.5 : 1,
    guard: { timeout, motorLag, topSpeed },
  };
}
