import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import type { HomingState, MatchState } from '../../../bridge/match-state.js';
import type { BridgeRobot } from '../../../bridge/robot.js';
import { SEED } from '../../../support/schema.js';
import type { ServerContext } from '../../context.js';
import type { Route } from '../router.js';
import { change, NO_FIELDS } from './route.js';

const READY = z.strictObject({ seed: SEED.optional() }).optional();

/** Calls matches, and sends real robots home. */
export function matchRoutes({ session: { bridge, referee, homing }, access }: ServerContext): Route[] {
  function checkMayMove({ socket }: IncomingMessage, robots: readonly BridgeRobot[]): void {
    for (const { name, physical } of robots) if (physical) access.checkMayMove(socket.remoteAddress, name);
  }

  /** Even an abort frees robots that were held. */
  function call(request: IncomingMessage, action: () => void): MatchState {
    checkMayMove(request, bridge.robots);
    bridge.loop.wake();
    action();
    return referee.state();
  }

  function sendHome(request: IncomingMessage, robotName?: string): { homing: HomingState[] } {
    checkMayMove(request, homing.robotsFor(robotName));
    homing.start(robotName);
    return { homing: homing.state() };
  }

  return [
    change('POST', /^\/api\/match\/ready$/, READY, async (body, _, request) => {
      if (body?.seed !== undefined) await bridge.prepareRestart(body.seed);
      return call(request, () => referee.ready(body?.seed));
    }),
    change('POST', /^\/api\/match\/start$/, NO_FIELDS, (_, __, request) =>
      call(request, () => referee.start()),
    ),
    change('POST', /^\/api\/match\/abort$/, NO_FIELDS, (_, __, request) =>
      call(request, () => referee.abort()),
    ),
    change('POST', /^\/api\/match\/take-back$/, NO_FIELDS, () => {
      referee.takeBack();
      return referee.state();
    }),
    change('POST', /^\/api\/match\/clear$/, NO_FIELDS, () => {
      referee.clearStandings();
      return referee.state();
    }),
    change('POST', /^\/api\/home$/, NO_FIELDS, (_, __, request) => sendHome(request)),
    change('POST', /^\/api\/robots\/([^/]+)\/home$/, NO_FIELDS, (_, name, request) =>
      sendHome(request, name),
    ),
  ];
}
