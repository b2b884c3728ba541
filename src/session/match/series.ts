import type { MatchState } from '../../bridge/match-state.js';

/** Who plays, and under which rule. */
export interface Contest {
  readonly rule: string | undefined;
  readonly robots: readonly string[];
}

export interface BoutResult {
  readonly rule: string | undefined;
  /** Undefined for a draw. */
  winner: string | undefined;
}

/**
 * The results of the bouts that were played to their end. No edit deletes any: those under another rule, or won by
 * a robot that has gone, are only left out until the edit is undone.
 */
export class Series {
  #results: BoutResult[] = [];
  #contest: Contest;

  constructor(contest: Contest) {
    this.#contest = contest;
  }

  get state(): MatchState['series'] {
    const counted = this.#counted;
    const wins = new Map(this.#contest.robots.map((name) => [name, 0]));
    let draws = 0;
    for (const { winner } of counted) {
      if (winner === undefined) draws++;
      else wins.set(winner, (wins.get(winner) ?? 0) + 1);
    }
    return { played: counted.length, draws, wins: Object.fromEntries(wins) };
  }

  /** The latest that counts. */
  get last(): BoutResult | undefined {
    return this.#counted.at(-1);
  }

  add(winner: string | undefined): BoutResult {
    const result = { rule: this.#contest.rule, winner };
    this.#results.push(result);
    return result;
  }

  remove(result: BoutResult): void {
    this.#results = this.#results.filter((other) => other !== result);
  }

  clear(): void {
    this.#results = this.#results.filter(({ rule }) => rule !== this.#contest.rule);
  }

  /** If one robot's name is all that differs, it was renamed, and keeps its wins. */
  follow(contest: Contest): void {
    const before = this.#contest.robots;
    const changed = before.flatMap((name, at) => (name === contest.robots[at] ? [] : at));
    const [at = -1] = changed;
    if (changed.length === 1 && before.length === contest.robots.length)
      for (const result of this.#results)
        if (result.winner === before[at]) result.winner = contest.robots[at];
    this.#contest = contest;
  }

  get #counted(): BoutResult[] {
    const robots = new Set(this.#contest.robots);
    return this.#results.filter(
      ({ rule, winner }) => rule === this.#contest.rule && (winner === undefined || robots.has(winner)),
    );
  }
}
