import type { Bridge } from '../../../bridge/bridge.js';
import { learnedProfile } from '../../../bridge/physical/learned-profile.js';
import { profileFile } from '../../../devices/profile.js';
import { json } from '../replies.js';
import type { Route } from '../router.js';
import { get } from './route.js';

/** What was learned of a real robot's wheels, as the content of a profile's file. */
export function profileRoute(bridge: Bridge): Route {
  return get(/^\/api\/robots\/([^/]+)\/profile$/, (name) =>
    json(profileFile(learnedProfile(bridge.robot(name)))),
  );
}
