import type { ZoneDescription } from '../../world/world.js';
import { firstTo, type Player, type Rule } from './rule.js';
import { Stride } from './stride.js';

/** The first robot with the middle of its axle in its goal scores one, and wins. `goals` are in the players' order. */
export function reach(goals: readonly ZoneDescription[], players: readonly Player[]): Rule {
  const strides = players.map(({ body }) => new Stride(body));

  function hasArrived({ hasForfeited }: Player, index: number): boolean {
    const goal = goals[index];
    return !hasForfeited && goal !== undefined && strides[index]?.touches(goal) === true;
  }

  return {
    judge() {
      for (const stride of strides) stride.update();
      const arrived = players.filter(hasArrived);
      for (const player of arrived) player.score = 1;
      return firstTo(arrived, 'reached the goal');
    },
    standing: () => ({ winner: undefined, reason: 'No robot reached the goal.' }),
  };
}
