import { serve } from './pool.js';
import { Simulation, type TrialPlan } from './simulation.js';

await serve((plan: TrialPlan, log) => {
  const simulation = new Simulation(plan, log);
  return (seed) => simulation.play(seed);
});
