import type { Area } from '../../world/world.js';
import { zoneContains } from '../../world/zones.js';
import { namesOf, type Player, type Rule, soleOf } from './rule.js';

/** A robot is out once the middle of its axle has left the ring. It scores one for each robot that it outlasts. */
export function sumo(ring: Area, players: readonly Player[]): Rule {
  let inRing = players;
  const stays = ({ body, hasForfeited }: Player): boolean => !hasForfeited && zoneContains(ring, body);

  return {
    judge() {
      if (inRing.every(stays)) return undefined;
      const left = inRing.filter((player) => !stays(player) && !player.hasForfeited);
      inRing = inRing.filter(stays);
      for (const player of inRing) player.score = players.length - inRing.length;
      if (inRing.length > 1) return undefined;
      const together = left.length > 1 ? ' at the same moment' : '';
      return {
        winner: soleOf(inRing),
        reason: left.length > 0 ? `${namesOf(left)} left the ring${together}.` : '',
      };
    },
    standing: () => ({
      winner: undefined,
      reason: `${namesOf(inRing)} ${inRing.length === 1 ? 'is' : 'are'} still in the ring.`,
    }),
  };
}
