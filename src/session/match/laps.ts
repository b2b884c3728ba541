import type { Area } from '../../world/world.js';
import { zoneContains } from '../../world/zones.js';
import { firstTo, leadersOf, namesOf, type Player, type Rule, soleOf } from './rule.js';

/** A robot scores one each time that it has passed all the zones in their order. So the last is the finish line. */
export function laps(
  zones: readonly Area[],
  lapsToWin: number | undefined,
  players: readonly Player[],
): Rule {
  const passed = new Map<Player, number>();
  const passedBy = (player: Player): number => passed.get(player) ?? 0;
  const hasFinished = ({ score, hasForfeited }: Player): boolean => !hasForfeited && score === lapsToWin;
  const finishing = `finished ${countLaps(lapsToWin ?? 0)}`;

  function isIn({ body }: Player, count: number): boolean {
    const zone = zones[count % zones.length];
    return zone !== undefined && zoneContains(zone, body);
  }

  return {
    judge() {
      for (const player of players) {
        const count = passedBy(player);
        // Else standing where zones overlap would count lap after lap.
        if (!isIn(player, count) || isIn(player, count - 1)) continue;
        passed.set(player, count + 1);
        player.score = Math.floor((count + 1) / zones.length);
      }
      return firstTo(players.filter(hasFinished), finishing);
    },
    standing() {
      const leaders = leadersOf(players, passedBy);
      const [leader] = leaders;
      if (!leader) return { winner: undefined, reason: 'No robot reached the first zone.' };
      const way = `${countLaps(leader.score)} and ${passedBy(leader) % zones.length} of ${zones.length} zones`;
      return { winner: soleOf(leaders), reason: `${namesOf(leaders)} got furthest: ${way}.` };
    },
  };
}

function countLaps(count: number): string {
  return count === 1 ? '1 lap' : `${count} laps`;
}
