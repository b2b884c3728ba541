import type { z } from 'zod';
import { text } from './values.js';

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
