import { serve } from '../trials/pool.js';
import { grade, type Plan } from './grade.js';

await serve((plan: Plan) => async (index) => {
  const submission = plan.submissions[index];
  return submission && { index, ...(await grade(plan, submission)) };
});
