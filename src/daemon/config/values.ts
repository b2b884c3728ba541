import { z } from 'zod';
import { typedNumber } from '../../support/schema.js';

// The kinds of value that options take, as flags and in a configuration file.

export const ONE_YEAR = 365 * 24 * 3600;

export const text = z.string().min(1);
/** Clients disagree on how to put anything else into a header. */
export const token = text.regex(
  /^[!-~]*$/,
  'must have only ASCII letters, digits and punctuation, with no space',
);
export const port = typedNumber(z.number().int().min(0).max(65535));
export const seconds = typedNumber(z.number().min(0).max(ONE_YEAR));
export const list = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(text));
