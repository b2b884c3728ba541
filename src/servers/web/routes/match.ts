import { z } from 'zod';
import type { HomingState, MatchState } from '../../../bridge/match-state.js';
import { SEED } from '../../../support/schema.js';
import type { ServerContext } from '../../context.js';
import type { Route } from '../router.js';
import { change, needs, NO_FIELDS, robotChange } from './route.js';

const READY = z.strictObject({ seed: SEED.optional() }).optional();

/** Calls matches, and sends real robots home. */
export function matchRoutes({ session: { bridge, referee, homing } }: ServerContext): Route[] {
  function call(action: () => void): MatchState {
    action();
    return referee.state();
  }

  function sendHome(robotName?: string): { homing: HomingState[] } {
    homing.start(robotName);
    return { homing: homing.state() };
  }

  // Even an abort frees robots that were kept still.
  const calls = [
    change('POST', /^\/api\/match\/ready$/, READY, async (body, _, __, authorize) => {
      if (body?.seed !== undefined) await bridge.prepareRestart(body.seed);
      authorize();
      return call(() => referee.ready(body?.seed));
    }),
    change('POST', /^\/api\/match\/start$/, NO_FIELDS, () => call(() => referee.start())),
    change('POST', /^\/api\/match\/abort$/, NO_FIELDS, () => call(() => referee.abort())),
    change('POST', /^\/api\/home$/, NO_FIELDS, () => sendHome()),
  ];
  return [
    ...calls.map((route) => needs('callMatch', route)),
    robotChange('sendHome', 'POST', 'home', NO_FIELDS, (_, name) => sendHome(name)),
    change('POST', /^\/api\/match\/take-back$/, NO_FIELDS, () => call(() => referee.takeBack())),
    change('POST', /^\/api\/match\/clear$/, NO_FIELDS, () => call(() => referee.clearStandings())),
  ];
}
