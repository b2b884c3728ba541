import { z } from 'zod';
import { typedNumber } from '../../support/schema.js';

const MOST_JOBS = 1024;
const RANGES = z.union([z.string(), z.number()]);

/** Only `run` takes these, so one file can serve both it and the daemon. */
export const TRIAL_OPTIONS = {
  seeds: z
    .union([RANGES, z.array(RANGES)], 'must be seeds or ranges, such as "1-30"')
    .transform((given) => [given].flat().map(String))
    .default([])
    .describe('A trial for each, such as 1-30 or 3,7,10-12'),
  jobs: typedNumber(z.number().int().min(1).max(MOST_JOBS))
    .optional()
    .describe('Trials to play at once (default: one for each core)'),
  header: z.boolean().default(true).describe('The line that names the columns; --no-header leaves it out'),
};
