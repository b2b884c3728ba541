import type { Bridge } from '../bridge/bridge.js';
import type { Clock } from '../support/clock.js';
import type { Log } from '../support/log.js';
import type { Access } from './access.js';

export interface ServerContext {
  readonly bridge: Bridge;
  readonly access: Access;
  readonly clock: Clock;
  readonly log: Log;
}
