import type { MatchState } from '../../bridge/match-state.js';

/** The results of the matches that were played to their end. */
export class Series {
  readonly #wins: Map<string, number>;
  #played = 0;
  #draws = 0;

  constructor(robotNames: readonly string[]) {
    this.#wins = new Map(robotNames.map((name) => [name, 0]));
  }

  get state(): MatchState['series'] {
    return { played: this.#played, draws: this.#draws, wins: Object.fromEntries(this.#wins) };
  }

  add(winner: string | undefined): void {
    this.#played++;
    if (winner === undefined) this.#draws++;
    else this.#wins.set(winner, (this.#wins.get(winner) ?? 0) + 1);
  }
}
