import { compile, CompileError } from '../../aseba/compiler/compile.js';
import { NEWEST_FIRMWARE, thymioMachine } from '../../aseba/thymio/firmware.js';
import type { Draft } from './draft.js';

const THYMIO = thymioMachine(NEWEST_FIRMWARE);

export interface Check {
  readonly fault?: CompileError;
  /** The share of the robot's memory for code that the program takes. */
  readonly fullness?: number;
}

/** Compiles in the page, which needs no token. `extras` are the variables that only a physical robot has. */
export function check(
  { source, events, constants }: Draft,
  extras: readonly { name: string; size: number }[],
): Check {
  const description = { ...THYMIO, variables: [...THYMIO.variables, ...extras] };
  try {
    const { bytecode } = compile(source, description, { events, constants: new Map(constants) });
    return { fullness: bytecode.length / THYMIO.bytecodeSize };
  } catch (error) {
    if (error instanceof CompileError) return { fault: error };
    throw error;
  }
}
