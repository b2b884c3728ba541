import { adoptPortableMath } from '../support/portable-math.js';
import { serve } from '../trials/pool.js';
import type { Plan } from './grade.js';

// So that a pupil's page gives the same marks, in any browser.
adoptPortableMath();
const { grade } = await import('./grade.js');

await serve((plan: Plan) => async (index) => {
  const submission = plan.submissions[index];
  return submission && { index, ...(await grade(plan, submission)) };
});
