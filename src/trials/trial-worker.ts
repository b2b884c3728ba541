import { parentPort, workerData } from 'node:worker_threads';
import { Simulation, type TrialPlan } from './simulation.js';
import type { TrialResult } from './trial.js';

export interface Work {
  readonly plan: TrialPlan;
  readonly seeds: Uint32Array;
  /** Holds how many seeds the threads have taken between them. */
  readonly taken: Uint32Array;
}

export interface Report {
  readonly result: TrialResult;
  readonly warnings: readonly string[];
}

const warnings: string[] = [];
const warn = (message: string): void => void warnings.push(message);
const ignore = (): void => undefined;
const { plan, seeds, taken } = workerData as Work;
const simulation = new Simulation(plan, { error: warn, warn, info: ignore, debug: ignore });

for (let seed; (seed = seeds[Atomics.add(taken, 0, 1)]) !== undefined;) {
  const result = await simulation.play(seed);
  parentPort?.postMessage({ result, warnings: warnings.splice(0) } satisfies Report);
}
