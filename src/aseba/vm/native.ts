import type { NativeSignature } from '../description.js';

/** Parameter sizes that stand for any length. Parameters with the same one are equally long. */
export const ANY = -1;
export const ANY_OTHER = -2;

/** A function that bytecode can call. Each argument is a view of the VM's variables, already bounds-checked. */
export interface Native<Context> extends NativeSignature {
  readonly run: (context: Context, ...args: Int16Array[]) => void;
}

/** `sizes` gives the parameters in order, each with its size in words. */
export function native<Context = unknown>(
  name: string,
  doc: string,
  sizes: Record<string, number>,
  run: Native<Context>['run'],
): Native<Context> {
  return { name, doc, parameters: Object.entries(sizes).map(([name, size]) => ({ name, size })), run };
}

/** One word of an argument: by default the first, which is all of a scalar. */
export function valueOf(argument: Int16Array, index = 0): number {
  return argument[index] ?? 0;
}
