// What `grade` and `tournament` share: a world, seeds, and a class's files.
import { availableParallelism } from 'node:os';
import type { Argv } from 'yargs';
import { readConfiguration, readWorld } from '../../daemon/config/configuration.js';
import type { Flags } from '../../daemon/config/settings.js';
import { openLog } from '../../daemon/log.js';
import type { Plan } from '../../grading/grade.js';
import { readSubmissions } from '../../grading/submissions.js';
import { formatCell } from '../../recording/cell.js';
import { systemClock } from '../../support/clock.js';
import type { Log } from '../../support/log.js';
import { playInThreads } from '../../trials/pool.js';
import { formatSeeds, parseSeeds } from '../../trials/seeds.js';
import type { World } from '../../world/world.js';
import { flags } from '../flags.js';
import { Progress } from './progress.js';

export interface ClassFlags {
  readonly files: string[];
  readonly trust?: boolean | undefined;
}

export function withClassFiles(parser: Argv, usualSeeds: readonly number[]): Argv<ClassFlags> {
  return parser
    .options(flags(['world', 'seeds', 'jobs']))
    .describe('seeds', `The seeds to play, such as 1-30 or 3,7,10-12 (default ${formatSeeds(usualSeeds)})`)
    .option('trust', { describe: 'Run JavaScript too, which can do all that you can', type: 'boolean' })
    .positional('files', {
      describe: 'Programs, hand-in files, or folders of them',
      type: 'string',
      array: true,
      demandOption: true,
    });
}

export class ClassFiles {
  readonly plan: Plan;
  readonly #log: Log;
  readonly #jobs: number;

  /** `check` refuses a world that does not suit the command. */
  constructor(given: ClassFlags & Flags, usualSeeds: readonly number[], check: (world: World) => unknown) {
    const config = readConfiguration(given);
    this.#log = openLog(config['log-level']);
    this.#jobs = config.jobs ?? availableParallelism();
    const { world } = readWorld(config, this.#log);
    check(world);
    this.plan = {
      world,
      seeds: config.seeds.length > 0 ? parseSeeds(config.seeds.join(',')) : usualSeeds,
      submissions: readSubmissions(given.files, { trust: given.trust ?? false, warn: this.#log.warn }),
    };
  }

  /** Each of the numbers stands for one trial on each seed. Results are in no order. */
  async play<Result>(module: URL, numbers: readonly number[], plan = this.plan): Promise<Result[]> {
    const results: Result[] = [];
    const progress = new Progress(numbers.length * plan.seeds.length, systemClock);
    const onResult = (result: Result): void => progress.show(results.push(result) * plan.seeds.length);
    await playInThreads({ module, plan }, numbers, { jobs: this.#jobs, log: this.#log, onResult });
    progress.clear();
    return results;
  }
}

export function printRows(rows: readonly (readonly (string | number)[])[]): void {
  console.log(rows.map((row) => row.map(formatCell).join(',')).join('\n'));
}
