import { Declined } from '../api/requests.js';
import { confirmed } from '../panels/question.js';
import { isOurGroup } from '../preferences.js';
import type { Scene } from '../scene/scene.js';
import { mayManage, me } from './identity.js';

/** By how a request's path ends. */
const VERBS: Readonly<Record<string, string>> = {
  release: 'Stop',
  'program/stop': 'Stop',
  program: 'Replace the program of',
  pose: 'Move',
  place: 'Move',
  home: 'Move',
  group: 'End the reservation of',
};

/**
 * Where all share one token, only this question keeps a group from another's robot. Gives the body to send. A class's
 * teacher is asked only before a pupil's program is lost.
 */
export async function askAboutOthersRobot(
  { robots }: Scene,
  path: string,
  body?: object,
): Promise<object | undefined> {
  const others = robots.filter(({ state }) => state.group !== undefined && !isOurGroup(state.group));
  const robot = path === 'reset' ? others[0] : others.find((each) => path.startsWith(`${each.path}/`));
  const ending = path.slice((robot?.path.length ?? 0) + 1);
  const verb = path === 'reset' ? 'Reset the arena, with' : VERBS[ending];
  if (!robot || !verb || !mayManage() || (me.hasClass && ending !== 'program')) return body;
  const { group } = robot.state;
  if (!(await confirmed(`${verb} ${robot.name}? It is reserved for ${group}.`, 'Go ahead')))
    throw new Declined();
  return ending === 'program' ? { ...body, group } : body;
}
