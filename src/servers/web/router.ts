import type { IncomingMessage } from 'node:http';
import type { Pose } from '../../geometry/pose.js';
import type { Action, Principal } from '../../session/policy.js';
import { Refusal } from '../../support/errors.js';
import { quote } from '../../support/text.js';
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

export function routesAt(routes: readonly Route[], path: string): Route[] {
  const found = routes.filter((route) => route.path.test(path));
  if (found.length > 0) return found;
  throw new Refusal(
    `There is nothing at ${quote(path)}. Try /api/state, or see docs/reference/web-api.md.`,
    'not-found',
  );
}

export function parameterOf(route: Route, path: string): string {
  const encoded = route.path.exec(path)?.[1] ?? '';
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw new Refusal(`${quote(encoded)} is not percent-encoded UTF-8. Write a % in a name as %25.`);
  }
}
