import type { Bridge } from '../bridge/bridge.js';
import type { Session } from '../session/session.js';
import type { Clock } from '../support/clock.js';
import type { Log } from '../support/log.js';
import type { Access } from './access.js';

export interface ServerContext {
  readonly session: Session;
  /** The session's. */
  readonly bridge: Bridge;
  readonly access: Access;
  readonly clock: Clock;
  readonly log: Log;
}
