import type { Area } from '../../world/world.js';
import { firstTo, leadersOf, namesOf, type Player, type Rule, soleOf } from './rule.js';
import { Stride } from './stride.js';

/** A robot scores one each time that it has passed all the zones in their order. So the last is the finish line. */
export function laps(
  zones: readonly Area[],
  lapsToWin: number | undefined,
  players: readonly Player[],
): Rule {
  const progress = new Map(players.map((player) => [player, new Progress(zones, new Stride(player.body))]));
  const passedBy = (player: Player): number => progress.get(player)?.earned ?? 0;
  const hasFinished = ({ score, hasForfeited }: Player): boolean => !hasForfeited && score === lapsToWin;
  const finishing = `finished ${countLaps(lapsToWin ?? 0)}`;

  return {
    judge() {
      for (const [player, way] of progress) {
        way.update();
        player.score = Math.floor(way.earned / zones.length);
      }
      return firstTo(players.filter(hasFinished), finishing);
    },
    standing() {
      const leaders = leadersOf(players, passedBy);
      const [leader] = leaders;
      if (!leader)
        return {
          winner: undefined,
          reason: 'No robot reached the first zone in the direction of the course.',
        };
      const way = `${countLaps(leader.score)} and ${passedBy(leader) % zones.length} of ${zones.length} zones`;
      return { winner: soleOf(leaders), reason: `${namesOf(leaders)} got furthest: ${way}.` };
    },
  };
}

/** How many zones one robot has passed in their order. */
class Progress {
  #passed = 0;
  /** The last of those that it came to from the zone after them. It may have turned, or be driving backwards. */
  #doubtful = 0;
  #lastEntered: Area | undefined;

  constructor(
    readonly zones: readonly Area[],
    readonly stride: Stride,
  ) {}

  get earned(): number {
    return this.#passed - this.#doubtful;
  }

  update(): void {
    const { zones, stride } = this;
    stride.update();
    const before = this.#passed;
    while (this.#passed < before + zones.length && this.#passesNext()) {
      const isFromBeyond =
        zones.length > 2 && this.#lastEntered === this.#zone(1) && this.#lastEntered !== this.#zone(-1);
      this.#lastEntered = this.#zone(0);
      this.#passed++;
      this.#doubtful = isFromBeyond && this.#passed % zones.length > 0 ? this.#doubtful + 1 : 0;
    }
    const entered = this.#passed === before && zones.find((zone) => stride.enters(zone));
    if (!entered) return;
    this.#lastEntered = entered;
    // Driving backwards, it would else pick up a zone or two in each round.
    if (this.#doubtful > 0 && this.#passed % zones.length > 1 && entered === this.#zone(-2)) {
      this.#passed--;
      this.#doubtful--;
    }
  }

  /** It must enter the next zone or leave the last, or standing where they overlap would count lap after lap. */
  #passesNext(): boolean {
    const [last, next, { stride }] = [this.#zone(-1), this.#zone(0), this];
    return !!last && !!next && (stride.enters(next) || (stride.touches(next) && !stride.touches(last)));
  }

  /** Counted from the next one that it has to pass. */
  #zone(offset: number): Area | undefined {
    return this.zones.at((this.#passed + offset) % this.zones.length);
  }
}

function countLaps(count: number): string {
  return count === 1 ? '1 lap' : `${count} laps`;
}
