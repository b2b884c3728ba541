import type { ZoneDescription } from '../../world/world.js';
import { zoneContains } from '../../world/zones.js';
import { firstTo, type Player, type Rule } from './rule.js';

/** The first robot with the middle of its axle in its goal scores one, and wins. `goals` are in the players' order. */
export function reach(goals: readonly ZoneDescription[], players: readonly Player[]): Rule {
  function hasArrived({ body, hasForfeited }: Player, index: number): boolean {
    const goal = goals[index];
    return !hasForfeited && goal !== undefined && zoneContains(goal, body);
  }

  return {
    judge() {
      const arrived = players.filter(hasArrived);
      for (const player of arrived) player.score = 1;
      return firstTo(arrived, 'reached the goal');
    },
    standing: () => ({ winner: undefined, reason: 'No robot reached the goal.' }),
  };
}
