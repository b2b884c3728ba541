import { workerData } from 'node:worker_threads';
import { Simulation, type TrialPlan } from './simulation.js';
import type { TrialResult } from './trial.js';

export interface Report {
  readonly result: TrialResult;
  readonly warnings: readonly string[];
}

const warnings: string[] = [];
const warn = (message: string): void => void warnings.push(message);
const ignore = (): void => undefined;
// Tinypool puts data of its own first.
const [, plan] = workerData as [unknown, TrialPlan];
const simulation = new Simulation(plan, {
  error: warn,
  warn,
  info: ignore,
  debug: ignore,
});

export default async function play(seed: number): Promise<Report> {
  return { result: await simulation.play(seed), warnings: warnings.splice(0) };
}
