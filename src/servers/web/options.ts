import type { ArenaControls, Playback, StateSource } from '../../bridge/source.js';
import type { Clock } from '../../support/clock.js';
import { Refusal } from '../../support/errors.js';
import type { Log } from '../../support/log.js';
import type { Access } from '../access.js';
import type { Route } from './router.js';

export interface WebOptions {
  readonly source: StateSource;
  /** A running arena has controls, and a replay has a playback. */
  readonly controls?: ArenaControls;
  readonly playback?: Playback;
  /** Those of the daemon's other parts. */
  readonly routes?: readonly Route[];
  readonly host: string;
  readonly port: number;
  readonly token?: string;
  readonly access: Access;
  readonly clock: Clock;
  readonly log: Log;
  /** The clients of the other servers by protocol, for the metrics. */
  readonly clientCounts?: () => Record<string, number>;
}

export function controlsOf({ controls }: WebOptions): ArenaControls {
  if (controls) return controls;
  throw new Refusal(
    'This is a replay, which cannot be changed. Ask the port of a running arena.',
    'conflict',
  );
}

export function playbackOf({ playback }: WebOptions): Playback {
  if (playback) return playback;
  throw new Refusal('This arena is live. Start "robobridge replay FILE" to play a recording.', 'conflict');
}
