import { z } from 'zod';
import { MEGABYTE } from '../../support/files.js';
import { typedNumber } from '../../support/schema.js';
import { parseDecimal } from '../../support/text.js';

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
/** A height in metres or in millimetres falls outside these. */
export const cameraHeight = typedNumber(
  z.number().refine((height) => height >= 30 && height <= 1000, 'must be in centimetres, from 30 to 1000'),
);

const MEGABYTES_IN: Record<string, number> = { m: 1, g: 1024, t: MEGABYTE };
const SIZE = 'must be a size of at least 1 MB, such as 500MB or 20GB';

/** A number of megabytes, or text with a unit, such as "20 GB". */
export const megabytes = z.preprocess(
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

// An option says here that it holds paths. In a configuration file, those count from the file's folder.

/** Gives the value with its paths made absolute, which `locate` does for one path. */
type Resolver = (written: string, locate: (path: string) => string) => string;

const RESOLVERS = new WeakMap<object, Resolver>();

/** For a value that only sometimes is a path, or only in part. Of a list, each item is resolved. */
export function withPaths<Schema extends z.ZodType>(schema: Schema, resolver: Resolver): Schema {
  const marked = schema.clone();
  RESOLVERS.set(marked, resolver);
  return marked;
}

/** A file or a folder. */
export const path = withPaths(text, (written, locate) => locate(written));

export function resolverOf(option: z.ZodOptional<z.ZodType> | z.ZodDefault<z.ZodType>): Resolver | undefined {
  return RESOLVERS.get(option.unwrap());
}
