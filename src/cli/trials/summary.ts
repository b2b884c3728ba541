import { Mean, shareInterval } from '../../session/trials/statistics.js';
import type { TrialResult } from '../../session/trials/trial.js';
import { formatTable } from '../status-table.js';

const HEADINGS = ['ROBOT', 'WINS', 'SHARE', 'MEAN SCORE', 'MEAN DISTANCE', 'FAILED'];

/** What a series comes to, in constant memory. */
export class Summary {
  readonly #robots = new Map<string, { wins: number; failures: number; score: Mean; distance: Mean }>();
  readonly #time = new Mean();
  #trials = 0;
  #draws = 0;

  constructor(private readonly hasMatch: boolean) {}

  add({ time, robots }: TrialResult): void {
    this.#trials++;
    this.#time.add(time);
    if (!robots.some(({ won }) => won)) this.#draws++;
    for (const { robot, won, failure, score, distance } of robots) {
      const tally = this.#robots.get(robot) ?? {
        wins: 0,
        failures: 0,
        score: new Mean(),
        distance: new Mean(),
      };
      this.#robots.set(robot, tally);
      tally.wins += Number(won);
      tally.failures += Number(failure !== undefined);
      tally.score.add(score);
      tally.distance.add(distance);
    }
  }

  lines(): string[] {
    const trials = this.#trials;
    if (trials === 0) return [];
    const rows = Array.from(this.#robots, ([robot, { wins, failures, score, distance }]) => {
      const [low, high] = shareInterval(wins, trials);
      const share = `${percent(wins / trials)}% (${percent(low)} to ${percent(high)}%)`;
      return [
        robot,
        String(wins),
        share,
        formatMean(score, 2),
        `${formatMean(distance, 1)} cm`,
        String(failures),
      ];
    });
    const draws = this.hasMatch ? `${this.#draws} without a winner` : 'with no match to win';
    return [
      `${trials} ${trials === 1 ? 'trial' : 'trials'}, ${draws}. Mean time ${formatMean(this.#time, 1)} s. Ranges are 95% confidence intervals.`,
      ...formatTable([HEADINGS, ...rows]),
    ];
  }
}

function percent(share: number): number {
  return Math.round(100 * share);
}

function formatMean({ value, margin }: Mean, decimals: number): string {
  return `${value.toFixed(decimals)}${margin === undefined ? '' : ` ± ${margin.toFixed(decimals)}`}`;
}
