import type { Body } from '../../arena/body.js';
import { distanceBetween } from '../../geometry/pose.js';
import type { ZoneDescription } from '../../world/world.js';
import { zoneContains } from '../../world/zones.js';
import { leadersOf, namesOf, type Player, type Rule, soleOf, type Verdict } from './rule.js';

/** Centimetres. Robots whose distances differ by less are equally near. */
const SAME_DISTANCE = 1e-6;

/**
 * A robot scores one for each loose body whose centre is in its goal. In a goal that robots share, a body counts
 * for the one that was nearest as it came in. `goals` are in the players' order.
 */
export function collect(
  goals: readonly ZoneDescription[],
  players: readonly Player[],
  bodies: readonly Body[],
): Rule {
  const loose = bodies.filter(({ mass }) => mass < Infinity);
  const stores = [...new Set(goals)].map((zone) => ({
    zone,
    owners: players.filter((_, index) => goals[index] === zone),
    credits: new Map<Body, Player[]>(),
  }));

  function standing(): Verdict {
    const leaders = leadersOf(players, ({ score }) => score);
    const winner = soleOf(leaders);
    const deed = `collected ${leaders[0]?.score} of ${loose.length}${winner ? '' : ' each'}`;
    return { winner, reason: leaders.length > 0 ? `${namesOf(leaders)} ${deed}.` : 'Nothing was collected.' };
  }

  return {
    judge() {
      let hasChanged = false;
      for (const { zone, owners, credits } of stores) {
        for (const body of loose) {
          const credited = credits.get(body);
          if (zoneContains(zone, body) === (credited !== undefined)) continue;
          if (credited) credits.delete(body);
          else credits.set(body, nearestTo(body, owners));
          for (const player of credited ?? credits.get(body) ?? []) player.score += credited ? -1 : 1;
          hasChanged = true;
        }
      }
      const isCollected = (body: Body): boolean => stores.some(({ credits }) => credits.has(body));
      return hasChanged && loose.every(isCollected) ? standing() : undefined;
    },
    standing,
  };
}

function nearestTo(body: Body, players: readonly Player[]): Player[] {
  const least = Math.min(...players.map((player) => distanceBetween(player.body, body)));
  return players.filter((player) => distanceBetween(player.body, body) < least + SAME_DISTANCE);
}
