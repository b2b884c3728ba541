import { z } from 'zod';
import { Refusal } from './errors.js';
import { didYouMean, parseDecimal, quote, SECRET_FIELD } from './text.js';

export const HIGHEST_SEED = 0xffffffff;
export const SEED = z.number().int().min(0).max(HIGHEST_SEED);

/** A number in a hand-written file, where it may stand in quotes. */
export function typedNumber(schema: z.ZodType<number>): z.ZodType<number> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? (parseDecimal(value) ?? value) : value),
    schema,
  );
}

/** One of some lower-case words in a hand-written file, where letter case and spaces round it do not count. */
export function typedChoice<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  const fold = (value: unknown): unknown =>
    words.find((word) => typeof value === 'string' && word === value.trim().toLowerCase()) ?? value;
  return z.preprocess(fold, z.enum(words));
}

/** An object whose keys are users' names. `z.record` alone drops the name `__proto__`. */
export function byName<Value extends z.ZodType>(value: Value): z.ZodType<Record<string, z.output<Value>>> {
  const rename = <Fields>(fields: Fields, from: string, to: string): Fields =>
    typeof fields === 'object' && fields !== null && Object.hasOwn(fields, from)
      ? (Object.fromEntries(
          Object.entries(fields).map(([key, item]) => [key === from ? to : key, item]),
        ) as Fields)
      : fields;
  return z.preprocess(
    (fields) => rename(fields, '__proto__', '__proto__\0'),
    z.record(z.string(), value).overwrite((fields) => rename(fields, '__proto__\0', '__proto__')),
  );
}

const TYPE_NAMES: Record<string, string> = {
  number: 'a finite number, such as 12.5',
  int: 'a whole number',
  string: 'text in double quotes',
  boolean: 'true or false',
  array: 'a list in [ ]',
  tuple: 'a list in [ ]',
  object: 'an object in { }',
  record: 'an object in { }',
};

function expectation(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      return bound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'invalid_value':
      return `must be ${issue.values.map(quote).join(' or ')}`;
    default:
      return issue.message;
  }
}

function bound(origin: string, relation: string, limit: number | bigint): string {
  if (origin === 'string') return `must have a length of ${relation} ${limit}`;
  return origin === 'array' ? `must have ${relation} ${limit} items` : `must be ${relation} ${limit}`;
}

/** Says what was found and what belongs there. The issue must come from a parse with `reportInput`. */
export function explainIssue(issue: z.core.$ZodIssue): string {
  return explainIssueIn('this', issue);
}

function explainIssueIn(whole: string, issue: z.core.$ZodIssue): string {
  const field = issue.path.length > 0 ? quote(issue.path.join('.')) : whole;
  if (issue.code === 'unrecognized_keys') return `${field} has the unknown field ${quote(issue.keys[0])}.`;
  if (issue.input === undefined) return `${field} is missing. It ${expectation(issue)}.`;
  if (SECRET_FIELD.test(String(issue.path.at(-1)))) return `${field} ${expectation(issue)}.`;
  const suggestion =
    issue.code === 'invalid_value' && typeof issue.input === 'string'
      ? didYouMean(issue.input, issue.values.map(String))
      : '';
  return `${field} is ${quote(issue.input)}, but it ${expectation(issue)}.${suggestion}`;
}

/** Checks what a client sent, and refuses it with the first fault. `whole` is what the message calls it. */
export function parseRequest<Schema extends z.ZodType>(
  schema: Schema,
  request: unknown,
  whole = 'The request',
): z.output<Schema> {
  const result = schema.safeParse(request);
  if (result.success) return result.data;
  const [issue] = schema.safeParse(request, { reportInput: true }).error?.issues ?? [];
  if (!issue) throw new Refusal(result.error.message);
  const isUnknownField = issue.code === 'unrecognized_keys' && issue.path.length === 0;
  const hint =
    isUnknownField && schema instanceof z.ZodObject
      ? didYouMean(issue.keys[0] ?? '', Object.keys(schema.shape))
      : '';
  throw new Refusal(explainIssueIn(whole, issue) + hint);
}

export function parseJsonRequest(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(`${quote(text)} is not valid JSON. Send one JSON object.`);
  }
}
