import type { IncomingMessage } from 'node:http';
import type { Pose } from '../../geometry/pose.js';
import type { Action, Principal } from '../../session/policy.js';
import type { Reply } from './replies.js';

export interface Route {
  readonly method: 'GET' | 'POST' | 'PUT';
  /** Its group, if it has one, is the parameter. */
  readonly path: RegExp;
  /** By default a reading is open to all, and a change is the teacher's. */
  readonly action?: Action;
  handle(parameter: string, request: IncomingMessage, authorize: Authorize): Reply | Promise<Reply>;
}

/** Checks the route's action again, as it must be after any wait. Gives who is asking, as one of this group. */
export type Authorize = (group?: string | null, pose?: Pose) => Principal;
