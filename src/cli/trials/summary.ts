import { Mean, shareInterval } from '../../trials/statistics.js';
import type { TrialResult } from '../../trials/trial.js';
import { clamp } from '../../support/numbers.js';
import type { World } from '../../world/world.js';
import { formatTable } from '../status-table.js';

/** What a series comes to, in constant memory. */
export class Summary {
  readonly #robots = new Map<string, { wins: number; failures: number; score: Mean; distance: Mean }>();
  readonly #time = new Mean();
  #trials = 0;
  #draws = 0;

  constructor(private readonly world: World) {}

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
    const { match } = this.world;
    const ifMatch = (...cells: string[]): string[] => (match ? cells : []);
    const headings = ['ROBOT', ...ifMatch('WINS', 'SHARE', 'MEAN SCORE'), 'MEAN DISTANCE', 'FAILED'];
    const rows = Array.from(this.#robots, ([robot, { wins, failures, score, distance }]) => {
      const [low, high] = shareInterval(wins, trials);
      const share = `${percent(wins / trials)}% (${percent(low)} to ${percent(high)}%)`;
      return [
        robot,
        ...ifMatch(String(wins), share, formatMean(score, 2, '', highestScore(this.world))),
        formatMean(distance, 1, ' cm'),
        String(failures),
      ];
    });
    const draws = match ? `${this.#draws} without a winner` : 'with no match to win';
    return [
      `${trials} ${trials === 1 ? 'trial' : 'trials'}, ${draws}. Mean time ${formatMean(this.#time, 1, ' s')}. Ranges are 95% confidence intervals.`,
      ...formatTable([headings, ...rows]),
    ];
  }
}

function highestScore({ match, robots, bodies }: World): number {
  if (match?.rule === 'laps') return match.laps ?? Infinity;
  if (match?.rule === 'collect') return bodies.length;
  return match?.rule === 'sumo' ? robots.length - 1 : 1;
}

function percent(share: number): number {
  return Math.round(100 * share);
}

/** The interval leaves out what no trial can give. Trials that all gave the same say nothing of its width. */
function formatMean({ value, margin }: Mean, decimals: number, unit: string, highest = Infinity): string {
  const show = (number: number): string => clamp(number, 0, highest).toFixed(decimals);
  const interval = margin ? ` (${show(value - margin)} to ${show(value + margin)})` : '';
  return `${show(value)}${unit}${interval}`;
}
