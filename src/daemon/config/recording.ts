import { z } from 'zod';
import { MEGABYTE } from '../../support/files.js';
import { typedChoice, typedNumber } from '../../support/schema.js';
import { parseDecimal } from '../../support/text.js';
import { withPaths } from './paths.js';
import { ONE_YEAR, text } from './values.js';

const MEGABYTES_IN: Record<string, number> = { m: 1, g: 1024, t: MEGABYTE };
const SIZE = 'must be a size of at least 1 MB, such as 500MB or 20GB';

/** A number of megabytes, or text with a unit, such as "20 GB". */
const megabytes = z.preprocess(
  (value) => {
    if (typeof value !== 'string') return value;
    const [, digits = value, unit = 'm'] = /^(.*?)([mgt])i?b?\s*$/i.exec(value) ?? [];
    const count = parseDecimal(digits.trim());
    return count === undefined ? value : count * (MEGABYTES_IN[unit.toLowerCase()] ?? 1);
  },
  // Text is in the union for the editors that check a file by its JSON schema. What is still text here is no size.
  z
    .union([z.number().min(1), z.string()], { error: SIZE })
    .refine((size) => typeof size === 'number', SIZE)
    .transform(Number),
);

export const RECORDING_OPTIONS = {
  // A closing slash says that a folder is meant, and resolving drops it.
  record: withPaths(text, (written, locate) => locate(written) + (written.endsWith('/') ? '/' : ''))
    .optional()
    .describe('A folder to record into, such as runs, or one new file, such as run.mcap'),
  'record-limit': megabytes
    .optional()
    .describe('Delete the folder’s oldest recordings to keep them under this size, such as 500MB or 20GB'),
  'record-rotate': typedNumber(z.number().min(1).max(ONE_YEAR))
    .optional()
    .describe('Seconds after which the folder gets a new file (default 3600)'),
  'record-layout': typedChoice(['topics', 'compact'])
    .optional()
    .describe('A topic for each robot (the default up to 20 robots), or one for all, at a third of the size'),
};
