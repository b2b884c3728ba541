import { Tinypool } from 'tinypool';
import type { Log } from '../../support/log.js';
import type { TrialPlan } from './simulation.js';
import type { Report } from './trial-worker.js';
import type { TrialResult } from './trial.js';

/** No trial keeps anything, but V8 collects so lazily in a heap without limits that a long series would grow. */
const HEAP = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 768 };

/** Plays a trial for each seed, in `jobs` threads. Results come as they are ready, in any order. */
export async function playInThreads(
  plan: TrialPlan,
  seeds: readonly number[],
  { jobs, log, onResult }: { jobs: number; log: Log; onResult: (result: TrialResult) => void },
): Promise<void> {
  const threads = Math.min(jobs, seeds.length);
  const pool = new Tinypool({
    filename: new URL('trial-worker.js', import.meta.url).href,
    minThreads: threads,
    maxThreads: threads,
    workerData: plan,
    resourceLimits: HEAP,
    // A thread that blocks between trials would hold back what programs have printed.
    useAtomics: false,
  });
  const unplayed = seeds.values();
  async function keepPlaying(): Promise<void> {
    for (const seed of unplayed) {
      const { result, warnings } = (await pool.run(seed)) as Report;
      warnings.forEach(log.warn);
      onResult(result);
    }
  }
  try {
    await Promise.all(Array.from({ length: threads }, keepPlaying));
  } finally {
    await pool.destroy();
  }
}
