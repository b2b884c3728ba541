import { quote } from '../../support/text.js';
import type { World } from '../../world/world.js';
import { zoneContains } from '../../world/zones.js';

/** A sentence for each start mark that decides the match before any robot has moved. */
export function startWarnings({ match, robots, scatters = [] }: World): string[] {
  // Where a scattered robot starts depends on the seed.
  const scattered = new Set(scatters.flatMap((scatter) => scatter.robots));
  return robots.flatMap(({ name, pose }, index) => {
    if (scattered.has(name)) return [];
    const cure = 'Move the robot or the zone.';
    if (match?.rule === 'sumo' && !zoneContains(match.zone, pose))
      return `${quote(name)} starts outside the ring, so it loses at once. ${cure}`;
    const goal = match?.rule === 'reach' ? match.goals[index]?.zone : undefined;
    if (goal && zoneContains(goal, pose))
      return `${quote(name)} starts in its goal, so the match ends at once. ${cure}`;
    return [];
  });
}
