import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { Failure } from '../support/errors.js';
import type { Log } from '../support/log.js';
import type { TrialPlan } from './simulation.js';
import type { Report, Work } from './trial-worker.js';
import type { TrialResult } from './trial.js';

/** No trial keeps anything, but V8 collects so lazily in a heap without limits that a long series would grow. */
const HEAP = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 768 };

/**
 * Plays a trial for each seed, in `jobs` threads. Results come as they are ready, in any order. Each thread takes
 * its next seed by itself: with all cores busy, it would wait long for this one to hand it out.
 */
export async function playInThreads(
  plan: TrialPlan,
  seeds: readonly number[],
  { jobs, log, onResult }: { jobs: number; log: Log; onResult: (result: TrialResult) => void },
): Promise<void> {
  // The collector's helpers would only take time from the other threads' trials.
  setFlagsFromString('--no-parallel-scavenge');
  const shared = new Uint32Array(new SharedArrayBuffer(Uint32Array.BYTES_PER_ELEMENT * (1 + seeds.length)));
  shared.set(seeds, 1);
  const work: Work = { plan, taken: shared.subarray(0, 1), seeds: shared.subarray(1) };
  const threads = Array.from(
    { length: Math.min(jobs, seeds.length) },
    () => new Worker(new URL('trial-worker.js', import.meta.url), { workerData: work, resourceLimits: HEAP }),
  );
  const hear = ({ result, warnings }: Report): void => {
    warnings.forEach(log.warn);
    onResult(result);
  };
  try {
    await Promise.all(threads.map((thread) => once(thread.on('message', hear), 'exit')));
  } catch (error) {
    // An error from a thread has kept its fields, but not its class.
    if (!(error instanceof Error && 'exitStatus' in error)) throw error;
    throw Object.assign(new Failure(error.message), { exitStatus: error.exitStatus });
  } finally {
    for (const thread of threads) void thread.terminate();
  }
}
