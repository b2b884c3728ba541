import { formatCell } from '../../recording/cell.js';
import type { TrialResult } from '../../trials/trial.js';
import { systemClock } from '../../support/clock.js';
import { round } from '../../support/numbers.js';
import { printable } from '../../support/text.js';
import { Progress } from './progress.js';
import type { Summary } from './summary.js';

const HEADER = 'seed,robot,score,won,time_s,x_cm,y_cm,distance_cm,contacts\n';

/** Prints the rows in the seeds' order, whichever trial ends first, and all else on standard error. */
export class Results {
  readonly #early = new Map<number, TrialResult>();
  readonly #progress: Progress;
  #header: string;
  #printed = 0;
  #isClosed = false;

  constructor(
    private readonly seeds: readonly number[],
    private readonly summary: Summary,
    hasHeader: boolean,
  ) {
    this.#progress = new Progress(seeds.length, systemClock);
    this.#header = hasHeader ? HEADER : '';
  }

  add(result: TrialResult): void {
    if (this.#isClosed) return;
    this.#early.set(result.seed, result);
    while (this.#print(this.seeds[this.#printed])) this.#printed++;
    this.#progress.show(this.#printed + this.#early.size);
  }

  /** Prints what was waiting for an earlier seed, and the summary. Gives the seeds that have no result. */
  close(): number[] {
    this.#isClosed = true;
    const missing = this.seeds.slice(this.#printed).filter((seed) => !this.#print(seed));
    this.summary.lines().forEach((line) => this.#say(line));
    return missing;
  }

  #print(seed = NaN): boolean {
    const result = this.#early.get(seed);
    if (!result) return false;
    this.#early.delete(seed);
    this.summary.add(result);
    const rows = result.robots.map(({ robot, score, won, x, y, distance, contacts }) =>
      [
        seed,
        formatCell(robot),
        score,
        won,
        result.time,
        round(x, 2),
        round(y, 2),
        round(distance, 2),
        contacts,
      ].join(','),
    );
    if (process.stdout.isTTY) this.#progress.clear();
    process.stdout.write(`${this.#header}${rows.join('\n')}\n`);
    this.#header = '';
    for (const { robot, failure } of result.robots)
      if (failure !== undefined) this.#say(`seed ${seed}: The program of ${robot} has ended: ${failure}.`);
    return true;
  }

  #say(line: string): void {
    this.#progress.clear();
    console.error(printable(line));
  }
}
