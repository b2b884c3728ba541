import type { Robot } from '../../arena/robot.js';

/** A robot in a match. A rule keeps its score up to date. */
export interface Player {
  readonly name: string;
  readonly body: Robot;
  score: number;
  /** Its program has failed. It keeps its score, but cannot win. */
  hasForfeited: boolean;
}

export interface Verdict {
  readonly winner: Player | undefined;
  /** A sentence. */
  readonly reason: string;
}

/** One match under one rule. It goes by poses alone, so it cannot tell a twin from a virtual robot. */
export interface Rule {
  /** Called after every step. All players are looked at before any verdict, so their order decides nothing. */
  judge(): Verdict | undefined;
  /** The verdict if the match ends now. Its reason follows another sentence, such as "Time is up." */
  standing(): Verdict;
}

const LIST = new Intl.ListFormat('en-GB');
const MOST_NAMED = 4;

export function namesOf(players: readonly Player[]): string {
  return players.length > MOST_NAMED
    ? `${players.length} robots`
    : LIST.format(players.map(({ name }) => name));
}

export function soleOf(players: readonly Player[]): Player | undefined {
  return players.length === 1 ? players[0] : undefined;
}

/** Those who may still win and have the most of something, unless that is none of it. */
export function leadersOf(players: readonly Player[], measure: (player: Player) => number): Player[] {
  const eligible = players.filter(({ hasForfeited }) => !hasForfeited);
  const most = Math.max(0, ...eligible.map(measure));
  return most > 0 ? eligible.filter((player) => measure(player) === most) : [];
}

/** For those who did something first. `deed` completes a sentence that starts with their names. */
export function firstTo(players: readonly Player[], deed: string): Verdict | undefined {
  if (players.length === 0) return undefined;
  const winner = soleOf(players);
  return { winner, reason: `${namesOf(players)} ${deed}${winner ? '' : ' at the same moment'}.` };
}
